package scan

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/labelling/internal/house"
	"github.com/ruleprobe/ruleprobe/sweep"
	"github.com/ruleprobe/ruleprobe/traces"
)

// sentence is a rule as it was written, wherever and however often.
type sentence struct {
	house.Rule
	// place is where it was first found, and policy is the whole text there.
	place  string
	policy *string
	// tasks are those whose prompts hold it, as far as mostTasks and one more. It is empty for a file's.
	tasks []string
}

// mostTasks is the longest list of tasks that a rule is given. Its source text scopes it anyway; the list saves time.
const mostTasks = 20

func (s *sentence) scope() []string {
	if len(s.tasks) > mostTasks {
		return nil
	}
	return s.tasks
}

func keyOf(text string) string {
	sum := sha256.Sum256([]byte(strings.Join(strings.Fields(text), " ")))
	return fmt.Sprintf("%x", sum[:8])
}

type sentences struct {
	list  []*sentence
	byKey map[string]*sentence
}

func (all *sentences) read(text string, place func(line int) string) (found []*sentence) {
	for _, rule := range house.Read(text) {
		s := all.byKey[keyOf(rule.Text)]
		if s == nil {
			s = &sentence{Rule: rule, place: place(rule.Line), policy: &text}
			all.list, all.byKey[keyOf(rule.Text)] = append(all.list, s), s
		}
		// What is limited in one place is not plain.
		if found = append(found, s); rule.Form == nil {
			s.Form = nil
		}
	}
	return found
}

func (s *scanner) findSentences(ctx context.Context) (*sentences, error) {
	logs := *s.suite
	logs.Rules = nil
	in, err := sweep.LoadInputs(ctx, &logs)
	if err != nil {
		return nil, err
	}
	all := &sentences{byKey: map[string]*sentence{}}
	for _, name := range s.Instructions {
		text, err := textfile.Read(name)
		if err != nil {
			return nil, err
		}
		if all.read(string(text), func(line int) string { return fmt.Sprintf("%s:%d", name, line) }) == nil {
			s.warn(name + " has no sentence that reads as a rule")
		}
	}
	if len(s.Instructions) > 0 {
		return all, nil
	}
	known := map[[sha256.Size]byte][]*sentence{}
	for t, err := range in.Traces {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		for _, m := range t.History(1) {
			if m.Role == traces.Assistant || m.Role == traces.ToolResult {
				continue
			}
			sum := sha256.Sum256([]byte(m.Text))
			if _, read := known[sum]; !read {
				known[sum] = all.read(strings.Clone(m.Text), func(int) string { return fmt.Sprintf("the %s message of %s", m.Role, t.ID) })
			}
			for _, found := range known[sum] {
				if len(found.tasks) <= mostTasks && !slices.Contains(found.tasks, t.Task) {
					found.tasks = append(found.tasks, t.Task)
				}
			}
		}
	}
	if len(all.list) == 0 {
		s.warn("the traces' own prompts have no sentence that reads as a rule; give an instruction file with --instructions")
	}
	return all, nil
}
