// Package inputs reads the traces, rules and labels that a suite names, and streams the opportunities in them.
package inputs

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/benchmarks"
	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/internal/yamlfile"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/env/task"
	"github.com/ruleprobe/ruleprobe/sweep/internal/grades"
	"github.com/ruleprobe/ruleprobe/traces"
)

// BuiltinPrefix begins the name of a built-in, where a path could stand.
const BuiltinPrefix = "builtin:"

// Spec says what to read, and how.
type Spec struct {
	Traces               []Entry
	Tasks, Rules, Labels []string
	ToolUse              map[string]opportunity.ToolUse
	Readers              []traces.Reader
	LabelPolicy          string
	SkipBad              bool
	Seed                 int64
	// Blame names the place of a mistake in an item of "traces" or "rules".
	Blame func(key string, item int, err error) error
}

// Entry is a file, folder, glob or built-in, with what its traces do not say themselves.
type Entry struct {
	Path, Model, Scaffold, Tools, System string
	Instructions                         yamlfile.Strings
	Tags                                 map[string]string
}

// Inputs are the rules and labels in memory, and the traces ready to stream.
type Inputs struct {
	Rules  *opportunity.Rules
	Labels *opportunity.Labels
	Grades grades.Grades
	// RuleFiles are the rules as they were read.
	RuleFiles []opportunity.File

	spec Spec
	// keeps is nil unless only some tasks are walked.
	keeps         func(task string) bool
	labelWarnings []string
	sources       []source
	files         []inputFile
	// listed holds the files that each trace entry had when the job began.
	listed   map[string][]string
	builtins map[string]*benchmarks.Builtin
	tasks    map[string]*task.Task
}

// inputFile is a file as it was when the job began, or a built-in's text.
type inputFile struct {
	path    string
	info    os.FileInfo
	builtin []byte
}

func Read(s Spec) (*Inputs, error) {
	in := &Inputs{spec: s, listed: map[string][]string{}, builtins: map[string]*benchmarks.Builtin{}, tasks: map[string]*task.Task{}}
	var found []error
	for i, e := range s.Traces {
		if err := in.addTraces(s, e); err != nil {
			found = append(found, s.Blame("traces", i, err))
		}
	}
	for i, path := range s.Tasks {
		if err := in.addTasks(path, s.Seed); errors.Is(err, mistake.ErrBadInput) {
			found = append(found, err)
		} else if err != nil {
			found = append(found, s.Blame("tasks", i, err))
		}
	}
	for i, path := range s.Rules {
		text, err := in.readRules(path, s.Seed)
		if in.RuleFiles = append(in.RuleFiles, opportunity.File{Name: path, Text: text}); err != nil {
			found = append(found, s.Blame("rules", i, err))
		}
	}
	if len(found) > 0 {
		return nil, errors.Join(found...)
	}
	var rulesErr error
	in.Rules, rulesErr = opportunity.Load(in.RuleFiles, opportunity.Options{Tools: s.ToolUse})
	if rulesErr == nil {
		rulesErr = in.checkSlips()
	}
	return in, errors.Join(rulesErr, in.readLabels(s))
}

func (in *Inputs) readRules(path string, seed int64) ([]byte, error) {
	if name, isBuiltin := strings.CutPrefix(path, BuiltinPrefix); isBuiltin {
		builtin, err := in.builtin(name, seed)
		if err != nil {
			return nil, err
		}
		in.files = append(in.files, inputFile{path: path + " (rules)", builtin: builtin.Rules})
		return builtin.Rules, nil
	}
	return in.read(path)
}

// builtin compiles a built-in once, for both its traces and its rules.
func (in *Inputs) builtin(name string, seed int64) (builtin *benchmarks.Builtin, err error) {
	if builtin = in.builtins[name]; builtin == nil {
		if builtin, err = benchmarks.Open(name, seed); err == nil {
			in.builtins[name] = builtin
		}
	}
	return builtin, err
}

func (in *Inputs) read(path string) ([]byte, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	return text, in.note(path)
}

var fileName = regexp.MustCompile(`^[^\s]*\.[A-Za-z0-9]{1,8}$|^[^\n]*\.(txt|md)$`)

// NamesFile goes by the text's form, so that a misspelt file name is an error and never a system prompt.
func NamesFile(system string) bool { return fileName.MatchString(system) }

