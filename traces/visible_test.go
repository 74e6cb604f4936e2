package traces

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
