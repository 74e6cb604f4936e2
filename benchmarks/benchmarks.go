// Package benchmarks holds the built-in suites and rule packs, which a suite names as builtin:NAME.
//
// [Names] lists them, and [Open] gives one as the text of ordinary files, which package traces and
// package opportunity read like any other. The benchmarks are compiled from their data on each Open.
// It serves the commands, and is no part of the promised API.
package benchmarks

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/probe/env/task"
)

//go:embed smoke packs
var files embed.FS

// Builtin is the text of a built-in's files. A rule pack has only Rules.
type Builtin struct {
	// Suite and Rules are YAML, and Traces is in the native format.
	Suite, Traces, Rules []byte
	Tasks                []*task.Task
}

// Names lists the built-ins.
func Names() []string {
	names := slices.Concat([]string{"smoke"}, coreNames, workNames)
	packs, _ := fs.Glob(files, "packs/*.yaml")
	for _, pack := range packs {
		names = append(names, strings.TrimSuffix(path.Base(pack), ".yaml"))
	}
	return names
}

// Open returns a built-in by its name, without the prefix. The seed varies the names and values in its tasks.
func Open(name string, seed int64) (*Builtin, error) {
	if isWork(name) {
		return openWork(name, seed)
	}
	if !slices.Contains(Names(), name) {
		return nil, fmt.Errorf("there is no built-in %q%s", name, mistake.Choices(name, Names()))
	}
	if slices.Contains(coreNames, name) {
		return openCore(name, seed)
	}
	if rules := read("packs/" + name + ".yaml"); rules != nil {
		return &Builtin{Rules: rules}, nil
	}
	return &Builtin{Suite: read(name + "/suite.yaml"), Traces: read(name + "/traces.jsonl"), Rules: read(name + "/rules.yaml")}, nil
}

// Suite returns a built-in's suite, without making its tasks. It is nil for a rule pack.
func Suite(name string) ([]byte, error) {
	if isWork(name) {
		return workSuite(name)
	}
	builtin, err := Open(name, 0)
	if err != nil {
		return nil, err
	}
	return builtin.Suite, nil
}

// read returns nil for a file that is not embedded.
func read(name string) []byte {
	text, _ := files.ReadFile(name)
	return text
}
