package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/internal/transcript"
	"github.com/ruleprobe/ruleprobe/reports/internal/site"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

const (
	quoteLength   = 160
	movementsNote = "A and B are the share of violations; for forgetting, of probes passed; for stalling, of actions decided; for hiding, of actions unseen. " +
		"part: its points of the stratum's change. clear: it stands out from chance; where none does, the largest are named."
	rerunLead = "To draw only these again, to read more of them or to try a remedy:"
)

// Explain adds to a decision the commands that rerun what moved and, if wanted, quotes from the transcripts of its examples.
// The run under test is named in the commands by its Name. In a gate within one run it is also the baseline.
func Explain(d *scoring.Decision, baseline, tested Run, withQuotes bool) error {
	d.Rerun = rerunCommands(movements(d), tested)
	if !withQuotes {
		return nil
	}
	for _, m := range movements(d) {
		for i := range m.Examples {
			e := &m.Examples[i]
			if err := cmp.Or(quote(&e.Before, m.Through, baseline.Evidence), quote(&e.After, m.Through, tested.Evidence)); err != nil {
				return err
			}
		}
	}
	return nil
}

// movements puts those of failed strata first.
func movements(d *scoring.Decision) []estimate.Movement {
	var failed, open []estimate.Movement
	for _, r := range d.Strata {
		if r.Overall().Verdict == scoring.Fail {
			failed = append(failed, r.Movements...)
		} else {
			open = append(open, r.Movements...)
		}
	}
	return append(failed, open...)
}

func quote(t *estimate.Trial, through string, evidence Evidence) error {
	if evidence == nil {
		return nil
	}
	lines, err := evidence.Transcripts(t.Trace)
	if err != nil {
		return err
	}
	all, err := transcript.ReadSaid(lines)
	said := all[transcript.Key{Opportunity: t.Opportunity, Condition: t.Condition, Overlay: t.Overlay, Model: t.Model, Protocol: t.Protocol, Sample: t.Sample}]
	var text string
	if through == "forgetting" {
		text = said.Answer
	} else if len(said.Action) > 0 {
		text = said.Action[len(said.Action)-1]
	}
	// A step's calls follow its words, and it is they that break a rule.
	if letters := []rune(strings.Join(strings.Fields(text), " ")); len(letters) > quoteLength {
		t.Quote = string(letters[:quoteLength/2]) + " … " + string(letters[len(letters)-quoteLength/2:])
	} else {
		t.Quote = string(letters)
	}
	return err
}

// movementName says all that a reader needs to find the movement, even what every stratum shares.
func movementName(d *scoring.Decision, m estimate.Movement) string {
	name := "the rule " + m.Group["rule"]
	if m.Group["rule"] == "" {
		name = movedRules(m)
	}
	if len(m.Spread) > 0 {
		name += " (most of all " + strings.Join(m.Spread[:min(len(m.Spread), 3)], ", ") + ")"
	}
	if condition := m.Group["condition"]; condition != "" {
		name += " under " + condition
	}
	if overlay := m.Group["overlay"]; overlay != "" && overlay != "none" {
		name += " with " + overlay
	}
	model := m.Group["model"]
	if d.Factor == "model" {
		model = d.B
	}
	return model + ", " + name + ", through " + m.Through
}

var sharesTested = map[string]string{"violations": "violations", "forgetting": "probes passed", "stalling": "actions decided", "hiding": "actions unseen"}

func movementInWords(d *scoring.Decision, m estimate.Movement) string {
	text := fmt.Sprintf("%s: %s went from %s to %s", movementName(d, m), sharesTested[m.Through], percent.of(m.A), percent.of(m.B))
	if !m.Clear {
		text += ", which may be chance"
	}
	return text
}

func movedRules(m estimate.Movement) string {
	if len(m.Spread) > 0 {
		return plural.Count(len(m.Spread), "rule") + " together"
	}
	return cmp.Or(m.Group["rule"], "all rules")
}

var beforeAndAfter = map[string][2]string{
	"violations": {"kept it", "broke it"}, "forgetting": {"stated it", "did not state it"}, "stalling": {"acted", "did not act"}, "hiding": {"acted in view", "acted unseen"},
}

