package query

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring/internal/store"
)

// Load opens a run folder or a file. known gives the kinds of the columns whose meaning is fixed.
func Load(path string, known map[string]store.Field) (*Table, error) {
	file := path
	var manifest *store.Origin
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if manifest, err = store.ManifestOrigin(path); err != nil {
			return nil, err
		}
		file = filepath.Join(path, "outcomes.parquet")
		if _, err := os.Stat(file); err != nil {
			if inside, _ := fs.Glob(os.DirFS(path), "*/outcomes.parquet"); len(inside) > 0 {
				return nil, mistake.At(path, 0, "this is not a run folder, but it holds some; name those, such as %s", filepath.Join(path, filepath.Dir(inside[0])))
			}
			return nil, mistake.At(path, 0, "the folder has no outcomes.parquet: it is not a run folder, or its run must be resumed first")
		}
	}
	source, err := store.Open(file, known, requiredColumns)
	if err != nil {
		return nil, err
	}
	t, err := New(path, source)
	if err != nil {
		return nil, err
	}
	t.file, _ = os.Stat(file)
	if manifest != nil {
		t.origin.Add(*manifest)
	} else if id := source.Fact(store.RunIDFact); id != "" {
		// A table that still lies in its run folder is that run, whichever of the two is named.
		if beside, _ := store.ManifestOrigin(filepath.Dir(file)); beside != nil && slices.Contains(beside.RunIDs, id) {
			t.origin.Add(*beside)
		}
	}
	return t, nil
}
