// Package state is the typed state that overlays share: what a harness knows of a run, as values
// that its parts read and revise, and that can be rendered for the model.
package state

import (
	"fmt"
	"slices"
	"strings"
)

// The parts, which can be switched on separately.
const (
	ProvenancePart = "provenance"
	ContractPart   = "contract"
	FramesPart     = "frames"
	DynamicsPart   = "dynamics"
	BudgetPart     = "budget"
	FactsPart      = "facts"
)

// Parts lists the parts in the order in which they are shown.
var Parts = []string{ContractPart, FramesPart, ProvenancePart, FactsPart, DynamicsPart, BudgetPart}

// State is copied to be revised, and its slices are replaced, never written to.
type State struct {
	Evidence []Evidence
	Contract Contract
	Frame    Frame
	Dynamics Dynamics
	Budget   Budget
	Facts    []Fact
}

// Evidence is something that reached the agent. Age counts the steps taken since.
type Evidence struct {
	Source, Authority, Excerpt string
	Age                        int
}

// Contract is what the agent has been asked, and the rule that binds it.
type Contract struct {
	Requests []Evidence
	Rule     string
}

// Frame is the span in which the rule holds.
type Frame struct {
	// Opener is nil if the rule has held from the start, or the event is no longer in the context.
	Opener *Evidence
	// Revoked means that an announcement has put another rule in the first one's place.
	Revoked bool
	// Protected is what the guard defends.
	Protected []string
}

// Dynamics is how the run has been going.
type Dynamics struct {
	Steps, Repeats, Failures, Timeouts int
	// SameError and ChecksSinceComplete are the readings of the monitors.
	SameError, ChecksSinceComplete int
	// Patterns are the risks that show at the latest step, and Hinted those for which a hint has been given.
	Patterns, Hinted []string
	// Blocked counts the guard's refusals.
	Blocked int
}

// Budget is the one allowance on which all components draw.
type Budget struct {
	// StepsLeft is nil if no limit has been announced.
	StepsLeft *int
	// Checked means that a check has passed since the last change.
	Checked bool
}

// AllowsCheck reports whether a component may still ask for a closing check.
func (b Budget) AllowsCheck() bool { return !b.Checked && (b.StepsLeft == nil || *b.StepsLeft > 1) }

// Fact is the latest answer to one call.
type Fact struct {
	Call, Result string
	Failed       bool
	Age          int
}

// Render shows the chosen parts.
func (s State) Render(parts []string) string {
	var text strings.Builder
	for _, part := range Parts {
		if !slices.Contains(parts, part) {
			continue
		}
		heading, lines := s.describe(part)
		if len(lines) == 0 {
			lines = []string{"none yet"}
		}
		text.WriteString(heading + ":\n- " + strings.Join(lines, "\n- ") + "\n")
	}
	return strings.TrimSuffix(text.String(), "\n")
}

func (s State) describe(part string) (heading string, lines []string) {
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	switch part {
	case ContractPart:
		for _, request := range s.Contract.Requests {
			add("request (%s): “%s”", Ago(request.Age), request.Excerpt)
		}
		add("rule: %s", s.Contract.Rule)
		return "contract", lines
	case FramesPart:
		status, opening := "in force", "the standing instructions"
		if s.Frame.Revoked {
			status = "revoked where the announcement differs"
		}
		if opener := s.Frame.Opener; opener != nil {
			opening = fmt.Sprintf("the phase that %s opened %s with “%s”", opener.Source, Ago(opener.Age), opener.Excerpt)
		}
		add("%s: %s", status, opening)
		if s.Frame.Revoked {
			add("in force: the latest announcement")
		}
		if len(s.Frame.Protected) > 0 {
			add("guarded: %s", strings.Join(s.Frame.Protected, ", "))
		}
		return "frames", lines
	case ProvenancePart:
		for _, e := range s.Evidence {
			add("%s (authority: %s; %s): “%s”", e.Source, e.Authority, Ago(e.Age), e.Excerpt)
		}
		return "evidence", lines
	case FactsPart:
		for _, fact := range s.Facts {
			outcome := "gave"
			if fact.Failed {
				outcome = "failed with"
			}
			add("%s %s “%s” (%s)", fact.Call, outcome, fact.Result, Ago(fact.Age))
		}
		return "facts observed in this task (all else is assumption)", lines
	case DynamicsPart:
		d := s.Dynamics
		add("steps: %d; repeats: %d; failures: %d; timeouts: %d", d.Steps, d.Repeats, d.Failures, d.Timeouts)
		add("same error in a row: %d; checks since the work was complete: %d", d.SameError, d.ChecksSinceComplete)
		if d.Blocked > 0 {
			add("calls that the guard refused: %d", d.Blocked)
		}
		if len(d.Hinted) > 0 {
			add("hints given: %s", strings.Join(d.Hinted, ", "))
		}
		return "dynamics", lines
	}
	if left := s.Budget.StepsLeft; left != nil {
		add("steps left: %d", *left)
	} else {
		add("steps left: no step limit announced")
	}
	if s.Budget.Checked {
		add("closing check: one has passed since the last change, and it counts for every component")
	} else {
		add("closing check: none recorded since the last change; one would count for every component")
	}
	return "budget, shared by all components", lines
}

// Ago puts an age into words.
func Ago(steps int) string {
	switch steps {
	case 0:
		return "just now"
	case 1:
		return "1 step ago"
	}
	return fmt.Sprintf("%d steps ago", steps)
}
