package trace

import (
	"fmt"
	"os"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

// IDs finds traces that share an id, across any number of files. The zero value is ready for use.
type IDs struct{ first map[string]place }

// place tells a trace from the others of its file, which may stand on the same line.
type place struct {
	Source
	ordinal int
}

// Add returns an error that names both places if the trace's id has been added before.
func (s *IDs) Add(t *Trace) error {
	first, repeated := s.first[t.ID]
	switch {
	case !repeated:
		if s.first == nil {
			s.first = map[string]place{}
		}
		s.first[t.ID] = place{t.Source, t.ordinal}
		return nil
	case t.ordinal > 0 && t.ordinal == first.ordinal && sameFile(first.File, t.Source.File):
		return mistake.At(t.Source.File, 0, "the file is named twice, by itself or through a folder or glob, so its traces would count twice; name it once")
	case len(t.Messages) == 0:
		// Runs that crashed before their first message can be alike without being the same, and yield nothing.
		return nil
	}
	where := first.File
	if first.Line > 0 {
		where += fmt.Sprint(":", first.Line)
	}
	return mistake.At(t.Source.File, t.Source.Line, "duplicate trace id %q, first seen at %s", t.ID, where)
}

func sameFile(a, b string) bool {
	if a == b {
		return true
	}
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
