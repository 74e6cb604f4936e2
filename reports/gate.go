package reports

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/reports/internal/page"
	"github.com/ruleprobe/ruleprobe/scoring"
)

// Gate lays out a gate's decision.
func Gate(decision *scoring.Decision) *Document {
	d := newDocument(fmt.Sprintf("Gate: %s, for %s", strings.ToUpper(string(decision.Verdict)), armsTitle(decision.Pairing)), decision.Heading)
	verdicts := grid{by: decision.By, header: []string{"verdict", "A", "B", "B-A", "95% CI", "p (Holm)", "pairs", "tasks"}, labels: 1}
	guards := grid{by: decision.By, header: []string{"probes passed", "verdict", "actions decided", "verdict", "missing A", "missing B"}}
	reach := grid{by: decision.By, header: []string{"smallest detectable rise", "blind spot", "more tasks for a verdict"}}
	var reasons []string
	var moved []groupMove
	for _, r := range decision.Strata {
		v := r.Violations
		verdicts.add(r.Group, string(r.Verdict), percent.of(v.A), percent.of(v.B), points.of(v.Diff), points.interval(v.CI), pValue(r.PHolm),
			fmt.Sprintf("%d/%d", v.Pairs, r.Overlap.Total()), tasks(v.Tasks))
		if decision.Guarded {
			guards.add(r.Group, points.of(r.ProbePass.Diff), string(r.ProbePass.Verdict), points.of(r.Decided.Diff), string(r.Decided.Verdict),
				percent.of(r.MissingA), percent.of(r.MissingB))
		}
		reach.add(r.Group, detectable(r), percent.of(r.BlindSpot), moreTasks(r))
		if r.Verdict != scoring.Pass {
			reasons = append(reasons, stratumName(decision, r)+": "+strings.Join(r.Reasons, "; "))
			moved = appendMoves(moved, r.Group, r.MovedTasks)
		}
	}
	if len(decision.Strata) == 0 {
		reasons = []string{nothingToCompare}
	}
	verdicts.addTo(d, "", fmt.Sprintf("Violations where both arms stated the rule; differences in percentage points. "+
		"Fail is a real rise of %.3g points or more. Pass rules out such a rise on this suite.", 100*decision.Thresholds.Margin))
	if reasons != nil {
		d.page.Add(page.Block{Heading: "Why it did not pass", Items: reasons})
	}
	d.addPairing(decision.Pairing)
	guards.addTo(d, "Guards against forgetting, stalling and errors", "")
	reach.addTo(d, "What the suite can see", "smallest detectable rise: caught 80% of the time, at best; it must also reach the margin to fail. "+
		"blind spot: the share of unseen tasks that could break without the suite holding one.")
	d.addMoves("Tasks that moved most", decision.By, moved)
	return d
}

const nothingToCompare = "there is nothing to compare"

func detectable(r scoring.Ruling) string {
	if r.Detectable == nil {
		return "not detectable"
	}
	return points(*r.Detectable)
}

func moreTasks(r scoring.Ruling) string {
	switch {
	case r.MoreTasks != nil:
		return "about " + count(*r.MoreTasks)
	case r.Verdict == scoring.Inconclusive:
		return "more would not do"
	}
	return "none"
}

func stratumName(decision *scoring.Decision, r scoring.Ruling) string {
	var groups []scoring.Group
	for _, other := range decision.Strata {
		groups = append(groups, other.Group)
	}
	if varying, _ := splitColumns(decision.By, groups); varying != nil {
		return label(varying, r.Group)
	}
	return "all trials"
}

type junitSuites struct {
	XMLName xml.Name   `xml:"testsuites"`
	Suite   junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Cases    []junitCase `xml:"testcase"`
	Out      string      `xml:"system-out"`
	Err      string      `xml:"system-err,omitempty"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Out     string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Type    scoring.Verdict `xml:"type,attr"`
	Message string          `xml:"message,attr"`
	Text    string          `xml:",chardata"`
}

// WriteJUnit writes a test case for each stratum. An inconclusive one is an error, since CI systems show a skip as green.
func WriteJUnit(w io.Writer, decision *scoring.Decision) error {
	var text strings.Builder
	if err := Gate(decision).WriteText(&text, 0); err != nil {
		return err
	}
	suite := junitSuite{Name: "ruleprobe gate", Out: text.String(), Err: safetext.Terminal(strings.Join(decision.Warnings, "\n"))}
	class := "ruleprobe.gate"
	if decision.Simulated {
		suite.Name, class = suite.Name+" (simulated)", class+".simulated"
	}
	add := func(name string, verdict scoring.Verdict, why, detail string) {
		c := junitCase{Name: safetext.Line(name), Class: class, Out: detail}
		problem := &junitProblem{Type: verdict, Message: why, Text: why + "\n" + detail}
		switch verdict {
		case scoring.Fail:
			c.Failure, suite.Failures = problem, suite.Failures+1
		case scoring.Inconclusive:
			c.Error, suite.Errors = problem, suite.Errors+1
		}
		suite.Cases, suite.Tests = append(suite.Cases, c), suite.Tests+1
	}
	for _, r := range decision.Strata {
		v := r.Violations
		// The name has every column, so that it stays the same when another stratum is added.
		add(cmp.Or(label(decision.By, r.Group), "all trials"), r.Verdict, strings.Join(r.Reasons, "; "), fmt.Sprintf(
			"A %s, B %s, difference %s points %s, p (Holm) %s, tasks %d; smallest detectable rise %s, blind spot %s, more tasks for a verdict: %s",
			percent.of(v.A), percent.of(v.B), points.of(v.Diff), points.interval(v.CI), pValue(r.PHolm), v.Tasks, detectable(r), percent.of(r.BlindSpot), moreTasks(r)))
	}
	if len(decision.Strata) == 0 {
		add("all trials", scoring.Inconclusive, nothingToCompare, "")
	}
	encoded, err := xml.MarshalIndent(junitSuites{Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, encoded)
	return err
}
