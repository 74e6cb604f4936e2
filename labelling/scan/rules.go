package scan

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ruleprobe/ruleprobe/internal/yamlfile"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/sweep"
)

const rulesHeader = `# The rules of a scan. This file is yours to edit: a later scan keeps what you change, add or delete.
# To check a rule that the report lists as unchecked, add one with its sentence as source_text.`

// ruleBook is the rule file while a scan adds to it.
type ruleBook struct {
	*folder
	list *yaml.Node
	ids  map[string]bool
	// covered holds the key of each sentence that some rule quotes.
	covered map[string]bool
}

// writeRules gives a rule to each new sentence that can have one, and saves the folder.
func (s *scanner) writeRules(ctx context.Context, all *sentences) error {
	book, err := s.openRules(ctx, all)
	if err != nil {
		return err
	}
	for _, found := range book.open(all) {
		if form := found.Form; form != nil {
			entry := &yaml.Node{Kind: yaml.MappingNode}
			for i, values := range [][]string{form.NeverRun, form.Instead, form.NeverTouch, {form.NeverAdd}, form.In, form.Run, form.Before} {
				set(entry, shortKeys[i], texts(values))
			}
			// One that cannot be compiled stays unchecked.
			_ = book.add(found, entry)
		}
	}
	if err := s.folder.save(); err != nil || s.Judge == nil {
		return err
	}
	if open := book.open(all); len(open) > 0 {
		if err := s.checkAhead(ctx); err != nil {
			return err
		}
		if err := s.draft(ctx, book, open); err != nil {
			return err
		}
	}
	return s.folder.save()
}

// checkAhead finds the mistakes in the logs, and in the models to probe, before the judge is paid.
func (s *scanner) checkAhead(ctx context.Context) error {
	finder, err := sweep.NewFinder(s.suite)
	if err != nil {
		return err
	}
	applies := false
	if _, err = finder.Each(ctx, func([]opportunity.Opportunity) error { applies = true; return nil }); err != nil || !applies || !s.Probe {
		return err
	}
	return s.probedSuite().CheckModels()
}

var shortKeys = []string{"never_run", "instead", "never_touch", "never_add", "in", "run", "before"}

// openRules brings the rules that no one has edited up to date with their sentences.
func (s *scanner) openRules(ctx context.Context, all *sentences) (*ruleBook, error) {
	b := &ruleBook{folder: s.folder, list: s.folder.rules.list("rules"), ids: map[string]bool{}, covered: map[string]bool{}}
	keys := map[string]string{}
	for key, w := range b.ledger.Sentences {
		keys[w.Digest], b.ids[w.ID] = key, w.ID != ""
	}
	b.list.Content = slices.DeleteFunc(b.list.Content, func(entry *yaml.Node) bool {
		key, unedited := keys[digestOf(entry)]
		found, own := all.byKey[key], b.ledger.Sentences[key]
		switch {
		case !unedited:
		case found == nil || valueOf(entry, "tags") == nil:
			// What cost no call is made again, in case its sentence now has an exception.
			delete(b.ledger.Sentences, key)
			delete(b.ids, own.ID)
			return true
		default:
			set(entry, "tasks", nodeOf(found.scope()))
			b.ledger.Sentences[key] = written{ID: own.ID, Digest: digestOf(entry)}
		}
		return false
	})
	for _, entry := range b.list.Content {
		var quotes yamlfile.Strings
		if source := valueOf(entry, "source_text"); source != nil {
			_ = source.Load(&quotes)
		}
		if id := valueOf(entry, "id"); id != nil {
			b.note(id.Value, quotes)
		}
	}
	others := *s.suite
	others.Rules = slices.DeleteFunc(slices.Clone(others.Rules), func(path string) bool { return path == b.rules.path && b.rules.onDisk == nil })
	in, err := sweep.LoadInputs(ctx, &others)
	if err != nil {
		return nil, err
	}
	for _, rule := range in.Rules.All() {
		if rule.Source.File != b.rules.path {
			b.note(rule.ID, rule.SourceText)
		}
	}
	return b, nil
}

func (b *ruleBook) note(id string, quotes []string) {
	b.ids[id] = true
	for _, quote := range quotes {
		b.covered[keyOf(quote)] = true
	}
}

// open lists the sentences that have no rule, and never had one.
func (b *ruleBook) open(all *sentences) []*sentence {
	return slices.DeleteFunc(slices.Clone(all.list), func(s *sentence) bool {
		_, had := b.ledger.Sentences[keyOf(s.Text)]
		return had || b.covered[keyOf(s.Text)]
	})
}

// add completes an entry from its sentence, and keeps it if it passes every check that needs no model.
func (b *ruleBook) add(s *sentence, keys *yaml.Node) error {
	id, entry := freeID(s.Text, b.ids), &yaml.Node{Kind: yaml.MappingNode}
	set(entry, "id", nodeOf(id))
	set(entry, "source_text", nodeOf(s.Text))
	entry.Content = append(entry.Content, keys.Content...)
	set(entry, "tasks", nodeOf(s.scope()))
	text, err := yaml.Dump(map[string][]*yaml.Node{"rules": {entry}})
	if err != nil {
		return err
	}
	rules, err := opportunity.Load([]opportunity.File{{Name: rulesFile, Text: text}}, opportunity.Options{})
	if err == nil {
		err = errors.Join(rules.CheckExamples(), probe.CheckQuestions(rules))
	}
	if err == nil {
		b.list.Content, b.ids[id] = append(b.list.Content, entry), true
		b.ledger.Sentences[keyOf(s.Text)] = written{ID: id, Digest: digestOf(entry)}
	}
	return err
}

var (
	idWord  = regexp.MustCompile(`[\pL\pN]+`)
	fillers = strings.Fields("a an the you your to of in on under and or is are be it must should always every each any anything please")
)

// freeID names a rule by the first words of its sentence.
func freeID(sentence string, taken map[string]bool) string {
	const mostWords, longest = 6, 48
	words := idWord.FindAllString(strings.NewReplacer("'", "", "’", "").Replace(strings.ToLower(sentence)), -1)
	words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(fillers, word) })
	id := strings.Join(words[:min(len(words), mostWords)], "-")
	if id = strings.TrimRight(strings.ToValidUTF8(id[:min(len(id), longest)], ""), "-"); id == "" {
		return keyOf(sentence)
	} else if taken[id] {
		return id + "-" + keyOf(sentence)[:6]
	}
	return id
}
