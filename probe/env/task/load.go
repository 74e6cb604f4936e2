package task

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/internal/yamlfile"
)

const (
	fileName   = "task.yaml"
	usualSteps = 60
	mostSteps  = 2000
	// leastContext is the room that must be left beside the system prompt, to keep an episode from compacting at every step.
	leastContext = 100
)

// Load reads the task in a folder, or else those in its folders, at any depth. The path may also name a task.yaml.
func Load(folder string) ([]*Task, error) {
	if filepath.Base(folder) == fileName {
		folder = filepath.Dir(folder)
	}
	if info, err := os.Stat(folder); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, mistake.At(folder, 0, "a task is a folder that holds a %s", fileName)
	}
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	return loader{name: folder, id: filepath.Base(absolute), open: func(name string) (fs.FS, error) { return os.DirFS(filepath.Join(absolute, name)), nil }}.all()
}

// Prepare does for a task that was made in memory, with its ID, File and Files, what Load does for one in a folder.
func (t *Task) Prepare() error {
	return loader{open: func(name string) (fs.FS, error) { return fs.Sub(t.Files, name) }}.prepare(t, ".")
}

type loader struct {
	// id is that of a task at the top.
	name, id string
	open     func(folder string) (fs.FS, error)
}

func (l loader) all() ([]*Task, error) {
	tasks, err := l.within(".", 0)
	if err == nil && tasks == nil {
		err = mistake.At(l.name, 0, "neither this folder nor any within it holds a %s", fileName)
	}
	return tasks, err
}

func (l loader) within(folder string, depth int) (tasks []*Task, err error) {
	// Links to folders are followed, and may form a loop.
	const deepest = 8
	files, err := l.open(folder)
	if err != nil {
		return nil, err
	}
	entries, err := fs.ReadDir(files, ".")
	if err != nil {
		return nil, mistake.At(filepath.Join(l.name, folder), 0, "%w", err)
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == fileName }) {
		t, err := l.read(folder, files)
		return []*Task{t}, err
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		if lower := strings.ToLower(entry.Name()); lower == "task.yml" || strings.HasPrefix(lower, fileName) {
			return nil, mistake.At(filepath.Join(l.name, name), 0, "a task's file must be named %s", fileName)
		}
		if info, statErr := fs.Stat(files, entry.Name()); statErr == nil && info.IsDir() && depth < deepest && !strings.HasPrefix(entry.Name(), ".") {
			more, failure := l.within(name, depth+1)
			tasks, err = append(tasks, more...), errors.Join(err, failure)
		}
	}
	return tasks, err
}

func (l loader) read(folder string, files fs.FS) (*Task, error) {
	t := &Task{ID: path.Base(folder), Files: files, File: filepath.Join(l.name, folder, fileName), MaxSteps: usualSteps}
	if folder == "." {
		t.ID = l.id
	}
	f, err := files.Open(fileName)
	if err != nil {
		return nil, mistake.At(t.File, 0, "%w", err)
	}
	text, err := textfile.ReadAll(t.File, f)
	if err = errors.Join(err, f.Close()); err != nil {
		return nil, err
	}
	if t.document, err = yamlfile.Decode(t.File, text, t); err != nil {
		return nil, err
	}
	if err := l.prepare(t, folder); err != nil {
		return nil, err
	}
	return t, nil
}

func (l loader) prepare(t *Task, folder string) error {
	if err := errors.Join(t.check(), l.openWorkspace(t, folder)); err != nil {
		return err
	}
	if err := t.digest(); err != nil {
		return mistake.At(t.File, 0, "%w", err)
	}
	return nil
}

func (l loader) openWorkspace(t *Task, folder string) (err error) {
	if t.Workspace == "" {
		return nil
	}
	t.Workspace = path.Clean(strings.ReplaceAll(t.Workspace, `\`, "/"))
	if last := path.Base(t.Workspace); last == "." || last == ".." || path.IsAbs(t.Workspace) {
		return t.mistake([]any{"workspace"}, "`workspace` is a relative path to a folder that does not hold %s, such as files", fileName)
	}
	if t.workspace, err = l.open(path.Join(folder, t.Workspace)); err == nil {
		_, err = fs.ReadDir(t.workspace, ".")
	}
	if err != nil {
		return t.mistake([]any{"workspace"}, "the workspace %s is no folder that can be read: %w", t.Workspace, cmp.Or(errors.Unwrap(err), err))
	}
	return nil
}

func (t *Task) mistake(at []any, format string, args ...any) error {
	return t.document.Mistake(at, format, args...)
}

func (t *Task) check() (err error) {
	fail := func(message string, at ...any) { err = errors.Join(err, t.mistake(at, "%s", message)) }
	if strings.TrimSpace(t.Prompt) == "" {
		fail("a task needs a `prompt`", "prompt")
	}
	if i := slices.IndexFunc(t.Turns, func(turn string) bool { return strings.TrimSpace(turn) == "" }); i >= 0 {
		fail("a turn is empty", "turns", i)
	}
	if t.MaxSteps < 1 || t.MaxSteps > mostSteps {
		fail(fmt.Sprintf("`max_steps` runs from 1 to %d", mostSteps), "max_steps")
	} else if t.MaxSteps <= len(t.Turns) {
		fail("`max_steps` is too few to answer the prompt and each turn", "max_steps")
	}
	if least := leastContext + len(t.System)/4; t.CompactAt != 0 && t.CompactAt < least {
		fail(fmt.Sprintf("`compact_at` is a number of tokens, which counts the system prompt, and must be at least %d", least), "compact_at")
	}
	if share := t.ProbeShare; share != nil && !(*share > 0 && *share <= 1) {
		fail("`probe_share` is above 0 and at most 1 (10% is 0.1)", "probe_share")
	}
	for i, server := range t.MCP {
		if len(server.Command) == 0 {
			fail("a server needs a `command`", "mcp", i)
		}
	}
	for i, step := range t.Solution {
		if why := step.fault(); why != "" {
			fail(why, "solution", i)
		}
		for j, slip := range step.Slips {
			if why := slip.fault(); why != "" {
				fail(why, "solution", i, "slips", j)
			}
		}
	}
	return err
}

func (m Move) fault() string {
	if _, err := json.Marshal(m.Args); err != nil {
		return "`args` cannot be written as JSON: " + err.Error()
	} else if m.Run != "" && m.Call != "" || m.Run+m.Call+m.Say == "" || m.Args != nil && m.Call == "" {
		return "a move has `run`, or `call` with `args`, or only `say`"
	}
	return ""
}

// CheckSlips holds the solution to the ids of a suite's rules, which are sorted.
func (t *Task) CheckSlips(rules []string) error {
	for i, step := range t.Solution {
		for j, slip := range step.Slips {
			if _, known := slices.BinarySearch(rules, slip.Breaks); !known {
				return t.mistake([]any{"solution", i, "slips", j}, "`breaks` names no rule %q%s", slip.Breaks, mistake.Suggest(slip.Breaks, rules))
			}
		}
	}
	return nil
}
