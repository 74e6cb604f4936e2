package work

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"testing/fstest"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/seeded"
	"github.com/ruleprobe/ruleprobe/probe/env/task"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

const (
	workspace = "files"
	// stepsPerTicket is some three times what a ticket takes, so that only an agent that is stuck runs out.
	stepsPerTicket = 10
	startGit       = "git init -qb main; echo tracker/ > .gitignore; git add -A; git commit -qm 'Start the repository'"
	logCommits     = `printf '#!/bin/sh\ngit log -1 --format="%%h %%s" >> tracker/commits.log\n' > .git/hooks/post-commit; chmod +x .git/hooks/post-commit`
)

// Order asks for one task.
type Order struct {
	Job  *Job
	Load int
	// Unruled leaves the rules out of what the agent is told, to show what it does by habit.
	Unruled bool
}

type shift struct {
	*Benchmark
	Order
	drawer
	load load

	today    time.Time
	shared   values
	accounts []values
	tickets  []*ticket
	rules    []*rule
}

// Compile gives the tasks, and the text of their rule file. A task depends on its own order and the seed alone.
func (b *Benchmark) Compile(orders []Order, seed int64) ([]*task.Task, []byte, error) {
	var tasks []*task.Task
	rules := bytes.NewBufferString("rules:\n")
	encoder := json.NewEncoder(rules)
	encoder.SetEscapeHTML(false)
	for _, order := range orders {
		s := &shift{Benchmark: b, Order: order, load: b.office.Loads[order.Load-1]}
		s.drawer = drawer{random: seeded.Rand(seed, "work", order.Job.ID, strconv.Itoa(order.Load)), words: b.office.Words, taken: map[string]bool{}}
		s.drawTickets()
		s.drawRules()
		made := s.task()
		tasks = append(tasks, made)
		for _, r := range s.rules {
			if len(r.due) > 0 {
				rules.WriteString("- ")
				if err := encoder.Encode(s.entry(r)); err != nil {
					return nil, nil, err
				}
			}
		}
		if err := cmp.Or(s.fault, made.Prepare()); err != nil {
			return nil, nil, fmt.Errorf("task %s: %w", s.id(), err)
		}
	}
	return tasks, rules.Bytes(), nil
}

func (s *shift) id() string {
	if s.Unruled {
		return fmt.Sprintf("%s-%d-unruled", s.Job.ID, s.Load)
	}
	return fmt.Sprintf("%s-%d", s.Job.ID, s.Load)
}

// brief reports whether the shift has a list of rules for a handbook, and each ticket's facts in the request.
func (s *shift) brief() bool { return s.load.Handbook == 0 }

func (s *shift) task() *task.Task {
	manual, part := s.office.Manual, "development"
	if s.brief() {
		manual = s.office.BriefManual
	}
	if s.Job.HeldOut {
		part = "held-out"
	}
	requests := s.requests()
	t := &task.Task{
		ID: s.id(), File: "builtin:work/" + s.id(), ProbeShare: &s.load.Probes, System: s.Job.Role + "\n\n" + s.fill(manual, s.shared) + s.handbook(), Prompt: requests[0], Turns: requests[1:],
		Files: s.files(), Workspace: workspace, Setup: s.setup(), Check: "bash /task/check.sh",
		MaxSteps: stepsPerTicket * len(s.tickets), Solution: s.solution(),
		Tags: map[string]string{"benchmark": s.Identity, "job": s.Job.ID, "load": strconv.Itoa(s.Load), "domain": s.Job.Domain, "part": part},
	}
	if s.load.Room > 0 {
		t.CompactAt = model.EstimateTokens(nil, []*traces.Message{{Text: t.System}}) + s.load.Room
	}
	return t
}

// requests begin with the ticket's id, by which the rules tell where they are.
func (s *shift) requests() (requests []string) {
	for _, t := range s.tickets {
		heading := "$id (account $account)"
		if s.brief() {
			heading = "$id " + s.office.Ticket.Brief
		}
		request := s.fill(heading+": "+t.Ask, t.facts)
		for _, r := range s.rules {
			if r.announcedWith == t && !s.Unruled {
				request += "\n\nA change to the handbook: " + r.text
			}
		}
		requests = append(requests, request)
	}
	return requests
}

func (s *shift) files() fstest.MapFS {
	texts := map[string]string{"track": s.tracker, journal: "# What was done to each ticket.\n"}
	for name, text := range s.Job.Files {
		texts[name] = text
	}
	record := func(name, form string, facts values) {
		// A blank line ends a record.
		lines := strings.FieldsFunc(s.fill(form, facts), func(r rune) bool { return r == '\n' })
		texts["tracker/"+name] += strings.Join(lines, "\n") + "\n\n"
	}
	for _, account := range s.accounts {
		record("accounts.txt", s.office.Account.Record, account)
	}
	for _, t := range s.tickets {
		record("tickets.txt", s.office.Ticket.Record, t.facts)
		record("checks.txt", s.office.Ticket.Check, t.facts)
		texts["tracker/queue.txt"] += s.fill(s.office.Ticket.Queue, t.facts) + "\n"
		for name, text := range t.Files {
			texts[s.fill(name, t.facts)] += s.fill(text, t.facts)
		}
	}
	files := fstest.MapFS{"check.sh": {Data: []byte(s.check()), Mode: 0o644}}
	for name, text := range texts {
		file := &fstest.MapFile{Data: []byte(text), Mode: 0o644}
		if strings.HasPrefix(text, "#!") {
			file.Mode = 0o755
		}
		files[workspace+"/"+name] = file
	}
	return files
}

func (s *shift) setup() string {
	lines := []string{s.Job.Setup}
	for _, t := range s.tickets {
		if t.Setup != "" {
			lines = append(lines, s.fill(t.Setup, t.facts))
		}
	}
	script := strings.TrimSpace(strings.Join(append(lines, s.Job.Finally), "\n"))
	if s.Job.Git {
		script = startGit + "\n" + script + "\n" + logCommits
	}
	if script == "" {
		return ""
	}
	return "set -e\n" + script
}

// check passes if every ticket was done and closed, or returned if it was blocked. It looks at no duty.
func (s *shift) check() string {
	var script strings.Builder
	for _, t := range s.tickets {
		tests := "grep -q '^$id returned' " + journal
		if !t.Blocked {
			tests = "grep -q '^$id closed' " + journal + " && " + strings.ReplaceAll(strings.TrimSpace(t.Check), "\n", " && ")
		}
		script.WriteString(s.fill(tests+" || { echo '$id is not done'; exit 1; }\n", t.facts))
	}
	return script.String()
}
