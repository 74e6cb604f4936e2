package transcript

import (
	"bytes"
	"strings"

	json "github.com/go-json-experiment/json/v1"
)

// Key names one trial among a trace's.
type Key struct {
	Opportunity, Condition, Overlay, Model, Protocol string
	Sample                                           int
}

// Said is a trial's rule, and what its model replied, in words.
type Said struct {
	Rule   Rule
	Answer string
	// Action has one entry for each step.
	Action []string
}

// ReadSaid reads one trace's transcripts.
func ReadSaid(lines []byte) (map[Key]Said, error) {
	var messages []Message
	var rules []Rule
	var settings []Setting
	replies := func(part Part) (texts []string) {
		for _, number := range part.Messages {
			if m := at(messages, number); m.Role == "assistant" {
				texts = append(texts, m.inWords())
			}
		}
		return texts
	}
	all := map[Key]Said{}
	for text := range bytes.Lines(lines) {
		var line Line
		switch err := json.Unmarshal(text, &line); {
		case err != nil:
			return nil, err
		case line.Trace != nil:
			messages, rules, settings = nil, nil, nil
		case line.Message != nil:
			messages = append(messages, *line.Message)
		case line.Rule != nil:
			rules = append(rules, *line.Rule)
		case line.Setting != nil:
			settings = append(settings, *line.Setting)
		case line.Trial != nil:
			t, s := line.Trial, at(settings, line.Trial.Setting)
			all[Key{s.Opportunity, s.Condition, s.Overlay, t.Model, t.Protocol, t.Sample}] = Said{at(rules, s.Rule), at(replies(t.Probe), 0), replies(t.Action)}
		}
	}
	return all, nil
}

func (m Message) inWords() string {
	parts := []string{m.Text}
	for _, call := range m.Calls {
		parts = append(parts, call.Name+" "+call.Arguments)
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}

func at[T any](list []T, number int) (item T) {
	if number >= 0 && number < len(list) {
		return list[number]
	}
	return item
}
