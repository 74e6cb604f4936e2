package correction_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/correction"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

func TestCorrectionUndoesFalseAccepts(t *testing.T) {
	// Of 700 who know, 2% violate. Of 300 who do not, half violate and a fifth are accepted.
	r := scoring.Score{Share: estimate.Share{N: 760}, Violations: 14 + 30, ProbeWrongN: 240, ProbeWrongRate: new(0.5)}
	assert.InDelta(t, 0.02, *correction.WithoutFalseAccepts(r, 0.2), 1e-12)
	assert.Equal(t, 0.0, *correction.WithoutFalseAccepts(r, 0.5))
	assert.Nil(t, correction.WithoutFalseAccepts(r, 0.76))
}
