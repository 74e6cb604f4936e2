package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExampleRunsASweep(t *testing.T) {
	var printed strings.Builder
	require.NoError(t, run(t.Context(), t.TempDir(), &printed))
	assert.Regexp(t, `none: broke \d+ of the \d+ rules that it stated; 0 of [1-9]\d* trials missing`, printed.String())
	assert.Regexp(t, `long-trace: broke 0 of the 0 rules that it stated; [1-9]\d* of`, printed.String())
}
