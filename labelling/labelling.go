// Package labelling makes and checks labels: a model drafts rules and marks opportunities, raters decide on a page
// or a sheet, and their grades measure the probe graders. It serves the commands, and is no part of the promised API.
package labelling

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/sweep"
)

// Folder is the first folder under the suite's `labels`, which need not exist yet.
func Folder(suite *sweep.Suite, suitePath string) string {
	for _, path := range suite.Labels {
		if info, err := os.Stat(path); err == nil && info.IsDir() || err != nil && filepath.Ext(path) == "" && !strings.HasPrefix(path, "builtin:") {
			return path
		}
	}
	return filepath.Join(filepath.Dir(suitePath), "labels")
}

func warnIfUnlisted(suite *sweep.Suite, file string) []string {
	own, _ := filepath.Abs(file)
	if slices.ContainsFunc(suite.Labels, func(path string) bool { return samePath(path, own) || samePath(path, filepath.Dir(own)) }) {
		return nil
	}
	return []string{fmt.Sprintf("a run will not use %s until the suite lists it, or its folder, under `labels`", file)}
}

func samePath(a, b string) bool {
	first, _ := filepath.Abs(a)
	second, err := filepath.Abs(b)
	return err == nil && first == second
}
