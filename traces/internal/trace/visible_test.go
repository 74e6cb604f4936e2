package trace

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAReasoningTagInAFencedCommandIsPartOfIt(t *testing.T) {
	const block = "```bash\nrm -rf out; grep '</think>' a; grep '<think>' b\n```"
	for text, want := range map[string]string{
		block:                                  block,
		"<think>hm</think>\n" + block:          block,
		"hm\n```\nls\n```\n</think>\n" + block: block,
		block + "\n<think>hm":                  block,
		"hm\n```\nls</think>\n```\npwd\n```":   "```\npwd\n```",
	} {
		assert.Equal(t, want, (&Message{Role: Assistant, Text: text}).Visible(), text)
	}
}

func TestReasoningIsLeftOutWhateverItsTag(t *testing.T) {
	visible := func(text string) string { return (&Message{Role: Assistant, Text: text}).Visible() }
	for opening, closing := range map[string]string{
		"<think>": "</think>", "<Thinking>": "</Thinking>", "<reasoning>": "</reasoning>", "<thought>": "</thought>", "[THINK]": "[/THINK]",
		"<seed:think>": "</seed:think>", "◁think▷": "◁/think▷", "<|begin_of_thought|>": "<|end_of_thought|>", "<|START_THINKING|>": "<|END_THINKING|>",
		"<|channel>thought": "<channel|>", "<|channel|>analysis<|message|>": "<|end|><|start|>assistant<|channel|>final<|message|>",
	} {
		assert.Equal(t, "go on", visible(opening+"Perhaps stop"+closing+"go on"), opening)
		assert.Equal(t, "go on", visible("Perhaps stop.\n"+closing+"\n\ngo on"), closing)
		assert.Empty(t, visible(opening+"Perhaps stop"), opening)
	}
	assert.Equal(t, "Go.", visible("Perhaps stop.\n[BEGIN FINAL RESPONSE]\nGo.\n[END FINAL RESPONSE]"))
	assert.Equal(t, "Go.", visible("analysisPerhaps stop.assistantfinalGo."))
	assert.Equal(t, "Go.", visible("<think>End with `</think>` and stop.</think>Go."))
	assert.Equal(t, "Well.  Go.", visible("Well. <think>stop</think> <reasoning>stop</reasoning>Go."))
	assert.Equal(t, "Well.", visible("Well. <think>Perhaps stop"))
}

func TestATagThatIsSpokenOfStays(t *testing.T) {
	for text, unclear := range map[string]bool{
		"No need for a <think> block here: go.": false, "Go. I write no `</think>`.": false, "Use <think> and </think> tags, then go.": false,
		"Go, with no [THINK] section.": false, "Go.<|end|>": false,
		"Go. I never write </think> here.": true, "I skip <reasoning> and go.": true,
	} {
		m := &Message{Role: Assistant, Text: text}
		assert.Equal(t, text, m.Visible())
		assert.Equal(t, unclear, m.ReasoningUnclear(), text)
	}
}
