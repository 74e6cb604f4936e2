package atif

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// V1 reads a trajectory, and then the subagents that it embeds.
var V1 = logfile.Format{
	Recognise: func(record loose.Object) bool {
		return strings.HasPrefix(record.Text("schema_version"), "ATIF-v1") || record.Has("schema_version", "agent", "steps")
	},
	Read: logfile.EachRecord(func(f *logfile.File, text []byte) logfile.Traces {
		root, err := loose.Decode[trajectory](text)
		if err != nil {
			return logfile.One(nil, err)
		}
		task := cmp.Or(root.Agent.Text("extra", "parent_session_id"), string(root.Session), string(root.ID))
		if task == "" && len(root.Subagents) > 0 {
			task = fmt.Sprintf("atif-%.6x", sha256.Sum256(loose.Compact(text)))
		}
		return func(yield func(*trace.Draft, error) bool) { root.read(f, task, yield) }
	}),
}

type trajectory struct {
	ID        loose.Text   `json:"trajectory_id"`
	Session   loose.Text   `json:"session_id"`
	Agent     loose.Object `json:"agent"`
	Steps     []stepV1     `json:"steps"`
	Subagents []trajectory `json:"subagent_trajectories"`
}

type stepV1 struct {
	Source    string       `json:"source"`
	Message   wire.Content `json:"message"`
	Time      loose.Time   `json:"timestamp"`
	Model     string       `json:"model_name"`
	Reasoning loose.Text   `json:"reasoning_content"`
	Copied    bool         `json:"is_copied_context"`
	LLMCalls  *loose.Int   `json:"llm_call_count"`
	Extra     loose.Object `json:"extra"`
	Calls     []struct {
		ID        loose.Text `json:"tool_call_id"`
		Name      string     `json:"function_name"`
		Arguments loose.Text `json:"arguments"`
	} `json:"tool_calls"`
	Observation struct {
		Results []resultV1 `json:"results"`
	} `json:"observation"`
}

type resultV1 struct {
	CallID    loose.Text    `json:"source_call_id"`
	Content   *wire.Content `json:"content"`
	Extra     loose.Object  `json:"extra"`
	Subagents []struct {
		Path string `json:"trajectory_path"`
	} `json:"subagent_trajectory_ref"`
}

func (tr *trajectory) read(f *logfile.File, task string, yield func(*trace.Draft, error) bool) bool {
	if !yield(tr.trace(f, task)) {
		return false
	}
	for i := range tr.Subagents {
		if !tr.Subagents[i].read(f, task, yield) {
			return false
		}
	}
	return true
}

func (tr *trajectory) trace(f *logfile.File, task string) (*trace.Draft, error) {
	if tr.Steps == nil {
		return nil, errors.New(`the trajectory has no "steps"`)
	}
	turns, err := tr.turns(f)
	if err != nil {
		return nil, err
	}
	// Neither id is unique between files: continuations share a session, and subagents are numbered within one.
	t := &trace.Draft{Stem: string(cmp.Or(tr.ID, tr.Session, "atif")), Format: "atif", Trace: trace.Trace{Task: task}}
	if t.Tools, err = f.Tools(tr.Agent["tool_definitions"]); err != nil {
		return nil, err
	}
	build(f, t, agent{name: tr.Agent.Text("name"), model: tr.model(), parser: tr.Agent.Text("extra", "parser")}, turns)
	return t, nil
}

func (tr *trajectory) model() string {
	return cmp.Or(tr.Agent.Text("model_name"), tr.Agent.Text("model"))
}

func (tr *trajectory) turns(f *logfile.File) ([]turn, error) {
	turns, model := make([]turn, len(tr.Steps)), tr.model()
	for i := range tr.Steps {
		var err error
		if turns[i], err = tr.Steps[i].turn(f, model); err != nil {
			return nil, fmt.Errorf("step %d: %w", i+1, err)
		}
		turns[i].number = i + 1
	}
	return turns, nil
}

func (s *stepV1) turn(f *logfile.File, model string) (turn, error) {
	role, err := roleOf(s.Source)
	if err != nil {
		return turn{}, err
	}
	m := &trace.Message{Role: role, Time: s.Time.At}
	s.Message.LoadImages(f.Image)
	s.Message.Fill(m, "\n")
	if len(m.Calls) > len(s.Calls) {
		m.Missing, m.Unfinished = "call among a message's parts", trace.Unreadable
	}
	if m.Calls = nil; role == trace.Assistant {
		m.Model, m.Reasoning = cmp.Or(s.Model, model), string(s.Reasoning)
		m.Unfinished = cmp.Or(wire.Unfinished(s.Extra.Text("stop_reason"), s.Extra.Text("finish_reason")), m.Unfinished)
		m.Scripted = s.Copied || s.LLMCalls != nil && *s.LLMCalls == 0
		if s.LLMCalls != nil && *s.LLMCalls > 1 {
			m.Missing = "calls that were merged into one step"
		}
		for _, call := range s.Calls {
			m.Calls = append(m.Calls, trace.Call{ID: string(call.ID), Name: call.Name, Arguments: string(cmp.Or(call.Arguments, "{}"))})
		}
	}
	next := turn{message: m}
	if loose.Maybe[bool](s.Extra["is_sidechain"]) {
		next.lane = "sidechain " + s.Extra.Text("agent_id")
	}
	if boundary := s.Extra.Text("context_management", "boundary"); boundary != "" {
		next.compaction = &compaction{boundary: boundary}
	}
	for _, result := range s.Observation.Results {
		for _, subagent := range result.Subagents {
			next.sideFiles = append(next.sideFiles, subagent.Path)
		}
		if result.Content != nil || result.CallID != "" {
			next.results = append(next.results, result.message(f, s))
		}
	}
	return next, nil
}

func (r resultV1) message(f *logfile.File, s *stepV1) *trace.Message {
	m, extra := &trace.Message{CallID: string(r.CallID)}, r.Extra
	if extra == nil && len(s.Observation.Results) == 1 {
		extra = s.Extra
	}
	for _, key := range []string{"tool_result_is_error", "is_error"} {
		m.Failed = m.Failed || loose.Maybe[bool](extra[key])
	}
	// The converter for Claude Code adds to the output, but keeps what the model was shown.
	if shown := loose.Maybe[*wire.Content](extra.At("tool_result_metadata", "raw_tool_result", "content")); shown != nil {
		r.Content = shown
	}
	if r.Content != nil {
		r.Content.LoadImages(f.Image)
		r.Content.Fill(m, "\n")
	}
	return m
}
