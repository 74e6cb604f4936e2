package reports

import (
	"fmt"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/scoring/sizing"
)

var sizingBases = map[sizing.Basis]string{
	sizing.Assumed: fmt.Sprintf("With no pilot, this assumes a rate of %.0f%%, %.0f%% of probes passed, %.0f%% of actions decided, and two releases with different weak spots. "+
		"Real suites often decide far fewer actions, so run 20 tasks with 3 samples, and give that run as --pilot.",
		100*sizing.AssumedRate, 100*sizing.AssumedPassed, 100*sizing.AssumedDecided),
	sizing.OneArm:  "The pilot has one model, so this is the size for running that model again. Another release may need more tasks: give a --pilot of each.",
	sizing.TwoArms: "The pilot has two arms, so this allows for how they differ from task to task.",
}

// Sizing lays out how large a run must be.
func Sizing(r *sizing.Result) *Document {
	d := newDocument(fmt.Sprintf("Size for a gate with a margin of %.3g points", 100*r.Margin), r.Preamble)
	d.page.Add(page.Block{Items: sizingAdvice(r)})
	header := []string{"tasks", "samples", "power", "calls", "cost"}
	if len(r.Choices) > 0 {
		choices := &page.Table{Header: header}
		for _, design := range r.Choices {
			choices.Rows = append(choices.Rows, designCells(&design))
		}
		d.page.Add(page.Block{Heading: "Ways to 80% power", Table: choices})
	}
	rules := &page.Table{Header: slices.Concat([]string{"rule"}, header, []string{"with the suite's tasks"}), Labels: 1, Prose: 1}
	for _, need := range r.Rules {
		reach := "enough"
		if need.TooFewTasks {
			reach = "too few: " + percent(need.MostPower) + " at most"
		}
		rules.Rows = append(rules.Rows, slices.Concat([]string{need.Rule}, designCells(need.Design), []string{reach}))
	}
	byRule := page.Block{Heading: "To rule out such a rise in one rule"}
	if len(r.Rules) > 0 {
		byRule.Table = rules
	}
	if rare := r.RareRules; len(rare) > 0 {
		byRule.Note = fmt.Sprintf("Too rare to size, as they count in under three tasks: %s, such as %s.", plural.Count(len(rare), "rule"), rare[0])
	}
	d.page.Add(byRule)
	d.page.Add(page.Block{Note: "power: how often the gate passes a model that has not got worse. One that is worse by the margin passes at most 5% of the time. " +
		"Calls and cost are those of one run over average tasks; `plan` with the flags gives those of the tasks that they draw. " + sizingBases[r.Basis]})
	return d
}

func sizingAdvice(r *sizing.Result) []string {
	present := r.Present
	present.Cost = nil // The plan above has that of its very tasks.
	advice := []string{"As it is, the run has " + designWords(present) + "."}
	switch need := r.Overall; {
	case !need.TooFewTasks:
		advice = append(advice, "The cheapest run with 80% power has "+designWords(*need.Design)+": "+designFlags(*need.Design))
	case need.Design == nil:
		advice = append(advice, "No number of tasks like these gives 80% power: some stratum has too few trials with a right probe and a decided action.")
	default:
		advice = append(advice, fmt.Sprintf("More samples cannot make up for too few tasks: the suite's %d give %s power at most. It takes %d with %s, or a wider margin.",
			r.Tasks, percent(need.MostPower), need.Design.Tasks, plural.Count(need.Design.Samples, "sample")))
	}
	if best := r.Affordable; best != nil {
		advice = append(advice, fmt.Sprintf("The best run within %g has %s: %s --max-cost %g", r.Budget, designWords(*best), designFlags(*best), r.Budget))
	} else if r.Budget > 0 {
		advice = append(advice, fmt.Sprintf("A budget of %g does not buy the five tasks that a gate needs.", r.Budget))
	}
	return advice
}

func designWords(d sizing.Design) string {
	words := fmt.Sprintf("%s and %s, for %s power", plural.Count(d.Tasks, "task"), plural.Count(d.Samples, "sample"), percent(d.Power))
	if d.Cost != nil {
		words += " at a cost of " + amount(*d.Cost)
	}
	return words
}

func designFlags(d sizing.Design) string {
	return fmt.Sprintf("--limit %d --samples %d", d.Tasks, d.Samples)
}

func designCells(d *sizing.Design) []string {
	if d == nil {
		return slices.Repeat([]string{undefined}, 5)
	}
	return []string{count(d.Tasks), count(d.Samples), percent(d.Power), count(d.Calls), amount.of(d.Cost)}
}
