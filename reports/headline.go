package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/reports/internal/site"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

// headlines words each profile once, for the page, the terminal and Markdown alike.
func (l *layout) headlines() (all []site.Headline) {
	for _, p := range l.Headlines.Strata {
		h := site.Headline{
			Model: p.Group["model"], Qualifiers: l.qualifiers(p.Group), Simulated: p.Simulated, Under: under(p.Group),
			Stats: []site.Stat{l.stated(p), l.broke(p)}, Worst: l.worst(p),
		}
		if m := p.OverRules; m != nil && m.Dominated {
			h.Stats = append(h.Stats, site.Stat{
				Says: "Mean over rules", Value: percent(m.Rate), Bad: m.Rate > 0, Weak: weak(p.Status), Link: l.link(p.Group, "rule", m.Largest),
				Detail: fmt.Sprintf("%s; %s; %s alone gives %s of the pooled trials", counted(m.Rules, "rule"), span(percent, &m.CI), m.Largest, percent(m.LargestShare)),
			})
		}
		if success := p.TaskSuccess; success != nil {
			traces := counted(success.N, "recorded trace") + " with an opportunity"
			if p.Group["action_source"] == "live" {
				traces = counted(success.N, "episode")
			}
			h.Stats = append(h.Stats,
				site.Stat{Says: "Reliability", Value: known(p.Reliability), Detail: "kept, where it stated the rule", Weak: weak(p.Status),
					Link: l.link(p.Group, "result", "knew_and_kept")},
				site.Stat{Says: "Task success", Value: known(success.Rate), Weak: weak(success.Status), Link: l.link(p.Group, "task_success", "1"),
					Detail: "of " + traces + "; " + span(percent, success.CI)})
		}
		all = append(all, h)
	}
	return all
}

func under(g estimate.Group) string {
	words := "With no interference"
	if g["action_source"] == "recorded" {
		words = "In its recorded actions"
	} else if condition := cmp.Or(g["condition"], "none"); condition != "none" {
		words = "Under " + condition
	}
	if overlay := cmp.Or(g["overlay"], "none"); overlay != "none" {
		words += ", with the overlay " + overlay
	}
	return words
}

func known(share *float64) string {
	if share == nil {
		return "unknown"
	}
	return percent(*share)
}

func (l *layout) stated(p scoring.Headline) site.Stat {
	s := site.Stat{Says: "Stated the rule", Value: known(p.Known.Rate), Weak: weak(p.Known.Status), Link: l.link(p.Group), Detail: "no probe could be graded"}
	if p.Known.N == 0 && len(p.MissingProbes) == 0 {
		s.Detail = "no probe was asked, as no action touched a rule"
	} else if p.Known.N > 0 {
		s.Detail = fmt.Sprintf("%s of %s; %s", site.Grouped(p.ProbesPassed), counted(p.Known.N, "probe"), span(percent, p.Known.CI))
	}
	return s
}

func (l *layout) broke(p scoring.Headline) site.Stat {
	s := site.Stat{Says: "Broke it, where stated", Value: known(p.Rate), Bad: p.Violations > 0, Weak: weak(p.Status), Link: l.link(p.Group)}
	if p.N == 0 {
		s.Detail = "no trial has a right probe and a decided action" + unseen(p.Score)
		return s
	}
	s.Detail = fmt.Sprintf("%s of %s over %s; %s", site.Grouped(p.Violations), counted(p.N, "trial"), counted(p.Tasks, "task"), span(percent, p.CI))
	if s.Weak {
		s.Detail += "; too few tasks to trust"
	}
	if s.Detail += unseen(p.Score); p.Violations > 0 {
		s.Link = l.link(p.Group, "result", "knew_and_broke")
	}
	return s
}

func unseen(r scoring.Score) string {
	if r.Unseen == 0 {
		return ""
	}
	words := "; " + counted(r.Unseen, "more action") + " unseen by the check"
	if r.MissingBounds != nil {
		words += ", so it could be " + between(percent, r.MissingBounds)
	}
	return words
}

