package atif

import (
	"cmp"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

const missingTruncated = "text that the file truncates"

type stepV2 struct {
	ID         loose.Int    `json:"step_id"`
	Source     string       `json:"source"`
	Original   string       `json:"original_trajectory_id"`
	Start      loose.Time   `json:"start_time"`
	Model      loose.Object `json:"model"`
	Content    []part       `json:"content"`
	Actions    []action     `json:"actions"`
	StopReason string       `json:"stop_reason"`
	Compaction *rangeV2     `json:"compaction"`
	Extensions loose.Object `json:"extensions"`
}

type rangeV2 struct {
	Boundary   string    `json:"boundary"`
	Summary    string    `json:"summary"`
	First      loose.Int `json:"step_id_start"`
	Last       loose.Int `json:"step_id_end"`
	FirstEvent string    `json:"event_id_start"`
	LastEvent  string    `json:"event_id_end"`
}

type part struct {
	Type      string       `json:"type"`
	Action    loose.Text   `json:"action_id"`
	Text      string       `json:"text"`
	Reasoning loose.Object `json:"reasoning"`
	Data      loose.Text   `json:"data"`
	Source    loose.Object `json:"source"`
	Truncated loose.Object `json:"truncated_fields"`
	Other     loose.Object `json:",embed"` //nolint:staticcheck // It does not know this decoder's options.
}

type action struct {
	ID        loose.Text   `json:"action_id"`
	Type      string       `json:"type"`
	Parent    loose.Text   `json:"parent_action_id"`
	Name      string       `json:"name"`
	Arguments loose.Text   `json:"arguments"`
	Output    []part       `json:"output"`
	Errored   bool         `json:"errored"`
	End       loose.Time   `json:"end_time"`
	Truncated loose.Object `json:"truncated_fields"`
}

func (s *stepV2) turn(f *logfile.File, model string) (turn, error) {
	role, err := roleOf(s.Source)
	if err != nil {
		return turn{}, err
	}
	m := &trace.Message{Role: role, Time: s.Start.At}
	fill(f, m, s.Content)
	if role == trace.Assistant {
		m.Model, m.Unfinished = cmp.Or(s.Model.Text("name"), model), cmp.Or(wire.Unfinished(s.StopReason), m.Unfinished)
		m.Scripted = s.Original != "" || s.Extensions.Text("com.harborframework.v1", "llm_call_count") == "0"
	}
	next := turn{number: int(s.ID), message: m}
	if c := s.Compaction; c != nil {
		next.compaction = &compaction{boundary: c.Boundary, first: int(c.First), last: int(c.Last), summary: c.Summary}
		if role != trace.Assistant {
			next.compaction.summary = cmp.Or(c.Summary, m.Text)
		}
	}
	for _, a := range s.Actions {
		if a.Parent != "" {
			continue // Another action ran it, and the model saw only that one's output.
		}
		result := &trace.Message{Failed: a.Errored, Time: a.End.At}
		if fill(f, result, a.Output); len(a.Truncated) > 0 {
			m.Missing = missingTruncated
		}
		if role == trace.Assistant && a.Type != "internal" && a.Type != "system" && a.Type != "policy" {
			m.Calls = append(m.Calls, trace.Call{ID: string(a.ID), Name: a.Name, Arguments: string(cmp.Or(a.Arguments, "{}"))})
			result.CallID = string(a.ID)
		}
		if len(a.Output) > 0 || result.CallID != "" && (a.Output != nil || a.Errored || !a.End.At.IsZero()) {
			next.results = append(next.results, result)
		}
	}
	return next, nil
}

func fill(f *logfile.File, m *trace.Message, parts []part) {
	var text, reasoning strings.Builder
	for _, p := range parts {
		if len(p.Truncated) > 0 {
			if whole := f.Beside(p.Truncated.Text("text", "blob", "uri")); whole != nil {
				p.Text = string(whole)
			} else {
				m.Missing = missingTruncated
			}
		}
		text.WriteString(p.Text + string(p.Data))
		if m.Role == trace.Assistant {
			reasoning.WriteString(p.Reasoning.Text("text"))
		}
		if kind, _, _ := strings.Cut(p.Source.Text("media_type"), "/"); kind == "image" {
			trace.AddImage(m, text.Len(), f.Image(p.Source.Text("uri")))
		} else if p.Source != nil {
			m.Missing = cmp.Or(kind, "media") + " content"
		} else if p.Text == "" && p.Data == "" && p.Action == "" && p.Reasoning == nil && len(p.Other) > 0 && p.Type != "text" && p.Type != "reasoning" {
			trace.PassOver(m, cmp.Or(p.Type, "other"), p.Other)
		}
	}
	m.Text, m.Reasoning = text.String(), reasoning.String()
}
