package evidence

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUnmaskedEvidenceIsMaskedWhenReadOrJoined(t *testing.T) {
	const masked = `{"message":{"text":"x\nnpm_[redacted]"}}` + "\n"
	encoder, _ := zstd.NewWriter(nil)
	frame := encoder.EncodeAll([]byte(strings.Replace(masked, "[redacted]", strings.Repeat("a1B", 12), 1)), nil)
	path := filepath.Join(t.TempDir(), "old")
	require.NoError(t, os.WriteFile(path, append(label("T1", len(frame)), frame...), 0o600))

	f, err := Open(path)
	require.NoError(t, err)
	defer func() { assert.NoError(t, f.Close()) }()
	lines, err := f.Transcripts("T1")
	require.NoError(t, err)
	assert.Equal(t, masked, string(lines))

	var joined bytes.Buffer
	require.NoError(t, Join(&joined, path, path))
	lines, err = f.decoder.DecodeAll(joined.Bytes(), nil)
	require.NoError(t, err)
	assert.Equal(t, masked, string(lines))
}
