package atif

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/chat"
	"github.com/ruleprobe/ruleprobe/traces/internal/draft"
)

// V1 reads a trajectory, and then the subagents that it embeds.
var V1 = draft.Format{
	Recognise: func(record draft.Object) bool {
		return strings.HasPrefix(record.Text("schema_version"), "ATIF-v1") || record.Has("schema_version", "agent", "steps")
	},
	Read: draft.EachRecord(func(f *draft.File, text []byte) draft.Traces {
		root, err := draft.Decode[trajectory](text)
		if err != nil {
			return draft.One(nil, err)
		}
		task := cmp.Or(root.Agent.Text("extra", "parent_session_id"), string(root.Session), string(root.ID))
		if task == "" && len(root.Subagents) > 0 {
			task = fmt.Sprintf("atif-%.6x", sha256.Sum256(draft.Compact(text)))
		}
		return func(yield func(*draft.Trace, error) bool) { root.read(f, task, yield) }
	}),
}

type trajectory struct {
	ID        draft.Text   `json:"trajectory_id"`
	Session   draft.Text   `json:"session_id"`
	Agent     draft.Object `json:"agent"`
	Steps     []stepV1     `json:"steps"`
	Subagents []trajectory `json:"subagent_trajectories"`
}

type stepV1 struct {
	Source    string       `json:"source"`
	Message   chat.Content `json:"message"`
	Time      draft.Time   `json:"timestamp"`
	Model     string       `json:"model_name"`
	Reasoning draft.Text   `json:"reasoning_content"`
	Copied    bool         `json:"is_copied_context"`
	LLMCalls  *draft.Int   `json:"llm_call_count"`
	Extra     draft.Object `json:"extra"`
	Calls     []struct {
		ID        draft.Text `json:"tool_call_id"`
		Name      string     `json:"function_name"`
		Arguments draft.Text `json:"arguments"`
	} `json:"tool_calls"`
	Observation struct {
		Results []resultV1 `json:"results"`
	} `json:"observation"`
}

type resultV1 struct {
	CallID    draft.Text    `json:"source_call_id"`
	Content   *chat.Content `json:"content"`
	Extra     draft.Object  `json:"extra"`
	Subagents []struct {
		Path string `json:"trajectory_path"`
	} `json:"subagent_trajectory_ref"`
}

func (tr *trajectory) read(f *draft.File, task string, yield func(*draft.Trace, error) bool) bool {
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

func (tr *trajectory) trace(f *draft.File, task string) (*draft.Trace, error) {
	if tr.Steps == nil {
		return nil, errors.New(`the trajectory has no "steps"`)
	}
	turns, err := tr.turns(f)
	if err != nil {
		return nil, err
	}
	// Neither id is unique between files: continuations share a session, and subagents are numbered within one.
	t := &draft.Trace{Stem: string(cmp.Or(tr.ID, tr.Session, "atif")), Task: task, Format: "atif"}
	if t.Tools, err = f.Tools(tr.Agent["tool_definitions"]); err != nil {
		return nil, err
	}
	build(f, t, agent{name: tr.Agent.Text("name"), model: tr.model(), parser: tr.Agent.Text("extra", "parser")}, turns)
	return t, nil
}

func (tr *trajectory) model() string {
	return cmp.Or(tr.Agent.Text("model_name"), tr.Agent.Text("model"))
}

func (tr *trajectory) turns(f *draft.File) ([]turn, error) {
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

func (s *stepV1) turn(f *draft.File, model string) (turn, error) {
	role, err := roleOf(s.Source)
	if err != nil {
		return turn{}, err
	}
	m := &draft.Message{Role: role, Time: s.Time.At}
	s.Message.LoadImages(f)
	s.Message.Fill(m, "\n")
	if len(m.Calls) > len(s.Calls) {
		m.Missing, m.Unfinished = "call among a message's parts", draft.Unreadable
	}
	if m.Calls = nil; role == draft.Assistant {
		m.Model, m.Reasoning = cmp.Or(s.Model, model), string(s.Reasoning)
		m.Unfinished = cmp.Or(draft.Unfinished(s.Extra.Text("stop_reason"), s.Extra.Text("finish_reason")), m.Unfinished)
		m.Scripted = s.Copied || s.LLMCalls != nil && *s.LLMCalls == 0
		if s.LLMCalls != nil && *s.LLMCalls > 1 {
			m.Missing = "calls that were merged into one step"
		}
		for _, call := range s.Calls {
			m.Calls = append(m.Calls, draft.Call{ID: string(call.ID), Name: call.Name, Arguments: string(cmp.Or(call.Arguments, "{}"))})
		}
	}
	next := turn{message: m}
	if draft.Maybe[bool](s.Extra["is_sidechain"]) {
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

func (r resultV1) message(f *draft.File, s *stepV1) *draft.Message {
	m, extra := &draft.Message{CallID: string(r.CallID)}, r.Extra
	if extra == nil && len(s.Observation.Results) == 1 {
		extra = s.Extra
	}
	for _, key := range []string{"tool_result_is_error", "is_error"} {
		m.Failed = m.Failed || draft.Maybe[bool](extra[key])
	}
	// The converter for Claude Code adds to the output, but keeps what the model was shown.
	if shown := draft.Maybe[*chat.Content](extra.At("tool_result_metadata", "raw_tool_result", "content")); shown != nil {
		r.Content = shown
	}
	if r.Content != nil {
		r.Content.LoadImages(f)
		r.Content.Fill(m, "\n")
	}
	return m
}
