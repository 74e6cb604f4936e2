package safetext

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

func TestTerminalSpellsOutCodes(t *testing.T) {
	assert.Equal(t, "a\\u001b[2J\n\tb\\u202e\\u009b\ufffd", Terminal("a\x1b[2J\n\tb\u202e\u009b\x9b"))
	assert.Equal(t, `a\nb c`, Line("a\nb\tc"))
}

func TestCellGuardsFormulasButNotNumbers(t *testing.T) {
	for text, want := range map[string]string{"=1+1": "'=1+1", " @x": "' @x", "-0.5": "-0.5", "-1+A1": "'-1+A1", "it's": "it's"} {
		assert.Equal(t, want, Cell(text))
	}
}

func TestFromCellUndoesCell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`['=+\- @a1]{0,5}`).Draw(t, "text")
		assert.Equal(t, text, FromCell(Cell(text)))
	})
}
