package sweep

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
	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/traces"
)

// inputs are a suite's files: the rules and labels in memory, and the traces ready to stream.
type inputs struct {
	rules         *opportunity.Rules
	labels        *opportunity.Labels
	grades        grades
	labelWarnings []string
	sources       []source
	files         []inputFile
	// listed holds the files that each trace entry had when the job began.
	listed   map[string][]string
	builtins map[string]*benchmarks.Builtin
}

// inputFile is a file as it was when the job began, or a built-in's text.
type inputFile struct {
	path    string
	info    os.FileInfo
	builtin []byte
}

func readInputs(s *Suite) (*inputs, error) {
	s.rememberKeys()
	in := &inputs{listed: map[string][]string{}, builtins: map[string]*benchmarks.Builtin{}}
	var found []error
	for i, e := range s.Traces {
		if err := in.addTraces(s, e); err != nil {
			found = append(found, s.mistake(at("traces", i), "%w", err))
		}
	}
	var ruleFiles []opportunity.File
	for i, path := range s.Rules {
		text, err := in.readRules(path, s.Seed)
		if ruleFiles = append(ruleFiles, opportunity.File{Name: path, Text: text}); err != nil {
			found = append(found, s.mistake(at("rules", i), "%w", err))
		}
	}
	if len(found) > 0 {
		return nil, errors.Join(found...)
	}
	var rulesErr error
	in.rules, rulesErr = opportunity.Load(ruleFiles, opportunity.Options{Tools: s.ToolUse})
	return in, errors.Join(rulesErr, in.readLabels(s))
}

func (in *inputs) readRules(path string, seed int64) ([]byte, error) {
	if name, isBuiltin := strings.CutPrefix(path, builtinPrefix); isBuiltin {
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
func (in *inputs) builtin(name string, seed int64) (builtin *benchmarks.Builtin, err error) {
	if builtin = in.builtins[name]; builtin == nil {
		if builtin, err = benchmarks.Open(name, seed); err == nil {
			in.builtins[name] = builtin
		}
	}
	return builtin, err
}

func (in *inputs) read(path string) ([]byte, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	return text, in.note(path)
}

var fileName = regexp.MustCompile(`^[^\s]*\.[A-Za-z0-9]{1,8}$|^[^\n]*\.(txt|md)$`)

// namesFile goes by the text's form, so that a misspelt file name is an error and never a system prompt.
func namesFile(system string) bool { return fileName.MatchString(system) }

func (in *inputs) addTraces(s *Suite, e TraceEntry) error {
	options, err := in.optionsFor(e)
	if err != nil {
		return err
	}
	options.Readers = s.Readers
	name, isBuiltin := strings.CutPrefix(e.Path, builtinPrefix)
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

func (in *inputs) optionsFor(e TraceEntry) (options traces.Options, err error) {
	if e.Path == "" {
		return options, errors.New("a trace entry needs a `path`")
	}
	options = traces.Options{Model: e.Model, Scaffold: e.Scaffold, System: e.System, Tags: e.Tags}
	if namesFile(e.System) {
		text, err := in.read(e.System)
		if err != nil {
			return options, err
		}
		options.System = string(text)
	}
	if e.Tools == "" {
		return options, nil
	}
	if options.Tools, err = traces.ReadTools(e.Tools); err != nil {
		return options, err
	}
	return options, in.note(e.Tools)
}

func (in *inputs) note(paths ...string) error {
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

// digests returns each input's SHA-256 by its path.
func (in *inputs) digests() (map[string]string, error) {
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

// checkUnchanged keeps the outcomes from resting on files other than those that the manifest names.
func (in *inputs) checkUnchanged() error {
	const advice = "changed during the run; every reply is saved, so run the same command again"
	for pattern, before := range in.listed {
		if now, err := traces.Files(pattern); err != nil || !slices.Equal(now, before) {
			return fmt.Errorf("the files in %s %s", pattern, advice)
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
func (in *inputs) readLabels(s *Suite) error {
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
	in.labels, err = opportunity.ReadLabels(labelPaths, opportunity.LabelOptions{Policy: s.LabelPolicy, Traces: in.stream(&pass{})})
	_, rows, torn, gradesErr := labelfile.ReadAll(gradePaths...)
	if err = errors.Join(err, gradesErr); err != nil {
		return err
	}
	in.labelWarnings = append(in.labels.Warnings(), torn...)
	in.grades, err = mergeGrades(labelfile.Policy(s.LabelPolicy), rows)
	return errors.Join(err, in.note(paths...))
}
