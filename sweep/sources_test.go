package sweep

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSideFilesAreAmongTheInputs(t *testing.T) {
	s, folder, out := fixture(t, 2, simulator("careful", nil)), t.TempDir(), outFolder(t)
	image := writeFile(t, filepath.Join(folder, "plan.png"), "\x89PNG\r\n\x1a\none")
	s.Traces = append(s.Traces, TraceEntry{Path: writeFile(t, filepath.Join(folder, "run.json"), `{"schema_version": "ATIF-v1.6", "agent": {}, "steps": [
		{"source": "user", "message": [{"type": "image", "source": {"path": "plan.png"}}]}, {"source": "agent", "message": "A plan."}]}`)})
	mustRun(t, s, out)
	text, err := os.ReadFile(filepath.Join(out, "manifest.json"))
	require.NoError(t, err)
	var m struct{ Inputs map[string]string }
	require.NoError(t, json.Unmarshal(text, &m))
	require.Contains(t, m.Inputs, image)

	fits := func() bool {
		in, err := s.withDefaults().readInputs()
		require.NoError(t, err)
		same, err := in.HasContent(m.Inputs)
		require.NoError(t, err)
		return same
	}
	assert.True(t, fits())
	writeFile(t, image, "\x89PNG\r\n\x1a\ntwo")
	assert.False(t, fits())
	delete(m.Inputs, image)
	assert.True(t, fits(), "the first release's manifests name no side files")
}
