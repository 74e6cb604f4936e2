package sweep

import (
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/traces"
)

func TestRerunKeepsResultsOnlyIfNothingHasChanged(t *testing.T) {
	damage := func(name string) func(*testing.T, *Suite, string) {
		return func(t *testing.T, _ *Suite, out string) {
			text, err := os.ReadFile(filepath.Join(out, name))
			require.NoError(t, err)
			text[len(text)/2]++
			writeFile(t, filepath.Join(out, name), string(text))
		}
	}
	changes := map[string]func(*testing.T, *Suite, string){
		"nothing": func(*testing.T, *Suite, string) {},
		"a check": func(t *testing.T, s *Suite, _ string) { editRules(t, s, "must stay]", "must go]") },
		"a price": func(_ *testing.T, s *Suite, _ string) { s.Models[0].Price = &Price{Input: new(0.0), Output: new(0.0)} },
		"a limit": func(_ *testing.T, s *Suite, _ string) { s.Limit = 1 },
		"a report": func(t *testing.T, _ *Suite, out string) {
			require.NoError(t, os.Remove(filepath.Join(out, folder.ReportFile)))
		},
		"the program": func(t *testing.T, _ *Suite, _ string) {
			usual := folder.ThisProgram
			folder.ThisProgram = func() string { return "another" }
			t.Cleanup(func() { folder.ThisProgram = usual })
		},
		"the outcomes": damage(folder.OutcomesFile), "the evidence": damage(folder.EvidenceFile), "the summary": damage(folder.SummaryFile),
	}
	for name, change := range changes {
		t.Run(name, func(t *testing.T) {
			s, out := fixture(t, 2, new(spy).as("m")), outFolder(t)
			first := mustRun(t, s, out)
			assert.Equal(t, name != "nothing", rewrites(t, s, out, func() { change(t, s, out) }))
			if again := mustRun(t, s, out); name == "nothing" {
				first.Bought, first.Reused = 0, first.Bought
				assert.Equal(t, first, again)
			}
		})
	}
}

func rewrites(t *testing.T, s *Suite, out string, change func()) bool {
	path, long := filepath.Join(out, folder.ManifestFile), time.Unix(1e9, 0)
	require.NoError(t, os.Chtimes(path, long, long))
	change()
	assert.Zero(t, mustRun(t, s, out).Bought)
	info, err := os.Stat(path)
	require.NoError(t, err)
	return !info.ModTime().Equal(long)
}

func TestFolderKeepsItsIDAndANewOneHasAnother(t *testing.T) {
	idOf := func(out string) string {
		m, err := folder.ReadManifest(out)
		require.NoError(t, err)
		require.NotEmpty(t, m.ID)
		return m.ID
	}
	s := simulated(t, 6)
	shards := []string{runShard(t, s, 1, 2), runShard(t, s, 2, 2)}
	assert.NotEqual(t, idOf(shards[0]), idOf(shards[1]))
	merged := []string{outFolder(t), outFolder(t)}
	for _, out := range merged {
		_, err := Merge(t.Context(), shards, out)
		require.NoError(t, err)
		slices.Reverse(shards)
	}
	s.Samples = 2
	mustRun(t, s, merged[0])
	assert.Equal(t, idOf(merged[1]), idOf(merged[0]))
}

// sideReader takes a trace's scaffold from outside its file, as readers of folders do.
type sideReader struct{ scaffold string }

func (*sideReader) Name() string          { return "side" }
func (*sideReader) Recognise([]byte) bool { return true }

func (s *sideReader) Read(name string, r io.Reader) iter.Seq2[*traces.Trace, error] {
	return traces.Decode(name, r, traces.Options{Scaffold: s.scaffold})
}

func TestRerunSeesAChangeThatNoInputDigestShows(t *testing.T) {
	reader, s, out := &sideReader{"one"}, fixture(t, 1, new(spy).as("m")), outFolder(t)
	s.Readers = []traces.Reader{reader}
	mustRun(t, s, out)
	assert.False(t, rewrites(t, s, out, func() {}))
	assert.True(t, rewrites(t, s, out, func() { reader.scaffold = "two" }))
	assert.Equal(t, "two", rowsOf(t, mustRun(t, s, out))[0].Scaffold)
}
