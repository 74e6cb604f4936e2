package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestScreenShowsNoCodeOrTokenHoweverWritesAreSplit(t *testing.T) {
	var shown strings.Builder
	s := &screen{to: &shown}
	for _, b := range []byte("é\x1b[2J,hf_" + strings.Repeat("a1B", 12) + "\n\u009b") {
		_, err := s.Write([]byte{b})
		require.NoError(t, err)
	}
	require.NoError(t, s.flush())
	assert.Equal(t, `é\u001b[2J,hf_[redacted]`+"\n"+`\u009b`, shown.String())
}
