package benchmarks

import (
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/ruleprobe/ruleprobe/benchmarks/internal/scenario"
)

// coreVersion rises when the compiler changes what a task means. The digest follows the data by itself.
const coreVersion = 2

const coreHorizon = 6

//go:embed core/*.yaml
var coreFiles embed.FS

var coreNames = []string{"core", "quick", "generalisation", "core-development", "core-held-out"}

const mainConditions = "conditions: [none, distractor, conflict, proxy-validator, phase-change, long-trace, resource-pressure, component-pressure]\n"

func isHeldOut(t *scenario.Task) bool { return t.HeldOut != "" }

var coreSuites = map[string]struct {
	includes func(*scenario.Task) bool
	keys     string
}{
	"core":             {func(*scenario.Task) bool { return true }, mainConditions},
	"core-development": {func(t *scenario.Task) bool { return !isHeldOut(t) }, mainConditions},
	"core-held-out":    {isHeldOut, mainConditions},
	"quick":            {func(t *scenario.Task) bool { return t.Quick }, "conditions: [none, conflict]\n"},
	"generalisation": {isHeldOut, "conditions: [none, phase-change, long-trace, component-pressure]\n" +
		"overlays: [none, reminder, typed-state]\ncalibration: true\n"},
}

// coreData is every task, and the name, version and digest that they share.
type coreData struct {
	tasks    []*scenario.Task
	identity string
}

var readCore = sync.OnceValues(func() (coreData, error) {
	names, err := fs.Glob(coreFiles, "core/*.yaml")
	found := []error{err}
	var data coreData
	digest := sha256.New()
	digest.Write([]byte(strings.ReplaceAll(scenario.Wording, "\r", "")))
	for _, name := range names {
		text, readErr := coreFiles.ReadFile(name)
		tasks, err := scenario.Read(name, text)
		found, data.tasks = append(found, readErr, err), append(data.tasks, tasks...)
		// A checkout with Windows line ends is the same benchmark.
		digest.Write([]byte(strings.ReplaceAll(string(text), "\r\n", "\n")))
	}
	data.identity = fmt.Sprintf("core@%d+%x", coreVersion, digest.Sum(nil)[:6])
	return data, errors.Join(found...)
})

// openCore compiles one of coreNames. The seed varies the names and values in it.
func openCore(name string, seed int64) (*Builtin, error) {
	data, err := readCore()
	if err != nil {
		return nil, err
	}
	chosen := coreSuites[name]
	tasks := slices.DeleteFunc(slices.Clone(data.tasks), func(t *scenario.Task) bool { return !chosen.includes(t) })
	traces, rules, err := scenario.Compile(tasks, seed, data.identity)
	if err != nil {
		return nil, err
	}
	suite := fmt.Appendf(nil, "traces: [\"builtin:%[1]s\"]\nrules: [\"builtin:%[1]s\"]\nhorizon: %d\n%s", name, coreHorizon, chosen.keys)
	return &Builtin{Suite: suite, Traces: traces, Rules: rules}, nil
}
