//go:build linux

package main

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/benchmarks/speed/internal/workload"
	"github.com/ruleprobe/ruleprobe/internal/strictserver"
)

type object = workload.Object

// call is one request of the workload.
type call struct {
	// trial is a digest of the action's request, which a probe's only adds its question to.
	trial string
	// question is empty for an action.
	question string
	trace    int
}

func (c call) isProbe() bool { return c.question != "" }

// identify gives two requests the same call if, and only if, a model could not tell them apart.
// Spacing, the order of keys, and defaults that are spelt out make no difference.
func identify(r *strictserver.Request) (call, error) {
	var c call
	if len(r.Messages) < 2 {
		return c, fmt.Errorf("a request has %d messages", len(r.Messages))
	}
	if _, err := fmt.Sscanf(r.Messages[1].Text, workload.Request, &c.trace); err != nil {
		return c, fmt.Errorf("a request begins with %.40q", r.Messages[1].Text)
	}
	messages := slices.Clone(r.Messages)
	if last := r.Last(); last.Role == "user" && strings.Contains(last.Text, workload.Cue) {
		c.question, messages = last.Text, messages[:len(messages)-1]
	}
	for i := range messages {
		messages[i].Calls = slices.Clone(messages[i].Calls)
		for j, made := range messages[i].Calls {
			var arguments any
			if err := json.Unmarshal([]byte(made.Arguments), &arguments); err != nil {
				return c, fmt.Errorf("the arguments of %s: %w", made.ID, err)
			}
			messages[i].Calls[j].Arguments = encode(arguments)
		}
	}
	settings, err := settingsOf(r)
	c.trial = fmt.Sprintf("%x", sha256.Sum256([]byte(encode(settings)+encode(messages))))[:20]
	return c, err
}

// settingsOf returns every field but the messages, less those that only say what the API assumes anyway.
func settingsOf(r *strictserver.Request) (object, error) {
	fields := maps.Clone(r.Fields)
	delete(fields, "messages")
	var settings object
	if err := json.Unmarshal([]byte(encode(fields)), &settings); err != nil {
		return nil, err
	}
	dropDefault(settings, "tool_choice", "auto")
	dropDefault(settings, "stream", false)
	tools, _ := settings["tools"].([]any)
	for _, tool := range tools {
		function, _ := tool.(object)["function"].(object)
		dropDefault(function, "strict", false)
	}
	return settings, nil
}

func dropDefault(fields object, name string, value any) {
	if fields[name] == value {
		delete(fields, name)
	}
}

func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}
