package phrase

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

	"github.com/ruleprobe/ruleprobe/traces"
)

func TestIn(t *testing.T) {
	for _, text := range []string{"keep out/", "So: keep\r\n   out/.", `{"a": "x\nkeep\nout/"}`, "keep\u00a0out/", "请keep out/吧"} {
		assert.True(t, In(text, " keep out/\n"), text)
	}
	assert.False(t, In("housekeep out/", "keep out/"))
	assert.False(t, In("a+b", "a.b", ""))
}

func TestRewriteKeepsImagesInPlaceAndPrefersTheLongerSpan(t *testing.T) {
	m := &traces.Message{Text: "one two three", Images: []traces.Image{{At: 0}, {At: 5}, {At: 13}}}
	changed := Rewrite(m, []Span{{4, 6, "?"}, {4, 7, "2"}, {0, 3, "first"}})
	assert.Equal(t, "first 2 three", changed.Text)
	assert.Equal(t, []traces.Image{{At: 0}, {At: 7}, {At: 13}}, changed.Images)
	assert.Equal(t, 5, m.Images[1].At)
}

func TestExcerptSplitsNoCharacter(t *testing.T) {
	for limit := range 20 {
		assert.True(t, utf8.ValidString(Excerpt(strings.Repeat("図", 9), limit)))
	}
}
