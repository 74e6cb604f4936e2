package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const modulePrefix = "github.com/ruleprobe/ruleprobe/"

// stages are the top-level folders, in the order in which data flows.
var stages = []string{"internal", "traces", "opportunity", "interference", "probe", "scoring", "reports", "benchmarks", "sweep", "labelling", "cmd", "examples"}

// faultIn says why one package may not import another. Both are paths within the module.
func faultIn(importer, imported string) string {
	from, _, _ := strings.Cut(importer, "/")
	to, _, _ := strings.Cut(imported, "/")
	switch {
	case !slices.Contains(stages, from) || !slices.Contains(stages, to):
		return "a folder that the layout does not have"
	case slices.Index(stages, to) > slices.Index(stages, from):
		return "a later stage"
	case from == "scoring" && to != "scoring" && to != "internal":
		return "scoring knows nothing of traces or models"
	case from == "examples" && to != "examples" && slices.Contains(strings.Split(imported, "/"), "internal"):
		return "an example must compile in a user's own module"
	case imported == "probe/model/provider" && from != "sweep" && from != "cmd" && from != "examples" && !strings.HasPrefix(importer, imported):
		return "a trial is pure, and only a sweep reaches providers"
	}
	return ""
}

// It reads the files itself: `go list` would miss those for other systems, and the test cache would not see them change.
func TestImportsFlowDownTheStages(t *testing.T) {
	importers := map[string]bool{}
	err := fs.WalkDir(os.DirFS("../.."), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if entry.IsDir() {
			_, noModule := os.Stat(filepath.Join("../..", name, "go.mod"))
			if noModule == nil || strings.HasPrefix(entry.Name(), ".") || slices.Contains([]string{"runs", "dist", "bin"}, name) || entry.Name() == "testdata" {
				return fs.SkipDir
			}
		}
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join("../..", name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		stage, _, _ := strings.Cut(name, "/")
		importers[stage] = true
		for _, spec := range file.Imports {
			if imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), modulePrefix); ours {
				assert.Empty(t, faultIn(path.Dir(name), imported), "%s imports %s", name, imported)
			}
		}
		return nil
	})
	require.NoError(t, err)
	assert.ElementsMatch(t, stages, slices.Collect(maps.Keys(importers)))
}

func TestWrongImportsAreFaults(t *testing.T) {
	for importer, imported := range map[string]string{
		"internal/table":         "traces",
		"traces":                 "opportunity",
		"reports/internal/site":  "sweep",
		"scoring/internal/store": "probe/model",
		"probe":                  "probe/model/provider",
		"examples/library":       "internal/mistake",
		"utils":                  "internal/table",
	} {
		assert.NotEmpty(t, faultIn(importer, imported), "%s imports %s", importer, imported)
	}
}
