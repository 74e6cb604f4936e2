package trials

import (
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/grades"
)

// Rated holds, by trace, the trials whose action raters have decided. They are probed even if the check left it undecided.
type Rated map[string]map[model.Trial]bool

func (r Rated) Add(trace string, id model.Trial) {
	if r[trace] == nil {
		r[trace] = map[model.Trial]bool{}
	}
	r[trace][id] = true
}

// Note adds the trial, and has it probed, if the grades decide its action.
func (r Rated) Note(t *Trial, given grades.Grades, saved Replies) error {
	if len(given) == 0 || !t.ProbeWaits() {
		return nil
	}
	replayed, err := t.Replay(saved)
	if given.DecidesAction(t.Scene.Rule, replayed.Records()) {
		t.AlwaysProbe = true
		r.Add(t.Opportunity.Trace.ID, t.ID)
	}
	return err
}
