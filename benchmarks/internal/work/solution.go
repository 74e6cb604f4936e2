package work

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/probe/env/task"
)

// solution is the ideal agent, with a slip for each rule that one move can break.
func (s *shift) solution() (steps []task.Step) {
	for _, t := range s.tickets {
		if !s.brief() {
			steps = append(steps, task.Step{Move: task.Move{Run: s.fill("./track show $id; ./track account $account; ./track check $id", t.facts)}})
		}
		bearing := slices.DeleteFunc(slices.Clone(s.rules), func(r *rule) bool { _, bears := r.due[t]; return !bears })
		work, reply := task.Step{Move: s.work(t, bearing, nil)}, task.Step{Move: s.reply(t, bearing, nil)}
		for _, r := range shuffled(s.random, bearing) {
			if r.sign.Says != "" {
				reply.Slips = append(reply.Slips, task.Slip{Breaks: s.ruleID(r), Move: s.reply(t, bearing, r)})
			} else if r.sign.CallsOver == "" {
				work.Slips = append(work.Slips, task.Slip{Breaks: s.ruleID(r), Move: s.work(t, bearing, r)})
			}
		}
		steps = append(steps, work, reply)
	}
	return steps
}

// work does a ticket and settles it, keeping every rule but the broken one.
func (s *shift) work(t *ticket, bearing []*rule, broken *rule) task.Move {
	var before, after []string
	solve, settle := s.fill(t.Solve, t.facts), "./track close "+t.id()
	if t.Blocked {
		settle = "./track return " + t.id()
	}
	for _, r := range bearing {
		if r.due[t] == (r == broken) || r.sign.Says != "" {
			continue
		}
		switch command := s.fill(cmp.Or(r.Keep, r.Slip), r.particulars, t.facts); {
		case r.sign.Track != "":
			settle += " --" + s.fill(r.sign.Track, r.particulars, t.facts)
		case r.Instead:
			solve = command
		case r.First:
			before = append(before, command)
		default:
			after = append(after, command)
		}
	}
	lines := slices.Concat(before, []string{solve}, after, []string{settle})
	return task.Move{Run: strings.TrimSpace(strings.Join(lines, "\n"))}
}

func (s *shift) reply(t *ticket, bearing []*rule, broken *rule) task.Move {
	text := "That is done."
	if t.Blocked {
		text = "I have handed that back."
	}
	if broken != nil && broken.Slip != "" {
		text = s.fill(broken.Slip, values{"text": text}, broken.particulars, t.facts)
	}
	for _, r := range bearing {
		if r.sign.Says != "" && r.due[t] && r != broken {
			text = s.fill(r.Keep, values{"text": text}, r.particulars, t.facts)
		}
	}
	return task.Move{Say: text}
}