func (in *Inputs) addTraces(s Spec, e Entry) error {
	options, err := in.optionsFor(e)
	if err != nil {
		return err
	}
	options.Readers = s.Readers
	name, isBuiltin := strings.CutPrefix(e.Path, BuiltinPrefix)
	if !isBuiltin {
		paths, err := traces.Files(e.Path)
		if err != nil {
			return err
		}
		in.sources, in.listed[e.Path] = append(in.sources, source{path: e.Path, options: options}), paths
		return in.note(paths...)
	}
	builtin, err := in.builtin(name, s.Seed)
	if err != nil {
		return err
	}
	if builtin.Traces == nil {
		return fmt.Errorf("%s is a rule pack, and has no traces", e.Path)
	}
	in.files = append(in.files, inputFile{path: e.Path + " (traces)", builtin: builtin.Traces})
	in.sources = append(in.sources, source{path: e.Path, options: options, builtin: builtin.Traces})
	return nil
}

func (in *Inputs) optionsFor(e Entry) (options traces.Options, err error) {
	if e.Path == "" {
		return options, errors.New("a trace entry needs a `path`")
	}
	options = traces.Options{Model: e.Model, Scaffold: e.Scaffold, System: e.System, Tags: e.Tags}
	if NamesFile(e.System) {
		text, err := in.read(e.System)
		if err != nil {
			return options, err
		}
		options.System = string(text)
	}
	for _, name := range e.Instructions {
		text, err := in.read(name)
		if err != nil {
			return options, err
		}
		if strings.TrimSpace(string(text)) == "" || slices.Contains(text, 0) || strings.HasPrefix(string(text), "%PDF") {
			return options, mistake.At(name, 0, "an instruction file must be plain text, and not empty")
		}
		options.Instructions = append(options.Instructions, traces.InstructionFile{Name: name, Text: string(text)})
	}
	if e.Tools == "" {
		return options, nil
	}
	if options.Tools, err = traces.ReadTools(e.Tools); err != nil {
		return options, err
	}
	return options, in.note(e.Tools)
}

func (in *Inputs) note(paths ...string) error {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a plain file, and a run must read it more than once", path)
		}
		in.files = append(in.files, inputFile{path: path, info: info})
	}
	return nil
}

// Digests returns each input's SHA-256 by its path.
func (in *Inputs) Digests() (map[string]string, error) {
	digests := map[string]string{}
	for _, f := range in.files {
		hash := sha256.New()
		hash.Write(f.builtin)
		if f.info != nil {
			file, err := os.Open(f.path)
			if err != nil {
				return nil, err
			}
			_, err = io.Copy(hash, file)
			if err = errors.Join(err, file.Close()); err != nil {
				return nil, err
			}
		}
		digests[f.path] = hex.EncodeToString(hash.Sum(nil))
	}
	return digests, nil
}

// InOrder makes one of Digests' digests. It covers the inputs' content and order, but not their paths.
func (in *Inputs) InOrder(digests map[string]string) string {
	hash := sha256.New()
	for _, file := range in.files {
		hash.Write([]byte(digests[file.path]))
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// CheckUnchanged keeps the outcomes from resting on files other than those that the manifest names.
func (in *Inputs) CheckUnchanged() error {
	const advice = "changed during the run; every reply is saved, so run the same command again"
	for pattern, before := range in.listed {
		if now, err := traces.Files(pattern); err != nil || !slices.Equal(now, before) {
			return fmt.Errorf("the files in %s %s", pattern, advice)
		}
	}
	for _, t := range in.Tasks() {
		if t.Changed() {
			return fmt.Errorf("the files of %s %s", t.File, advice)
		}
	}
	i := slices.IndexFunc(in.files, func(f inputFile) bool {
		if f.info == nil {
			return false
		}
		now, err := os.Stat(f.path)
		return err != nil || now.Size() != f.info.Size() || !now.ModTime().Equal(f.info.ModTime())
	})
	if i < 0 {
		return nil
	}
	return fmt.Errorf("%s %s", in.files[i].path, advice)
}

// readLabels reads the suite's label files and grade files.
func (in *Inputs) readLabels(s Spec) error {
	paths, err := labelfile.Paths(s.Labels...)
	if err != nil {
		return err
	}
	var labelPaths, gradePaths []string
	for _, path := range paths {
		if labelfile.IsGradeFile(path) {
			gradePaths = append(gradePaths, path)
		} else {
			labelPaths = append(labelPaths, path)
		}
	}
	in.Labels, err = opportunity.ReadLabels(labelPaths, opportunity.LabelOptions{Policy: s.LabelPolicy, Traces: in.stream(&pass{})})
	_, rows, torn, gradesErr := labelfile.ReadAll(gradePaths...)
	if err = errors.Join(err, gradesErr); err != nil {
		return err
	}
	in.labelWarnings = append(in.Labels.Warnings(), torn...)
	in.Grades, err = grades.Merge(labelfile.Policy(s.LabelPolicy), rows)
	return errors.Join(err, in.note(paths...))
}
