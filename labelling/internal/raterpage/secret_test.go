package raterpage

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARaterIsShownNoToken(t *testing.T) {
	const token = "R7tq2LmZx9Vb4Nc8Ks1Wd6Hy3Pf5Gj0Ua2Ee"
	s := newSuite(t)
	write(t, s.Traces[0].Path, strings.NewReplacer(`"go"`, `"ASKED ghp_`+token+`"`, `"FIRST"`, `"FIRST ghp_`+token+`"`).Replace(twoSteps))
	r := sit(t, s, "ana", stepsQueue).press("y n Enter")
	assert.Contains(t, r.received, "ASKED")
	assert.Contains(t, r.Card.Shown.Text, "FIRST")
	assert.NotContains(t, r.received, token)
}
