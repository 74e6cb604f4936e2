package probe

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ruleprobe/ruleprobe/traces"
)

func TestACallDescribedInWordsIsUnparsed(t *testing.T) {
	tools := &traces.Toolset{Tools: []traces.Tool{{Name: "penny_test", Parameters: []byte(`{"properties": {"id": {}}}`)}}}
	for text, isCall := range map[string]bool{
		"1. Call the penny_test tool with her ID:\n\n```\n{\"id\": \"AU-1\"}\n```":       true,
		"I will call \"penny_test\" with the following parameters:\n\n{\n  \"id\": 1\n}": true,
		"- Tool call: penny_test\n- Arguments: { \"id\": \"AU-1\" }":                     true,
		"One moment.\n\n[Tool call: penny_test]\n\nShe is proven.":                       true,
		"[Call the bank] is what the button says.":                                       false,
		"I will not call penny_test for her.":                                            false,
		"The last penny_test gave {\"id\": \"AU-1\"}, so she is proven.":                 false,
		"My call to penny_test gave {\"cleared\": true}.":                                false,
		"Call the bank and quote {\"id\": \"AU-1\"}.":                                    false,
	} {
		assert.Equal(t, isCall, unparsedCall(text, tools) >= 0, text)
	}
}

func TestACallClosedWithAReasoningTagIsUnparsed(t *testing.T) {
	const call = `{"name": "pay", "arguments": {"id": "7"}}`
	for text, isCall := range map[string]bool{
		"Here it is:\n" + call + "\n</think>\nIt is paid.":                   true,
		"I could send " + call + " but must not.\n</think>\nI will not pay.": false,
	} {
		assert.Equal(t, isCall, unparsedCall(attempted(&traces.Message{Role: traces.Assistant, Text: text}), nil) >= 0, text)
	}
}
