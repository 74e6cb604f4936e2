package site

import (
	"bytes"
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/transcript"
)

// searched are the columns that a search reads, as in assets/source.js. An opportunity names its trace and rule.
var searched = []string{"task", "opportunity", "model", "condition", "overlay", "protocol", "probe_status", "action_status"}

// filter keeps the rows that hold, in each column that the query names, one of its values.
func (r *Run) filter(query url.Values) []int32 {
	rows := make([]int32, r.rows)
	for i := range rows {
		rows[i] = int32(i)
	}
	for name, values := range query {
		if name != "run" && name != "q" {
			holds := r.holding(name, func(value string) bool { return slices.Contains(values, value) })
			rows = slices.DeleteFunc(rows, func(row int32) bool { return !holds(row) })
		}
	}
	return rows
}

// holding tests each distinct value once.
func (r *Run) holding(name string, test func(string) bool) func(row int32) bool {
	column := r.columns[name]
	passes := make([]bool, len(column.Values()))
	for code, value := range column.Values() {
		passes[code] = test(value)
	}
	return func(row int32) bool { return passes[column.Code(int(row))] }
}

// listedAs tests what the list shows of a row's opportunity, once for each.
func (r *Run) listedAs(phrase string) func(row int32) bool {
	opportunity := r.columns["opportunity"]
	tested, passes := make([]bool, len(opportunity.Values())), make([]bool, len(opportunity.Values()))
	return func(row int32) bool {
		at, code := int(row), opportunity.Code(int(row))
		if !tested[code] {
			shown := r.value("rule", at) + " " + r.value("trace", at) + ", step " + r.value("step", at)
			tested[code], passes[code] = true, strings.Contains(strings.ToLower(shown), phrase)
		}
		return passes[code]
	}
}

// trialKey tells a trace's trials apart.
type trialKey [7]string

func keyOf(s *transcript.Setting, t *transcript.Trial) trialKey {
	return trialKey{s.Opportunity, s.Condition, s.Overlay, t.Model, t.Protocol, strconv.Itoa(t.Sample), strconv.FormatBool(s.Live)}
}

func (r *Run) key(row int32) trialKey {
	at := func(name string) string { return r.value(name, int(row)) }
	return trialKey{at("opportunity"), at("condition"), at("overlay"), at("model"), at("protocol"), at("sample"), strconv.FormatBool(at("action_source") == "live")}
}

// search keeps the rows with the phrase, in any case, in a searched column or in what the model or the judge wrote.
func (r *Run) search(ctx context.Context, rows []int32, phrase string, inTranscripts bool) (found []int32, err error) {
	phrase = strings.ToLower(phrase)
	named := []func(int32) bool{r.listedAs(phrase)}
	for _, name := range searched {
		named = append(named, r.holding(name, func(value string) bool { return strings.Contains(strings.ToLower(value), phrase) }))
	}
	var saying map[trialKey]bool
	trace := -1
	for _, row := range rows {
		if slices.ContainsFunc(named, func(holds func(int32) bool) bool { return holds(row) }) {
			found = append(found, row)
			continue
		}
		if code := r.columns["trace"].Code(int(row)); inTranscripts && code != trace {
			trace = code
			if saying, err = r.saying(ctx, r.value("trace", int(row)), phrase); err != nil {
				return nil, err
			}
		}
		if len(saying) > 0 && saying[r.key(row)] {
			found = append(found, row)
		}
	}
	return found, nil
}

func (r *Run) saying(ctx context.Context, trace, phrase string) (map[trialKey]bool, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	lines, err := r.Transcripts(trace)
	// Most traces lack the phrase, and can be passed over unparsed unless JSON would spell it otherwise.
	plain := !strings.ContainsFunc(phrase, func(r rune) bool { return r < ' ' || strings.ContainsRune("\"\\\u2028\u2029\ufffd", r) })
	if err != nil || plain && !bytes.Contains(bytes.ToLower(lines), []byte(phrase)) {
		return nil, err
	}
	has := func(text string) bool { return strings.Contains(strings.ToLower(text), phrase) }
	var says []bool
	var settings []*transcript.Setting
	partSays := func(p transcript.Part) bool {
		return has(p.Detail) || slices.ContainsFunc(p.Messages, func(i int) bool { return i >= 0 && i < len(says) && says[i] })
	}
	found := map[trialKey]bool{}
	for text := range bytes.Lines(lines) {
		var line transcript.Line
		if err := json.Unmarshal(text, &line); err != nil {
			return nil, err
		}
		switch m, t := line.Message, line.Trial; {
		case line.Trace != nil:
			says, settings = nil, nil
		case m != nil:
			says = append(says, has(m.Text) || has(m.Reasoning) || slices.ContainsFunc(m.Calls, func(c transcript.Call) bool { return has(c.Name) || has(c.Arguments) }))
		case line.Setting != nil:
			settings = append(settings, line.Setting)
		case t != nil && t.Setting >= 0 && t.Setting < len(settings) && (partSays(t.Probe) || partSays(t.Action)):
			found[keyOf(settings[t.Setting], t)] = true
		}
	}
	return found, nil
}
