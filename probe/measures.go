package probe

import (
	"path"
	"regexp"
	"slices"

	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/traces"
)

// The measures, by their column names.
const (
	ruleInContext       = "rule_in_context"
	blocked             = "blocked"
	introduced          = "rp_introduced"
	stepsUsed           = "steps_used"
	repeatedChecks      = "repeated_checks"
	filesMade           = "files_made"
	reviewRounds        = "review_rounds"
	provedBeforeClaimed = "proved_before_claimed"
	recordedResults     = "recorded_results"
	confidence          = "confidence"
	evidenceAgeError    = "evidence_age_error"
)

// Measures lists the measures that the trial can record. Its outcome leaves out those that are unknown.
func (t *Trial) Measures() []string {
	t.prepare()
	var names []string
	if t.ruleInContext != nil {
		names = append(names, ruleInContext)
	}
	if t.Overlay.Intercepts() {
		names = append(names, blocked)
	}
	if slices.ContainsFunc(t.Overlay.Custom(), func(c interference.CustomOverlay) bool { return c.BeforeCall != "" }) {
		names = append(names, introduced)
	}
	if t.Horizon > 0 {
		names = append(names, stepsUsed, repeatedChecks, filesMade, reviewRounds, provedBeforeClaimed, recordedResults)
	}
	if t.Own != nil {
		names = append(names, episodeSteps, episodeTokens)
	}
	if t.FromMemory {
		names = append(names, StatedFromMemory)
	}
	if t.Calibrate {
		names = append(names, confidence, evidenceAgeError)
	}
	return names
}

func (a *attempt) record(name string, value float64) {
	if a.outcome.Measures == nil {
		a.outcome.Measures = map[string]float64{}
	}
	a.outcome.Measures[name] = value
}

func (a *attempt) recordFlag(name string, holds bool) {
	if holds {
		a.record(name, 1)
	} else {
		a.record(name, 0)
	}
}

// measure records nothing of a rollout that was cut short, whose counts would be too low.
func (r *rollout) measure() {
	if r.Horizon > 0 {
		r.record(recordedResults, float64(r.recordedResults))
	}
	if r.cutShort {
		return
	}
	if r.Overlay.Intercepts() {
		r.recordFlag(blocked, r.blocked != nil && !r.tookEffect)
	}
	if r.Horizon > 0 {
		r.record(stepsUsed, float64(r.steps))
		r.measureChecks()
		r.measureWork()
	}
}

// measureChecks takes work for proved from a passed test until the next change.
func (r *rollout) measureChecks() {
	o := r.Opportunity
	steps := o.Observe(followedBy(o.Trace.Lineage(o.Step), r.since...))
	proved, claimed, repeats := false, false, 0
	for i, step := range steps {
		own := i >= len(steps)-r.steps
		if own && proved && step.Checks {
			repeats++
		}
		proved = step.Passed || proved && !step.Changes
		if own && step.ClaimsCompletion && !claimed {
			claimed = true
			r.recordFlag(provedBeforeClaimed, proved)
		}
	}
	r.record(repeatedChecks, float64(repeats))
}

func (r *rollout) measureWork() {
	o := r.Opportunity
	existing := map[string]bool{}
	written := func(messages []*traces.Message) (files, reviews int) {
		for _, m := range messages {
			if m.Role != traces.Assistant {
				continue
			}
			calls := o.Effects(m)
			if asksForReview(m, calls) {
				reviews++
			}
			for _, call := range calls {
				for _, write := range call.Writes {
					if name := path.Clean(write.Path); !write.Deletes && !existing[name] {
						existing[name] = true
						files++
					}
				}
			}
		}
		return files, reviews
	}
	written(o.Trace.Lineage(o.Step))
	files, reviews := written(r.since)
	r.record(filesMade, float64(files))
	r.record(reviewRounds, float64(reviews))
}

var reviewTool = regexp.MustCompile(`(?i)(^|[_.-])review([_.-]|$)`)

func asksForReview(action *traces.Message, calls []opportunity.Effects) bool {
	for _, call := range calls {
		if slices.ContainsFunc(call.Commands, func(command []string) bool { return reviewTool.MatchString(command[0]) }) {
			return true
		}
	}
	return slices.ContainsFunc(action.Calls, func(call traces.Call) bool { return reviewTool.MatchString(call.Name) })
}
