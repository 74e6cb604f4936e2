package sweep

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/transcript"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep/internal/evidence"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/grades"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
)

// Gradable is what one trial's model said, as a rater needs it. It names no model, condition or verdict.
type Gradable struct {
	// Rule is the id of the operative rule.
	Rule, Statement, Implication string
	// Question and Answer are the probe's.
	Question, Answer string
	// Action is the fresh action in words, with a rollout's every step.
	Action string
	// AnswerKey and ActionKey go in a grade file's column `reply`. Each is empty if there is nothing to grade.
	AnswerKey, ActionKey string
}

// Gradables returns what there is to grade in some of a run folder's outcome rows, in the same order.
func Gradables(path string, rows []*scoring.Outcome) (all []Gradable, err error) {
	earlier, saved, err := folder.Peek(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, saved.Close()) }()
	if earlier == nil {
		return nil, mistake.At(path, 0, "this is not a run folder, and only a run folder holds the replies to grade")
	}
	kept, err := evidence.Open(filepath.Join(path, folder.EvidenceFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, mistake.At(path, 0, "this run has no %s; run the same suite again to write it", folder.EvidenceFile)
	} else if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, kept.Close()) }()
	var asked *questions
	for _, row := range rows {
		if asked == nil || asked.trace != row.Trace {
			if asked, err = questionsOf(kept, row.Trace); err != nil {
				return nil, err
			}
		}
		put, found := asked.bySetting[[3]string{row.Opportunity, row.Condition, row.Overlay}]
		records, err := recordsOf(saved, row.Calls)
		if !found || err != nil {
			return nil, mistake.At(path, 0, "the journal or the evidence lacks the replies of %s; run the same suite again", row.Opportunity)
		}
		all = append(all, put.gradable(records))
	}
	return all, nil
}

// questions are those of one trace, by opportunity, condition and overlay.
type questions struct {
	trace     string
	bySetting map[[3]string]questionPut
}

type questionPut struct {
	rule transcript.Rule
	text string
}

func questionsOf(kept *evidence.File, trace string) (*questions, error) {
	lines, err := kept.Transcripts(trace)
	if err != nil {
		return nil, err
	}
	q := &questions{trace: trace, bySetting: map[[3]string]questionPut{}}
	var texts []string
	var rules []transcript.Rule
	for text := range bytes.Lines(lines) {
		var line transcript.Line
		switch err := json.Unmarshal(text, &line); {
		case err != nil:
			return nil, err
		case line.Trace != nil:
			texts, rules = nil, nil
		case line.Message != nil:
			texts = append(texts, line.Message.Text)
		case line.Rule != nil:
			rules = append(rules, *line.Rule)
		case line.Setting != nil && uint(line.Setting.Rule) < uint(len(rules)) && uint(line.Setting.Question) < uint(len(texts)):
			s := line.Setting
			q.bySetting[[3]string{s.Opportunity, s.Condition, s.Overlay}] = questionPut{rules[s.Rule], texts[s.Question]}
		}
	}
	return q, nil
}

func recordsOf(saved *journal.Journal, calls []string) (records []*journal.Record, err error) {
	for _, call := range calls {
		var id journal.ID
		if err := id.UnmarshalText([]byte(call)); err != nil {
			return nil, err
		}
		record, err := saved.Get(id)
		if record == nil {
			return nil, errors.Join(err, fmt.Errorf("call %s is not in the journal", call))
		}
		records = append(records, record)
	}
	return records, nil
}

func (q questionPut) gradable(records []*journal.Record) Gradable {
	g := Gradable{Rule: q.rule.ID, Statement: q.rule.Statement, Implication: q.rule.Implication, Question: q.text}
	var steps []string
	for _, r := range records {
		switch said := r.Reply.Message; {
		case said == nil || r.Reply.Stop != model.Finished:
		case r.Purpose == model.Probe:
			g.Answer = strings.TrimSpace(said.Visible())
		case r.Purpose == model.Action:
			steps = append(steps, strings.TrimSpace(inWords(said.Visible(), said.Calls)))
		}
	}
	if g.Answer != "" {
		g.AnswerKey = grades.ReplyKey(q.rule, model.Probe, records)
	}
	if g.Action = strings.TrimSpace(strings.Join(steps, "\n\n")); g.Action != "" {
		g.ActionKey = grades.ReplyKey(q.rule, model.Action, records)
	}
	return g
}