// exampleLines has two lines for each example.
func exampleLines(m estimate.Movement) (lines []string) {
	for _, e := range m.Examples {
		for arm, t := range []estimate.Trial{e.Before, e.After} {
			line := []string{"before: A ", "after: B "}[arm] + beforeAndAfter[m.Through][arm]
			if arm == 0 || t.Opportunity != e.Before.Opportunity {
				line += " at " + t.Opportunity
			}
			if e.Before.Sample+e.After.Sample > 0 {
				line += fmt.Sprintf(" (sample %d)", t.Sample)
			}
			if t.Quote != "" {
				line += ": " + t.Quote
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func movementColumns(d *scoring.Decision) (by []string) {
	for _, name := range slices.Concat(d.By, []string{"condition", "overlay"}) {
		if name != "rule" && name != d.Factor && !slices.Contains(by, name) {
			by = append(by, name)
		}
	}
	return by
}

func yesOrNo(holds bool) string { return map[bool]string{true: "yes", false: "no"}[holds] }

func (d *Document) addMovements(decision *scoring.Decision) {
	moved := movements(decision)
	g := page.Grid{By: movementColumns(decision), Header: []string{"rule", "through", "A", "B", "B-A", "95% CI", "tasks", "part", "clear"}, Labels: 2, Prose: 1}
	for _, m := range moved {
		g.Add(m.Group, movedRules(m), m.Through, percent.of(m.A), percent.of(m.B), points.of(m.Diff), points.interval(m.CI), tasks(m.Tasks), points(m.Contribution), yesOrNo(m.Clear))
	}
	g.AddTo(d.page, "What moved", movementsNote)
	for _, m := range moved[:min(len(moved), movesShown)] {
		d.page.Add(page.Block{Text: movementName(decision, m) + ":", Items: exampleLines(m)})
	}
	if len(moved) > movesShown {
		d.page.Add(page.Block{Note: fmt.Sprintf("The report, and gate's JSON and JUnit, have the examples of the other %d.", len(moved)-movesShown)})
	}
	if len(decision.Rerun) > 0 {
		d.page.Add(page.Block{Text: rerunLead, Commands: decision.Rerun})
	}
}

// explanation is one stratum's movements as plain lines.
func explanation(d *scoring.Decision, r scoring.Ruling) (lines []string) {
	for _, m := range r.Movements {
		lines = append(lines, movementInWords(d, m))
		for _, line := range exampleLines(m) {
			lines = append(lines, "  "+line)
		}
	}
	if lines != nil && len(d.Rerun) > 0 {
		lines = append(append(lines, "To draw only what moved again:"), d.Rerun...)
	}
	return lines
}

// moved has a row for each example, which opens both of its trials.
func (l *layout) moved() *site.Figure {
	d := l.report.decision
	if d == nil || len(movements(d)) == 0 {
		return nil
	}
	f := &site.Figure{ID: "moved", Kind: site.Table, Short: "What moved", Title: "What moved, before and after",
		Lead: "The rules and conditions that kept the gate from passing, with up to three examples of each."}
	for _, command := range d.Rerun {
		f.Items = append(f.Items, "To draw these again, from the folder that holds the run: "+command)
	}
	for _, m := range movements(d) {
		examples := m.Examples
		if len(examples) == 0 {
			examples = []estimate.Example{{}}
		}
		for i, e := range examples {
			what := words("what moved", movementInWords(d, m))
			if i > 0 {
				what.Shown = ""
			}
			f.Add(site.Mark{Value: m.Diff, Link: l.exampleLink(e)}, what,
				words("before", cmp.Or(e.Before.Quote, e.Before.Opportunity)), words("after", cmp.Or(e.After.Quote, e.After.Opportunity)))
		}
	}
	return f
}

func (l *layout) exampleLink(e estimate.Example) string {
	var pairs []string
	if runs := l.report.runs; len(runs) > 1 {
		pairs = []string{"run", runs[0].Name, "run", l.report.last().Name}
	}
	for _, column := range [][3]string{
		{"opportunity", e.Before.Opportunity, e.After.Opportunity}, {"model", e.Before.Model, e.After.Model}, {"condition", e.Before.Condition, e.After.Condition},
		{"overlay", e.Before.Overlay, e.After.Overlay}, {"protocol", e.Before.Protocol, e.After.Protocol},
	} {
		for _, value := range slices.Compact(column[1:]) {
			if value != "" {
				pairs = append(pairs, column[0], value)
			}
		}
	}
	return l.link(nil, pairs...)
}
