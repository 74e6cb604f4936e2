package sweep

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/ruleprobe/ruleprobe/benchmarks"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/internal/yamlfile"
	"github.com/ruleprobe/ruleprobe/sweep/internal/inputs"
)

// LoadSuite reads a suite file, a built-in suite named builtin:NAME, or the suite that made a run folder. A file's paths are relative to the file.
func LoadSuite(path string) (*Suite, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return suiteToRunAgain(path)
	}
	text, err := suiteText(path)
	if err != nil {
		return nil, err
	}
	return ParseSuite(path, text)
}

// ParseSuite is LoadSuite for the text that a file would hold.
func ParseSuite(path string, text []byte) (*Suite, error) {
	s := (&Suite{Seed: 1}).withDefaults()
	document, err := yamlfile.Decode(path, text, s)
	if err != nil {
		return nil, err
	}
	s.relativeTo(path)
	s.origin = &suiteFile{Document: document, path: path, loaded: *s}
	// A zero that the file spells out must not pass for an absent key.
	if err := errors.Join(s.checkCounts()...); err != nil {
		return nil, err
	}
	for i := range s.Models {
		s.Models[i].file, s.Models[i].line = path, document.Line("models", i)
	}
	if s.Judge != nil {
		s.Judge.file, s.Judge.line = path, document.Line("judge")
	}
	return s, nil
}

func suiteText(path string) ([]byte, error) {
	name, isBuiltin := strings.CutPrefix(path, inputs.BuiltinPrefix)
	if !isBuiltin {
		return textfile.Read(path)
	}
	text, err := benchmarks.Suite(name)
	if err != nil {
		return nil, mistake.New("%w", err)
	}
	if text == nil {
		return nil, mistake.New("%s is a rule pack, not a suite: list it under `rules` in a suite with your traces", path)
	}
	return text, nil
}

func (s *Suite) relativeTo(suitePath string) {
	beside := func(path *string) {
		switch {
		case *path == "" || filepath.IsAbs(*path) || strings.HasPrefix(*path, inputs.BuiltinPrefix):
		case strings.HasPrefix(suitePath, inputs.BuiltinPrefix):
			*path = suitePath
		default:
			*path = filepath.Join(filepath.Dir(suitePath), *path)
		}
	}
	for i := range s.Traces {
		beside(&s.Traces[i].Path)
		beside(&s.Traces[i].Tools)
		for file := range s.Traces[i].Instructions {
			beside(&s.Traces[i].Instructions[file])
		}
		if inputs.NamesFile(s.Traces[i].System) {
			beside(&s.Traces[i].System)
		}
	}
	for _, paths := range [][]string{s.Tasks, s.Sandbox.ReadOnly, s.Rules, s.Labels} {
		for i := range paths {
			beside(&paths[i])
		}
	}
}

// suiteFile lets a mistake name its line.
type suiteFile struct {
	*yamlfile.Document
	path   string
	loaded Suite
}

// value returns the field that a key of the file fills.
func (s *Suite) value(key any) any {
	for field, value := range reflect.ValueOf(*s).Fields() {
		if field.Tag.Get("yaml") == key {
			return value.Interface()
		}
	}
	return nil
}

func at(path ...any) []any { return path }

// mistake blames the file only for a value that came from it, and not from a flag or a Go program.
func (s *Suite) mistake(path []any, format string, args ...any) error {
	if s.origin == nil {
		return mistake.New(format, args...)
	}
	switch loaded := s.origin.loaded.value(path[0]); {
	case !reflect.DeepEqual(loaded, s.value(path[0])):
		return mistake.New(format, args...)
	case reflect.TypeOf(loaded).Kind() == reflect.Slice && reflect.ValueOf(loaded).IsNil():
		return mistake.At(s.origin.path, 0, format, args...)
	}
	return s.origin.Mistake(path, format, args...)
}
