package spelling

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSpellingsOfOneValueFoldAlike(t *testing.T) {
	for _, spelt := range []string{" Ana  Lee.", "ａｎａ\u00a0lee", "\x1b[31mana lee\x1b[0m", "ana lee\x00", "ana\u200b lee"} {
		assert.Equal(t, "ana lee", Fold(spelt))
	}
	assert.Equal(t, Name("AnaLee"), Name("ana lee"))
}

func TestEachLookalikeIsNamedOnce(t *testing.T) {
	assert.Len(t, Lookalikes("task", []string{"a", "b", "A", "a", "A", "B", "c"}), 2)
}
