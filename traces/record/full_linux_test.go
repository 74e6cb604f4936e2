package record

import (
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFullDiskLosesOnlyItsCallsAndSaysSo(t *testing.T) {
	warnings := make(chan error, 2)
	r := newRig(t, Options{Warn: func(err error) { warnings <- err }})
	history := []string{"u:A", "c:1", "t:" + strings.Repeat("x", 2<<20), "c:2", "t:y"}
	r.call("/chat/completions", chatRequest(true, history[:1]...), chatReply("c:1"))

	var limit syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	r.call("/chat/completions", chatRequest(true, history[:3]...), chatReply("c:2"))
	fault := <-warnings
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	require.ErrorIs(t, fault, syscall.EFBIG)

	r.call("/chat/completions", chatRequest(true, history...), chatReply("a:ok"))
	s, all := r.finish(nil)
	assert.Equal(t, []int{1, 2, 1}, []int{s.Traces, s.Steps, s.Unsaved})
	context, err := all[0].Context(2)
	require.NoError(t, err)
	assert.Equal(t, strings.Join(history, "|"), sketch(context.Messages...))
}
