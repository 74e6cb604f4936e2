package record

import (
	"slices"

	"github.com/ruleprobe/ruleprobe/traces"
)

// Summary says what came through a proxy.
type Summary struct {
	// Path is the file, or "" if nothing was saved.
	Path          string
	Traces, Steps int
	// Models are those of the steps.
	Models []string
	// These count the calls that are no steps: side requests, errors, calls in no known format, and those lost to a fault.
	Side, Failed, Unread, Unsaved int
}

func (s *Summary) read(path string) error {
	var batch traces.Batch
	s.Path = path
	for t, err := range traces.Read(path, traces.Options{Batch: &batch}) {
		if err != nil {
			return err
		}
		s.Traces, s.Steps = s.Traces+1, s.Steps+t.Steps()
		for step := 1; step <= t.Steps(); step++ {
			if model := t.ModelAt(step); !slices.Contains(s.Models, model) {
				s.Models = append(s.Models, model)
			}
		}
	}
	s.Side, s.Unread = batch.SideCalls, batch.LostCalls
	return nil
}
