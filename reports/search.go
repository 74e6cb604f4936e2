package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/reports/internal/site"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/search"
)

// Search lays out what a search found, and its rounds.
func Search(r *search.Result) *Document {
	d := newDocument(searchTitle(r), r.Preamble)
	d.page.Add(page.Block{Items: searchFindings(r)})
	if len(r.Adopt) > 0 {
		d.page.Add(page.Block{Heading: "To adopt it", Items: r.Adopt})
	}
	rounds := &page.Table{Header: []string{"round", "tasks", "candidates", "kept"}, Prose: 1}
	for _, round := range r.Rounds {
		const mostNamed = 4
		var kept []string
		for _, s := range round.Standings {
			if s.Kept {
				kept = append(kept, s.Name+" "+points.of(s.Diff))
			}
		}
		if len(kept) > mostNamed {
			kept = append(kept[:mostNamed], fmt.Sprintf("and %d more", len(kept)-mostNamed))
		}
		rounds.Rows = append(rounds.Rows, []string{count(round.Number), count(round.Tasks), count(len(round.Standings)), cmp.Or(strings.Join(kept, ", "), "none")})
	}
	if len(r.Rounds) > 0 {
		d.page.Add(page.Block{Heading: "Rounds", Table: rounds, Items: setAside(r), Note: roundsNote(r)})
	}
	return d
}

func searchTitle(r *search.Result) string {
	subject := map[search.Goal]string{search.Worst: "the worst condition", search.Remedy: "a remedy"}[r.For]
	if r.Confirmed != nil && r.Confirmed.Holds {
		return fmt.Sprintf("Search for %s: %s is confirmed", subject, r.Winner())
	}
	return fmt.Sprintf("Search for %s: nothing was confirmed", subject)
}

func searchShare(r *search.Result) string {
	if r.For == search.Remedy {
		return "decided actions that broke the rule"
	}
	return "trials in which the rule was both stated and broken"
}

func roundsNote(r *search.Result) string {
	return "The change from none, in points, in the share of " + searchShare(r) + ". The search flatters its winner, so quote only the figure from the held-back tasks."
}

func searchFindings(r *search.Result) []string {
	c := r.Confirmed
	if c == nil {
		if last := len(r.Rounds) - 1; last >= 0 && !r.Rounds[last].Standings[0].Kept {
			return []string{"Every candidate was set aside."}
		}
		return []string{"The search stopped before its confirmation."}
	}
	moved := func(s style, by style, d estimate.Difference) string {
		return fmt.Sprintf("from %s to %s (%s, 95%% CI %s)", s.of(d.A), s.of(d.B), by.of(d.Diff), cmp.Or(between(by, d.CI), "none"))
	}
	var findings []string
	if !c.Holds {
		findings = []string{fmt.Sprintf("The best candidate was %s, but %s.", r.Winner(), c.Reason)}
	}
	if c.Diff == nil {
		return findings
	}
	findings = append(findings, fmt.Sprintf("On %s that the search never saw, %s took the share of %s %s.",
		plural.Count(c.Tasks, "task"), r.Winner(), searchShare(r), moved(percent, points, c.Difference)))
	add := func(subject string, s, by style, d estimate.Difference) {
		if d.Diff != nil {
			findings = append(findings, subject+": "+moved(s, by, d)+".")
		}
	}
	add("Violations where both arms stated the rule", percent, points, c.Rate)
	add("Probes passed", percent, points, c.ProbePassRate)
	add("Actions decided", percent, points, c.ShareDecided)
	add("Task success", percent, points, c.Measures["task_success"])
	if tokens, played := c.Measures["episode_tokens"]; played && r.For == search.Remedy {
		add("Its price, in tokens an episode", amount, change, tokens)
	} else if r.For == search.Remedy {
		add("Its price, in tokens read for a trial's action and probe", amount, change, c.Measures["input_tokens"])
		add("And in tokens written", amount, change, c.Measures["output_tokens"])
	}
	return findings
}

func setAside(r *search.Result) (items []string) {
	for _, round := range r.Rounds {
		for _, s := range round.Standings {
			if s.SetAside != "" {
				items = append(items, fmt.Sprintf("%s was set aside: %s.", s.Name, s.SetAside))
			}
		}
	}
	return items
}

// searchRounds has a panel for each round. Only the confirmation's trials are in the run, so a mark leads to no list of its own.
func (l *layout) searchRounds() *site.Figure {
	r := l.report.last().Search
	if r == nil {
		return nil
	}
	f := &site.Figure{ID: "search", Kind: site.Intervals, Short: "Search", Title: "The rounds of the search", Signed: true, Axis: "Change from none, in points", Note: roundsNote(r), Items: slices.Concat(searchFindings(r)[1:], r.Adopt, setAside(r)),
		Lead: "Each round tried the candidates that were left on the same tasks, and kept the better half. Every other figure here is from the tasks that were held back."}
	if r.Confirmed == nil {
		f.Lead = "Each round kept the better half. Nothing was tested on held-back tasks, so the other figures here are the last round's, and are not to be quoted."
	}
	for _, round := range r.Rounds {
		for _, s := range round.Standings {
			m := markOf(points, s.Diff, s.CI, s.Status)
			m.Panel, m.Label, m.Link = fmt.Sprintf("Round %d, on %s", round.Number, plural.Count(round.Tasks, "task")), s.Name, "#trials"
			if m.Remark = s.SetAside; s.Kept {
				m.Remark = "kept"
			}
			f.Add(m, slices.Concat([]site.Cell{whole("round", round.Number), words(r.For.Factor(), s.Name)}, changeColumns("none", "with it", s.Difference), []site.Cell{words("result", m.Remark)})...)
		}
	}
	return f
}

func searchVerdict(r *search.Result) *site.Verdict {
	if r == nil {
		return nil
	}
	findings := slices.Concat(searchFindings(r), r.Adopt)
	if len(r.Rounds) > 0 {
		// Their figure has the rest.
		findings = findings[:1]
	}
	return &site.Verdict{Title: searchTitle(r), Figure: "search", Text: strings.Join(findings, " ")}
}
