package raterpage

import (
	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

// seenFile holds, for each trace, the last step whose action the rater has been shown. Nothing lowers it:
// neither an undo, nor a restart, nor deleting a label.
type seenFile struct {
	path    string
	through map[string]int
}

func readSeen(path string) (*seenFile, error) {
	s := &seenFile{path: path, through: map[string]int{}}
	if err := readJSON(path, &s.through); err != nil || s.through == nil {
		return nil, mistake.At(path, 0, "this record of what the rater has seen is damaged; restore it, or delete it to go by their labels alone")
	}
	return s, nil
}

// raise must succeed before the step's action is sent.
func (s *seenFile) raise(trace string, step int) error {
	before := s.through[trace]
	if step <= before {
		return nil
	}
	s.through[trace] = step
	err := writeJSON(s.path, s.through)
	if err != nil {
		s.through[trace] = before
	}
	return err
}

// infer takes note of what a row shows that its rater has seen.
func (s *seenFile) infer(row labelfile.Row) {
	step := row.Step
	if row.Blind && row.Violated == "" {
		step--
	}
	s.through[row.Trace] = max(s.through[row.Trace], step)
}

func (s *seenFile) blindAt(trace string, step int) bool { return s.through[trace] < step }
