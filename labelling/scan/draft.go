package scan

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep"
	"github.com/ruleprobe/ruleprobe/traces"
)

//go:embed draft.txt
var draftWording string

const (
	// mostAtOnce keeps a reply within what models will write.
	mostAtOnce = 30
	originTag  = "rule_origin"
)

// ask buys the judge's replies. It returns them even if some are lacking.
func (s *scanner) ask(ctx context.Context, stage string, calls iter.Seq2[*model.Call, error]) (*sweep.Answers, error) {
	answers, err := sweep.Ask(ctx, calls, sweep.AskOptions{
		Model: *s.Judge, AsJudge: true, Journal: s.folder.file(journalFile), MaxCalls: s.MaxCalls, MaxCost: s.MaxCost,
		Concurrency: s.suite.Concurrency, Tries: s.suite.Tries, Timeout: s.suite.Timeout,
		Planned: func(spending sweep.Spending) { s.Planned(stage, spending) }, Progress: s.Progress,
	})
	if answers == nil {
		return nil, err
	}
	s.warn(answers.Warnings...)
	s.shortfall = err
	return answers, nil
}

// draft asks about the sentences of each text apart, so that a task's own are read beside its prompt.
func (s *scanner) draft(ctx context.Context, book *ruleBook, open []*sentence) error {
	var batches [][]*sentence
	for _, found := range open {
		if last := len(batches) - 1; last >= 0 && batches[last][0].policy == found.policy && len(batches[last]) < mostAtOnce {
			batches[last] = append(batches[last], found)
		} else {
			batches = append(batches, []*sentence{found})
		}
	}
	if batches == nil {
		return nil
	}
	answers, err := s.ask(ctx, "Drafting checks for "+plural.Count(len(open), "rule"), func(yield func(*model.Call, error) bool) {
		for _, batch := range batches {
			if !yield(draftCall(batch), nil) {
				return
			}
		}
	})
	if err != nil {
		return err
	}
	for _, batch := range batches {
		if reply := answers.Reply(draftCall(batch)); reply != nil {
			s.takeDrafts(book, batch, reply)
		}
	}
	return nil
}

func draftCall(batch []*sentence) *model.Call {
	var text strings.Builder
	fmt.Fprintf(&text, "<instructions>\n%s\n</instructions>\n\n<sentences>\n", strings.TrimSpace(*batch[0].policy))
	for i, s := range batch {
		if fmt.Fprintf(&text, "%d. %s", i+1, strings.Join(strings.Fields(s.Text), " ")); len(s.tasks) > 1 {
			text.WriteString(" (shared by several tasks)")
		}
		text.WriteString("\n")
	}
	return &model.Call{Purpose: "draft", Messages: []*traces.Message{
		{Role: traces.System, Text: draftWording, Origin: traces.FromTrial}, {Role: traces.User, Text: text.String() + "</sentences>", Origin: traces.FromTrial},
	}}
}

// draftEntry is one entry of a reply. They are cut apart by lines, so that one which is not YAML takes no other with it.
var draftEntry = regexp.MustCompile(`(?m)^ *- +\{? *"?n"? *: *['"]?(\d+).*\n(?:(?: +(?:[^- \n]|- +[^n{\n]|- +n[^ :]|- +\{ *[^n]).*|\s*)\n)*`)

// takeDrafts falls back on the judge for a check that fails. A sentence with no entry is asked about again by the next scan.
func (s *scanner) takeDrafts(book *ruleBook, batch []*sentence, reply *model.Reply) {
	var entries [][]string
	if reply.Message != nil {
		entries = draftEntry.FindAllStringSubmatch(strings.ReplaceAll(reply.Message.Visible(), "\r\n", "\n")+"\n", -1)
	}
	if reply.Stop != model.Finished {
		// What is left of the last entry could pass its checks and yet mean something else.
		entries = entries[:max(0, len(entries)-1)]
	}
	answered := map[int]bool{}
	for _, entry := range entries {
		n, _ := strconv.Atoi(entry[1])
		if n < 1 || n > len(batch) || answered[n] {
			continue
		}
		answered[n] = true
		found, drafted := batch[n-1], &yaml.Node{Kind: yaml.MappingNode}
		var list []yaml.Node
		if yaml.Load([]byte(entry[0]), &list) == nil && len(list) == 1 {
			drafted = &list[0]
		}
		if skip := valueOf(drafted, "skip"); skip != nil {
			book.ledger.Sentences[keyOf(found.Text)] = written{Skipped: cmp.Or(skip.Value, "no reason given")}
		} else if err := book.addDraft(found, drafted); err != nil {
			s.warn(fmt.Sprintf("%s: the judge's draft is left out: %v", found.place, err))
		}
	}
	if lacking := len(batch) - len(answered); lacking > 0 {
		s.warn(fmt.Sprintf("%s: the judge's reply (%s) has no draft for %s, which stay unchecked",
			batch[0].place, cmp.Or(string(reply.Stop), "finished"), plural.Count(lacking, "rule")))
	}
}

func (b *ruleBook) addDraft(s *sentence, drafted *yaml.Node) error {
	said := func(key string) string { return cmp.Or(valueOf(drafted, key), &yaml.Node{}).Value }
	start := func(copied ...string) *yaml.Node {
		entry := &yaml.Node{Kind: yaml.MappingNode}
		set(entry, "tags", nodeOf(map[string]labelfile.Origin{originTag: labelfile.Model}))
		for _, key := range copied {
			var value any
			if node := valueOf(drafted, key); node != nil && node.Load(&value) == nil {
				set(entry, key, nodeOf(value))
			}
		}
		return entry
	}
	has := func(key string) bool { return valueOf(drafted, key) != nil }
	if slices.ContainsFunc(shortKeys, has) && b.add(s, start(shortKeys...)) == nil {
		return nil
	}
	var failures []error
	for _, cue := range []string{said("cue"), "how you are to do this work (give every rule on it)"} {
		complete := func(entry *yaml.Node) error {
			set(entry, "statement", nodeOf(cmp.Or(said("statement"), strings.Join(strings.Fields(s.Text), " "))))
			set(entry, "when", nodeOf("true"))
			set(entry, "probe", nodeOf(map[string]string{"cue": cue}))
			return b.add(s, entry)
		}
		if cue == "" {
			continue
		}
		// Examples are the only evidence that a model's predicates work.
		if examples := valueOf(drafted, "examples"); has("compliance") && examples != nil && hasItems(examples, "violates") && hasItems(examples, "complies") &&
			complete(start("violation", "compliance", "examples")) == nil {
			return nil
		}
		judged := start()
		set(judged, "judge", nodeOf(true))
		set(judged, "together", nodeOf(true))
		err := complete(judged)
		if failures = append(failures, err); err == nil {
			return nil
		}
	}
	return errors.Join(failures...)
}

func hasItems(mapping *yaml.Node, key string) bool {
	list := valueOf(mapping, key)
	return list != nil && len(list.Content) > 0
}
