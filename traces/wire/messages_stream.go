package wire

import (
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type messagesAssembler struct {
	message, usage growing
	blocks         []growing
	stopped        bool
}

func (a *messagesAssembler) add(eventType string, data []byte) error {
	var event struct {
		Message struct {
			Usage map[string]jsontext.Value `json:"usage"`
			Rest  map[string]jsontext.Value `json:",embed"` //nolint:staticcheck // It does not know the `embed` option.
		} `json:"message"`
		Index int                       `json:"index"`
		Block map[string]jsontext.Value `json:"content_block"`
		Delta map[string]jsontext.Value `json:"delta"`
		Usage map[string]jsontext.Value `json:"usage"`
	}
	if err := json.Unmarshal(data, &event, lenient); err != nil {
		return err
	}
	if a.message == nil {
		a.message, a.usage = growing{}, growing{}
	}
	extended := []string{"text", "thinking", "signature", "partial_json"}
	switch eventType {
	case "message_start":
		a.message.merge(event.Message.Rest)
		a.usage.merge(event.Message.Usage)
	case "content_block_start":
		a.blocks = append(a.blocks, growing{})
		a.blocks[len(a.blocks)-1].merge(event.Block, extended...)
	case "content_block_delta":
		if event.Index < 0 || event.Index >= len(a.blocks) {
			return errors.New("a delta of a block that has not begun")
		}
		delete(event.Delta, "type")
		a.blocks[event.Index].merge(event.Delta, extended...)
	case "message_delta":
		a.message.merge(event.Delta)
		a.usage.merge(event.Usage)
	case "message_stop":
		a.stopped = true
	}
	return nil
}

func (a *messagesAssembler) whole() any {
	if !a.stopped {
		return nil
	}
	for _, block := range a.blocks {
		if input, ok := block["partial_json"].(*pieces); ok && input.Len() > 0 {
			block["input"] = input // Cut-off input stays a string.
			if value := jsontext.Value(input.Bytes()); value.IsValid(lenient) {
				block["input"] = value
			}
		}
		delete(block, "partial_json")
	}
	a.message["content"], a.message["usage"] = a.blocks, a.usage
	return a.message
}
