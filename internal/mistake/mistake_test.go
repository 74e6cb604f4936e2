package mistake

import (
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestErrorNamesItsPlaceAndKeepsItsCause(t *testing.T) {
	err := fmt.Errorf("loading: %w", At("a.yaml", 3, "cut off: %w", io.ErrUnexpectedEOF))
	assert.EqualError(t, err, "loading: a.yaml:3: cut off: unexpected EOF")
	assert.ErrorIs(t, err, ErrBadInput)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
	assert.EqualError(t, At("a.yaml", 0, "empty"), "a.yaml: empty")
}

func TestSuggestOffersOnlyNearMisses(t *testing.T) {
	known := []string{"samples", "seed", "models"}
	assert.Equal(t, ` (did you mean "samples"?)`, Suggest("sampels", known))
	assert.Equal(t, ` (did you mean "seed"?)`, Suggest("Seed", known))
	assert.Empty(t, Suggest("judge", known))
	assert.Equal(t, " (choose from samples, seed, models)", Choices("judge", known))
}
