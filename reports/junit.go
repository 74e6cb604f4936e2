package reports

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/scoring"
)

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

// WriteJUnit writes a test case for each stratum, with its rules. An inconclusive one is an error, since CI systems show a skip as green.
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
	add := func(name string, verdict scoring.Verdict, why, detail string, explanation ...string) {
		c := junitCase{Name: safetext.Line(name), Class: class, Out: detail}
		problem := &junitProblem{Type: verdict, Message: why, Text: safetext.Terminal(strings.Join(append([]string{why, detail}, explanation...), "\n"))}
		switch verdict {
		case scoring.Fail:
			c.Failure, suite.Failures = problem, suite.Failures+1
		case scoring.Inconclusive:
			c.Error, suite.Errors = problem, suite.Errors+1
		}
		suite.Cases, suite.Tests = append(suite.Cases, c), suite.Tests+1
	}
	for _, r := range decision.Strata {
		v, reach := r.Violations, "smallest detectable rise "+detectable(r)
		if r.Verdict == scoring.Pass {
			reach = "rise ruled out " + points.of(ruledOut(r))
		}
		r = r.Overall()
		// The name has every column, so that it stays the same when another stratum is added.
		name := allTrials(decision)
		if len(decision.By) > 0 {
			name = page.Label(decision.By, r.Group) + scope(decision.Preamble)
		}
		add(name, r.Verdict, strings.Join(r.Reasons, "; "), fmt.Sprintf(
			"A %s, B %s, difference %s points %s, p (Holm) %s, tasks %d; %s, blind spot %s, more tasks for a verdict: %s",
			percent.of(v.A), percent.of(v.B), points.of(v.Diff), points.interval(v.CI), pValue(r.PHolm), v.Tasks, reach, percent.of(r.BlindSpot), moreTasks(r)),
			explanation(decision, r)...)
	}
	if len(decision.Strata) == 0 {
		add(allTrials(decision), scoring.Inconclusive, nothingToCompare, "")
	}
	encoded, err := xml.MarshalIndent(junitSuites{Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, encoded)
	return err
}