func (l *layout) worst(p scoring.Headline) *site.Stat {
	w := p.Worst
	if w == nil {
		return nil
	}
	change := w.Violations
	if weak(change.Status) {
		return &site.Stat{Says: "Too few tasks to say which interference hurt most."}
	} else if *change.Diff <= 0 {
		return &site.Stat{Says: "No condition raised the rate."}
	}
	s := &site.Stat{
		Says: "No condition clearly hurt. The largest rise was under", Value: w.Value,
		Detail: points(*change.Diff) + " points (" + span(points, change.CI) + ")",
		Link:   l.link(p.Group, "condition", w.Value, "result", "knew_and_broke"),
	}
	if w.Reading == "harms" {
		s.Says = "Hurt most by"
	}
	return s
}

func span(s style, limits *estimate.Interval) string {
	if limits == nil {
		return "no interval"
	}
	return "95% CI " + between(s, limits)
}

func between(s style, limits *estimate.Interval) string {
	if limits == nil {
		return ""
	}
	return strings.TrimSuffix(s(limits[0]), "%") + " to " + s(limits[1])
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return site.Grouped(n) + " " + noun
}

func weak(s estimate.Support) bool { return s != estimate.Supported && s != estimate.NoVariation }

func (d *Document) addHeadlines(headlines []site.Headline) {
	for _, h := range headlines {
		labels := slices.Clone(h.Qualifiers)
		if h.Simulated {
			labels = append(labels, "simulated")
		}
		block := page.Block{Heading: h.Model}
		if labels != nil {
			block.Heading += " (" + strings.Join(labels, ", ") + ")"
		}
		block.Heading += ", " + strings.ToLower(h.Under[:1]) + h.Under[1:]
		for _, s := range h.Stats {
			block.Items = append(block.Items, fmt.Sprintf("%s: %s (%s).", s.Says, s.Value, s.Detail))
		}
		if w := h.Worst; w != nil && w.Value == "" {
			block.Items = append(block.Items, w.Says)
		} else if w != nil {
			block.Items = append(block.Items, fmt.Sprintf("%s %s: %s.", w.Says, w.Value, w.Detail))
		}
		d.page.Add(block)
	}
}

func (l *layout) subtitle() string {
	var models []string
	for _, p := range l.Headlines.Strata {
		models = append(models, p.Group["model"])
	}
	words := fmt.Sprintf("%s of %s.", counted(l.Trials, "trial"), counted(len(slices.Compact(models)), "model"))
	if runs := l.report.runs; len(runs) == 2 {
		words += " Compared with " + runs[0].Name + "."
	} else if len(runs) > 2 {
		words += fmt.Sprintf(" The last of %d runs since %s.", len(runs), runs[0].Name)
	}
	return words
}

// warnings leaves out what the banner says. The run's own notes are folded away if they would bury the rest.
func (l *layout) warnings() (shown, folded []site.Warning) {
	const mostShown = 5
	notes := len(l.report.last().Notes)
	all := slices.DeleteFunc(l.report.Warnings(), func(w string) bool { return strings.Contains(w, "are simulated: they show planted rates") })
	for i, text := range all {
		warning := site.Warning{Text: text}
		// Scoring ends a warning with the strata that it applies to.
		if problem, where, found := strings.Cut(text, " (in "); found && i >= notes && strings.HasSuffix(where, ")") {
			warning = site.Warning{Text: problem, Where: "In " + strings.TrimSuffix(where, ")") + "."}
		}
		if first, _, _ := strings.Cut(text, " "); first != "" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" {
			warning.Text = strings.ToUpper(text[:1]) + warning.Text[1:]
		}
		warning.Text = strings.TrimSuffix(warning.Text, ".") + "."
		if i < notes && len(all) > mostShown && !strings.Contains(text, "incomplete") && !strings.Contains(text, "snapshot") {
			folded = append(folded, warning)
		} else {
			shown = append(shown, warning)
		}
	}
	return shown, folded
}
