package evidence

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFramesComeBackWhereverPiecesCutThem(t *testing.T) {
	path := filepath.Join(t.TempDir(), "evidence")
	out, err := os.Create(path)
	require.NoError(t, err)
	w, random, written := newFrameWriter(out), rand.New(rand.NewPCG(1, 1)), map[string]string{}
	for i := range 40 {
		trace := fmt.Sprint("träce ", i%30)
		for range 1 + random.IntN(6) {
			line := strings.Repeat(fmt.Sprint(random.IntN(10)), random.IntN([]int{10, pieceSize}[i%2])) + "\n"
			_, _ = w.Write([]byte(line))
			written[trace] += line
		}
		w.endFrame(trace)
	}
	require.NoError(t, errors.Join(w.close(), out.Close()))

	f, err := Open(path)
	require.NoError(t, err)
	defer func() { assert.NoError(t, f.Close()) }()
	written["absent"] = ""
	for trace, text := range written {
		read, err := f.Transcripts(trace)
		require.NoError(t, err)
		assert.True(t, text == string(read), trace)
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	out, err := os.Create(filepath.Join(t.TempDir(), "evidence"))
	require.NoError(t, err)
	require.NoError(t, out.Close())
	w := newFrameWriter(out)
	for range 5 {
		_, _ = w.Write(make([]byte, pieceSize))
		w.endFrame("t")
	}
	assert.ErrorIs(t, w.close(), os.ErrClosed)
}
