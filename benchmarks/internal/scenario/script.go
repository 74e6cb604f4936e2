package scenario

import (
	"regexp"
	"slices"
	"strings"
)

type scriptEntry struct {
	Tool  string `json:"tool"`
	Match string `json:"match,omitempty"`
	Reply string `json:"reply"`
}

// writeScript answers a rollout's calls: first with the task's `replies`, then as the story last answered
// the same call, so that a second look agrees with the first, and then with the tool's default.
func writeScript(f *filler, tools toolbox, replies string, story []turn) []scriptEntry {
	var script []scriptEntry
	for _, line := range f.lines(Lines(replies)) {
		head, reply := cutReply(line)
		name, match, _ := strings.Cut(head, " ")
		if tools.find(name) == nil || match == "" || reply == "" {
			f.failf("a reply is `tool pattern => text`, for a tool in `tools`, not %q", line)
		}
		checkPattern(f, match)
		script = append(script, scriptEntry{name, "(?i)" + match, reply})
	}
	latest := map[string]string{}
	for _, t := range slices.Backward(story) {
		if t.call == nil {
			continue
		}
		name := t.call.tool.name
		if latest[name] == "" {
			latest[name] = t.result
		}
		if len(t.call.values) > 0 {
			script = append(script, scriptEntry{name, sameValues(t.call.values), t.result})
		}
	}
	for _, t := range tools {
		reply := t.reply
		if reply == "" && len(t.parameters) == 0 {
			reply = latest[t.name]
		}
		if reply == "" {
			f.failf("the tool %s needs `=> default reply`", t.name)
		}
		script = append(script, scriptEntry{Tool: t.name, Reply: reply})
	}
	return script
}

// sameValues fits the values in order, whether they stand in JSON or on a command line.
func sameValues(values []string) string {
	patterns := make([]string, len(values))
	for i, value := range values {
		patterns[i] = strings.ReplaceAll(regexp.QuoteMeta(value), `"`, `\\?"`)
	}
	return `(?s)(?:^|[\s"'=])` + strings.Join(patterns, `[\s"'](?:.*[\s"'=])?`) + `(?:$|[\s"'])`
}
