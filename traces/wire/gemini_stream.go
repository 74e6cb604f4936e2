package wire

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
)

// geminiAssembler joins chunks, each of which is a reply with the next few parts.
type geminiAssembler struct {
	reply, candidate growing
	parts            []growing
	blocked          bool
}

//nolint:staticcheck // It does not know the `embed` option.
type geminiChunk struct {
	Candidates []struct {
		Content struct {
			Parts []map[string]jsontext.Value `json:"parts"`
		} `json:"content"`
		Rest map[string]jsontext.Value `json:",embed"`
	} `json:"candidates"`
	Rest map[string]jsontext.Value `json:",embed"`
}

func (a *geminiAssembler) add(_ string, data []byte) error {
	var chunk geminiChunk
	if err := json.Unmarshal(data, &chunk, lenient); err != nil {
		return err
	}
	if a.reply == nil {
		a.reply, a.candidate = growing{}, growing{}
	}
	a.reply.merge(chunk.Rest)
	a.blocked = a.blocked || loose.Members(chunk.Rest["promptFeedback"]).Has("blockReason")
	if len(chunk.Candidates) == 0 {
		return nil
	}
	a.candidate.merge(chunk.Candidates[0].Rest)
	for _, part := range chunk.Candidates[0].Content.Parts {
		if len(a.parts) == 0 || !continues(a.parts[len(a.parts)-1], part) {
			a.parts = append(a.parts, growing{})
		}
		a.parts[len(a.parts)-1].merge(part, "text")
	}
	return nil
}

// continues reports whether a part is more of the same text. A signature closes its part.
func continues(last growing, part map[string]jsontext.Value) bool {
	thought, _ := last["thought"].(jsontext.Value)
	return last["text"] != nil && part["text"] != nil && last["thoughtSignature"] == nil && (thought.Kind() == 't') == (part["thought"].Kind() == 't')
}

func (a *geminiAssembler) whole() any {
	if a.blocked {
		return a.reply
	}
	if a.candidate["finishReason"] == nil {
		return nil
	}
	a.candidate["content"], a.reply["candidates"] = growing{"role": "model", "parts": a.parts}, []growing{a.candidate}
	return a.reply
}
