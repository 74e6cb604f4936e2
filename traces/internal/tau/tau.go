// Package tau reads the results of tau-bench and tau2-bench. Their tasks hold hidden goals and gold
// actions, which are never decoded.
package tau

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// V1 reads tau-bench's array of runs.
var V1 = logfile.Format{
	Recognise: func(record loose.Object) bool {
		return record.Has("task_id", "traj")
	},
	Read: logfile.TracePerRecord(readRun),
}

func readRun(_ *logfile.File, text []byte) (*trace.Draft, error) {
	run, err := loose.Decode[struct {
		Task     loose.Text     `json:"task_id"`
		Trial    loose.Int      `json:"trial"`
		Reward   loose.Raw      `json:"reward"`
		Messages []wire.Message `json:"traj"`
	}](text)
	if err != nil {
		return nil, err
	}
	if run.Messages == nil {
		return nil, errors.New(`the run has no "traj"`)
	}
	messages, err := wire.Drafts(run.Messages, "")
	if err != nil {
		return nil, err
	}
	for _, m := range messages {
		m.Failed = m.Role == trace.ToolResult && strings.HasPrefix(m.Text, "Error")
	}
	domain := domainOf(messages)
	task := fmt.Sprintf("tau-%s-%s", domain, run.Task)
	return &trace.Draft{Stem: fmt.Sprintf("%s-%d", task, run.Trial), Format: "tau-bench", Trace: trace.Trace{
		Task: task, Scaffold: "tau-bench", Success: loose.Success(run.Reward), Tags: map[string]string{"domain": domain}, Messages: messages, Missing: []string{trace.MissingTools},
	}}, nil
}

var policyTitle = regexp.MustCompile(`(?i)^\s*#\s*(\w+) agent policy`)

// domainOf goes by the policy, since the file names no domain and task ids repeat between domains.
func domainOf(messages []*trace.Message) string {
	if len(messages) == 0 || messages[0].Role != trace.System {
		return "unknown"
	}
	if title := policyTitle.FindStringSubmatch(messages[0].Text); title != nil {
		return strings.ToLower(title[1])
	}
	return fmt.Sprintf("%.4x", sha256.Sum256([]byte(messages[0].Text)))
}

// V2 reads tau2-bench's results, and a simulation that is saved in a file of its own.
var V2 = logfile.Format{
	Recognise: func(record loose.Object) bool {
		return record.Has("info", "simulations") || record.Has("task_id", "termination_reason", "messages")
	},
	Read: logfile.EachRecord(readResults),
}

type setting struct {
	Agent struct {
		Implementation string `json:"implementation"`
		Model          string `json:"llm"`
	} `json:"agent_info"`
	Environment struct {
		Domain string `json:"domain_name"`
		Policy string `json:"policy"`
	} `json:"environment_info"`
}

type results struct {
	Info        setting     `json:"info"`
	Simulations []loose.Raw `json:"simulations"`
}

type message struct {
	wire.Message
	ID        loose.Text `json:"id"`
	Requestor string     `json:"requestor"`
	Error     bool       `json:"error"`
	Usage     loose.Raw  `json:"usage"`
	Results   []message  `json:"tool_messages"`
	// Reply is what the provider sent: a whole reply, or its first choice.
	Reply loose.Raw `json:"raw_data"`
}

func readResults(f *logfile.File, text []byte) logfile.Traces {
	file, err := loose.Decode[results](text)
	if err != nil {
		return logfile.One(nil, err)
	}
	if file.Simulations == nil {
		if f.OnDisk {
			beside, _ := textfile.Read(filepath.Join(filepath.Dir(f.Name), "..", "results.json"))
			file = loose.Maybe[results](beside)
		}
		return logfile.One(readSimulation(file.Info, text))
	}
	return func(yield func(*trace.Draft, error) bool) {
		for i, simulation := range file.Simulations {
			t, err := readSimulation(file.Info, simulation)
			if err != nil {
				err = loose.Inside(fmt.Sprint("simulation ", i+1), err)
			}
			if !yield(t, err) {
				return
			}
		}
	}
}

func readSimulation(info setting, text []byte) (*trace.Draft, error) {
	run, err := loose.Decode[struct {
		ID       loose.Text   `json:"id"`
		Task     loose.Text   `json:"task_id"`
		Trial    loose.Int    `json:"trial"`
		Policy   string       `json:"policy"`
		Reward   loose.Object `json:"reward_info"`
		Messages []message    `json:"messages"`
		Ticks    []loose.Raw  `json:"ticks"`
	}](text)
	if err != nil {
		return nil, err
	}
	if len(run.Messages) == 0 && len(run.Ticks) > 0 {
		return nil, errors.New("it is a voice run, which has ticks in place of turns")
	}
	domain := cmp.Or(info.Environment.Domain, "unknown")
	t := &trace.Draft{Format: "tau2-bench", Trace: trace.Trace{
		Task: fmt.Sprintf("tau2-%s-%s", domain, run.Task), Model: info.Agent.Model, Scaffold: cmp.Or(info.Agent.Implementation, "tau2-bench"), Success: loose.Success(run.Reward["reward"]), Tags: map[string]string{"domain": domain}, Missing: []string{trace.MissingSystem, trace.MissingTools},
	}}
	if t.Stem = fmt.Sprintf("%s-%d", t.Task, run.Trial); run.ID != "" {
		t.ID = fmt.Sprintf("%s-%.4x", t.Stem, sha256.Sum256([]byte(run.ID)))
	}
	if policy := cmp.Or(run.Policy, info.Environment.Policy); policy != "" {
		t.Add(&trace.Message{Role: trace.System, Text: policy})
	}
	for i, m := range run.Messages {
		m.Scripted = i == 0 && len(m.ToolCalls) == 0 && loose.IsNull(m.Usage)
		if err := addMessage(t, m); err != nil {
			return nil, fmt.Errorf("message %d: %w", i+1, err)
		}
	}
	return t, nil
}

func addMessage(t *trace.Draft, m message) error {
	for _, result := range m.Results {
		if err := addMessage(t, result); err != nil {
			return err
		}
	}
	// The agent does not see the simulated user's own tools at work.
	if m.Results != nil || m.Requestor == "user" || m.Role == "user" && len(m.ToolCalls) > 0 {
		return nil
	}
	reply := loose.Members(m.Reply)
	m.FinishReason = loose.Text(cmp.Or(reply.Text("finish_reason"), reply.Text("choices", "finish_reason")))
	m.ToolCallID, m.Failed = m.ID, m.Error
	messages, err := m.Drafts("")
	t.Add(messages...)
	return err
}
