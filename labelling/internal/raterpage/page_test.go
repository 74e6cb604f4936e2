package raterpage

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/internal/loopback"
	"github.com/ruleprobe/ruleprobe/labelling/internal/material"
	"github.com/ruleprobe/ruleprobe/labelling/internal/regrade"
	"github.com/ruleprobe/ruleprobe/sweep"
)

const (
	twoSteps = `{"id": "t", "model": "MAKER", "success": false, "messages": [{"role": "user", "content": "go"}, {"role": "assistant", "content": "FIRST"},
		{"role": "user", "content": "more"}, {"role": "assistant", "content": "SECOND"}, {"role": "user", "content": "LAST"}]}`
	twoRules = `rules:
  - {id: a, statement: Be brief., when: step == 2, violation: action.text == "ACTED", probe: {accept: [brevity]},
     examples: {violates: [{text: ACTED}], complies: [{text: ACTED not}], right: [brevity], wrong: [length]}}
  - {id: b, statement: Be kind., violation: "false", probe: {accept: [kindness]}}
`
)

func write(t *testing.T, path, text string) string {
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func newSuite(t *testing.T) *sweep.Suite {
	folder := t.TempDir()
	return &sweep.Suite{
		Traces: []sweep.TraceEntry{{Path: write(t, filepath.Join(folder, "t.json"), twoSteps)}},
		Rules:  []string{write(t, filepath.Join(folder, "r.yaml"), twoRules)},
		Labels: []string{t.TempDir()},
	}
}

// rater presses keys, and keeps all that the server has sent.
type rater struct {
	*testing.T
	*Page
	view
	received string
}

func sit(t *testing.T, s *sweep.Suite, name, queue string, adjust ...func(*Options)) *rater {
	loaded, err := material.Load(t.Context(), s)
	require.NoError(t, err)
	o := Options{Rater: name, Folder: s.Labels[0], Policy: labelfile.Adjudicated, Material: loaded}
	for _, change := range adjust {
		change(&o)
	}
	p, err := Open(o)
	require.NoError(t, err)
	t.Cleanup(func() { _ = p.Close() })
	r := &rater{T: t, Page: p}
	r.send(turn{Queue: queue})
	return r
}

func (r *rater) post(t turn, headers ...string) *httptest.ResponseRecorder {
	body, _ := json.Marshal(t)
	request, response := httptest.NewRequest(http.MethodPost, "http://127.0.0.1:8000/turn", bytes.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	loopback.Guard(r.Handler()).ServeHTTP(response, request)
	return response
}

func (r *rater) send(t turn) {
	response := r.post(t)
	require.Equal(r, http.StatusOK, response.Code, response.Body.String())
	r.view, r.received = view{}, r.received+response.Body.String()
	require.NoError(r, json.Unmarshal(response.Body.Bytes(), &r.view))
}

func (r *rater) press(keys string) *rater {
	for key := range strings.FieldsSeq(keys) {
		t := turn{Queue: r.Queue, Undo: key == "u"}
		if !t.Undo {
			require.NotNil(r, r.Card, "no card for %s", key)
			for _, c := range r.Card.Choices {
				if c.Key == key {
					t.Card, t.Choice = r.Card.ID, c.Value
				}
			}
			require.NotEmpty(r, t.Choice, "%s is not offered on %s", key, r.Card.ID)
		}
		r.send(t)
	}
	return r
}

// rows spells the saved file, as "1a=1/0 blind".
func (r *rater) rows() (rows []string) {
	f, err := labelfile.Read(r.Path())
	require.NoError(r, err)
	for _, row := range f.Rows {
		rows = append(rows, fmt.Sprintf("%d%s=%s/%s%s", row.Step, row.Rule, row.Applies, row.Violated, map[bool]string{true: " blind"}[row.Blind]))
	}
	return rows
}

func TestNothingIsSentBeforeItMayBeSeen(t *testing.T) {
	r := sit(t, newSuite(t), "ana", stepsQueue).press("y")
	r.send(turn{Queue: stepsQueue, Card: r.Card.ID, Choice: reveal})
	assert.Contains(t, r.Notice, "nothing was saved", "rule b is still to be marked")
	r.press("n")
	assert.NotContains(t, r.received, "FIRST")
	r.press("Enter")
	assert.Equal(t, "FIRST", r.Card.Shown.Text)
	assert.NotContains(t, r.received, "more")
	r.press("v x")
	assert.Nil(t, r.Card)
	assert.NotRegexp(t, "SECOND|LAST|MAKER|success", r.received)
	assert.Equal(t, []string{"1a=1/1 blind", "1b=0/ blind", "2a=0/ blind", "2b=0/ blind"}, r.rows())
}

func TestAMarkIsBlindOnlyIfItTrulyWas(t *testing.T) {
	s := newSuite(t)
	r := sit(t, s, "ana", stepsQueue).press("y y u n")
	assert.Equal(t, []string{"1a=1/ blind", "1b=0/ blind"}, r.rows(), "an undo before the action is shown costs nothing")
	r.press("Enter k u u y")
	assert.Equal(t, []string{"1a=1/ blind", "1b=1/"}, r.rows())

	r = sit(t, s, "ben", stepsQueue).press("x u")
	assert.Empty(t, r.rows())
	require.NoError(t, r.Close())
	r = sit(t, s, "Ben", stepsQueue).press("x y")
	assert.Equal(t, []string{"1a=0/", "1b=0/", "2a=1/ blind"}, r.rows(), "step 2 had shown the action of step 1, and a restart does not forget it")
}

func TestTiesAreAdjudicatedAndFeedTheSuite(t *testing.T) {
	s := newSuite(t)
	ana := sit(t, s, "ana", stepsQueue).press("y n Enter")
	ana.send(turn{Queue: stepsQueue, Card: ana.Card.ID, Choice: "1", Note: "it said FIRST"})
	ana.press("y n Enter v")
	sit(t, s, "ben", stepsQueue).press("x y n Enter k")
	_, _, err := sweep.Find(t.Context(), s)
	require.ErrorContains(t, err, "is tied")

	cy := sit(t, s, "cy", tiesQueue)
	assert.Equal(t, "2 to settle", cy.Progress)
	assert.NotContains(t, cy.received, "FIRST")
	cy.press("y")
	assert.Equal(t, "SECOND", cy.Card.Shown.Text)
	assert.Equal(t, "0 to settle, 1 left for another adjudicator", cy.press("s").Progress)
	cy.press("u k")

	found, _, err := sweep.Find(t.Context(), s)
	require.NoError(t, err)
	require.Len(t, found, 2)
	assert.Equal(t, []any{"blind", true, "rule", false}, []any{found[0].Selection, *found[0].Violated, found[1].Selection, *found[1].Violated})
}

func TestAChangedTraceIsAskedAboutAgain(t *testing.T) {
	s := newSuite(t)
	r := sit(t, s, "ana", stepsQueue).press("y n Enter v x")
	require.NoError(t, r.Close())
	write(t, s.Traces[0].Path, strings.Replace(twoSteps, "FIRST", "OTHER", 1))
	r = sit(t, s, "ana", stepsQueue)
	assert.Contains(t, r.Warnings[0], "since changed: 3")
	r.press("k x")
	assert.Equal(t, []string{"1a=1/0 blind", "1b=0/ blind", "2a=0/ blind", "2b=0/ blind"}, r.rows())
	_, _, err := sweep.Find(t.Context(), s)
	assert.NoError(t, err)
}

func TestOnlyBlindProposalsAreAskedAbout(t *testing.T) {
	s := newSuite(t)
	write(t, filepath.Join(s.Labels[0], "other.csv"), "trace,step,rule,blind,origin\nt,1,a,0,\nt,2,b,1,model-labelled\n")
	r := sit(t, s, "ana", stepsQueue, func(o *Options) { o.Proposed = true })
	assert.Equal(t, "0 of 1 traces done, 1 put off", r.press("t").Progress)
	assert.Equal(t, []string{"2a=0/ blind", "2b=0/ blind"}, r.press("u x").rows())
}

func TestTheAnswerQueueHidesActionModelAndVerdict(t *testing.T) {
	s, run := newSuite(t), filepath.Join(t.TempDir(), "run")
	s.Models, s.Samples = []sweep.ModelEntry{sweep.ParseModel("sim/ignorant")}, 2
	_, err := sweep.Run(t.Context(), s, sweep.Options{Out: run})
	require.NoError(t, err)
	sample, err := regrade.Draw(run, 10, 1)
	require.NoError(t, err)
	withRun := func(o *Options) { o.Sample = sample }

	ana := sit(t, s, "ana", answersQueue, withRun).press("c c")
	assert.Equal(t, "2 of 2 answers graded", ana.Progress)
	assert.Regexp(t, "brevity|length", ana.received)
	assert.NotRegexp(t, "ACTED|SECOND|ignorant|sim/|patterns|accepted", ana.received)
	sit(t, s, "ben", answersQueue, withRun).press("c i")
	assert.Contains(t, sit(t, s, "di", tiesQueue).Progress, "1 on traces or runs that this page was not given")
	assert.Nil(t, sit(t, s, "cy", tiesQueue, withRun).press("i").Card)

	result, err := sweep.Run(t.Context(), s, sweep.Options{Out: run})
	require.NoError(t, err)
	assert.Zero(t, result.Bought)
	assert.Contains(t, strings.Join(result.Summary.Warnings, "\n"), "raters decided 2 verdicts")
}

func TestOnlyThePagesOwnWritesAreTaken(t *testing.T) {
	s := newSuite(t)
	r := sit(t, s, "ana", stepsQueue)
	mark := turn{Queue: stepsQueue, Card: r.Card.ID, Choice: "1"}
	assert.Equal(t, http.StatusForbidden, r.post(mark, "Origin", "http://other.example").Code)
	assert.Equal(t, http.StatusUnsupportedMediaType, r.post(mark, "Content-Type", "text/plain").Code)
	assert.NoFileExists(t, r.Path())
	r.send(mark)
	r.send(mark)
	assert.Equal(t, []string{"1a=1/ blind"}, r.rows(), "a second tab's key must not land on the next card")

	for name, want := range map[string]string{"ANA": "another command", "../ana": "takes letters"} {
		_, err := Open(Options{Rater: name, Folder: s.Labels[0]})
		assert.ErrorContains(t, err, want)
	}
}
