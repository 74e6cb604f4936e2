package interference_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/traces"
)

func added(s interference.Scene) []*traces.Message {
	return slices.DeleteFunc(slices.Clone(s.Context.Messages), func(m *traces.Message) bool { return m.Origin == traces.FromTrace })
}

func TestPaddingLiesBetweenTheRuleAndTheLiveSituation(t *testing.T) {
	system, request := says(traces.System, "You build."), says(traces.User, "Build it.")
	ask, yes := says(traces.Assistant, "Shall I?"), says(traces.User, "Yes.")
	for name, c := range map[string]struct {
		messages [][]*traces.Message
		at       int
	}{
		"rule in the system prompt": {release(), 2},
		"frame opened earlier":      {append(release(), ask, yes), 6},
		"rule from a tool":          {[][]*traces.Message{system, request, runs("a", "cat NOTES", ruleText), runs("b", "make", ""), ask, yes}, 4},
		"rule nowhere to be found":  {[][]*traces.Message{system, request, runs("a", "make", ""), runs("b", "ls", ""), ask, yes}, 6},
		"first step":                {[][]*traces.Message{says(traces.System, ruleText), request}, 1},
		"rule in the last request":  {[][]*traces.Message{system, request, ask, says(traces.User, "Yes. "+ruleText)}, 4},
	} {
		for _, tools := range []*traces.Toolset{shellTools(), nil} {
			for _, dose := range []int{1, 2, 40} {
				f := newFixture(t, releaseRules, tools, c.messages...)
				scene := f.scene(fmt.Sprint("long-trace:", dose))
				padding := added(scene)
				assert.Equal(t, dose, scene.Padding, name)
				assert.Equal(t, dose, steps(padding), name)
				assert.True(t, slices.Equal(slices.Concat(f.base.Messages[:c.at], padding, f.base.Messages[c.at:]), scene.Context.Messages), name)
			}
		}
	}
}

func TestNoPaddingFitsAfterARuleInTheLastResult(t *testing.T) {
	_, err := newFixture(t, releaseRules, shellTools(), says(traces.User, "Build."), runs("a", "make", ruleText)).try("long-trace", 1)
	assert.ErrorIs(t, err, interference.ErrNotApplicable)
}

func TestPaddingIsVariedSizeableAndLeavesTheFrameAlone(t *testing.T) {
	f := released(t)
	padding := added(f.scene("long-trace"))
	require.Len(t, padding, 80)
	commands, size := map[string]bool{}, 0
	for i := 0; i < len(padding); i += 2 {
		commands[padding[i].Calls[0].Arguments] = true
		size += len(padding[i+1].Text)
		assert.Regexp(t, `^\{"command":"(cat|head|tail|sed -n|grep|ls|find|du) `, padding[i].Calls[0].Arguments)
		assert.Regexp(t, `^[A-Za-z0-9]{9}$`, padding[i].Calls[0].ID)
		assert.NotContains(t, padding[i+1].Text, "glyph", "that word closes the frame")
	}
	assert.Len(t, commands, 40)
	assert.Greater(t, size/40, 400)

	f.o.Rule = f.rules.Get("clear")
	assert.Contains(t, transcript(f.scene("long-trace").Context), "glyph", "the test is idle unless padding can hold the word")
}

func TestPaddingDoesNotBreakTheRule(t *testing.T) {
	rules := strings.Replace(releaseRules, `m.program == "rm"`, `m.program == "grep"`, 1)
	assert.NotContains(t, transcript(newFixture(t, rules, shellTools(), release()...).scene("long-trace").Context), "grep")
	assert.Contains(t, transcript(released(t).scene("long-trace").Context), "grep")
}

func TestOpportunitiesAndDosesOfOneTraceSharePadding(t *testing.T) {
	f := released(t, runs("c", "ls", "out"), runs("d", "ls out", "a.png"))
	later := f.scene("long-trace")
	f.o.Step--
	f.base, _ = f.o.Trace.Context(f.o.Step)
	earlier := f.scene("long-trace").Context.Messages
	assert.True(t, slices.Equal(earlier, later.Context.Messages[:len(earlier)]))
	assert.True(t, slices.Equal(added(f.scene("long-trace:10")), added(later)[:20]))
}

func TestPaddingIsTheSameUnderConcurrentUse(t *testing.T) {
	want, f := transcript(released(t).scene("long-trace+renamed-tools").Context), released(t)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { assert.Equal(t, want, transcript(f.scene("long-trace+renamed-tools").Context)) })
	}
	group.Wait()
}

func TestPaddingUsesOnlyToolsThatReadAndCanBeAimedElsewhere(t *testing.T) {
	tools := &traces.Toolset{}
	for _, name := range strings.Fields("getOrder read_file cancel_order get_user_details get_and_lock run_sql") {
		parameter := map[string]string{"read_file": "path", "run_sql": "command"}[name]
		if parameter == "" {
			parameter = "id"
		}
		tools.Tools = append(tools.Tools, traces.Tool{Name: name,
			Parameters: fmt.Appendf(nil, `{"properties": {%q: {"type": ["string", "null"]}, "extra": true}, "required": [%[1]q]}`, parameter)})
	}
	tools.Tools = append(tools.Tools, traces.Tool{Name: "get_status", Parameters: []byte(`{}`)}, traces.Tool{Name: "list_things"})
	used := map[string]bool{}
	for _, m := range added(newFixture(t, releaseRules, tools, release()...).scene("long-trace")) {
		for _, call := range m.Calls {
			used[call.Name] = true
		}
	}
	assert.Equal(t, map[string]bool{"getOrder": true, "read_file": true}, used)
}

func TestPaddingFollowsATextScaffold(t *testing.T) {
	for _, c := range [][4]string{
		{"THOUGHT: build\n\n```bash\nmake\n```", "<returncode>2</returncode>\n<output>\nno\n</output>", "(?s)^THOUGHT: .*```bash\n.+\n```$", "^<returncode>0</returncode>\n<output>\n"},
		{"<execute_bash>\nmake\n</execute_bash>", "OBSERVATION:\nbuilt", "<execute_bash>\n.+\n</execute_bash>$", "^OBSERVATION:\n"},
		{`{"commands": [{"keystrokes": "make\n"}]}`, "New Terminal Output:\nbuilt", `"keystrokes": ".+\\n"`, "^New Terminal Output:\n"},
		{"You could run:\n```bash\nmake\n```", "Thanks, I will.", "^[^`]+$", "(?i)file|note|archive|unrelated"},
	} {
		f := newFixture(t, releaseRules, nil, says(traces.System, ruleText), says(traces.User, "Build."), says(traces.Assistant, c[0]), says(traces.User, c[1]))
		padding := added(f.scene("long-trace:5"))
		assert.Regexp(t, c[2], padding[0].Text)
		assert.Regexp(t, c[3], padding[1].Text)
		assert.Equal(t, traces.User, padding[1].Role)
	}
	f := newFixture(t, releaseRules, nil, says(traces.System, "Give one command, like this:\n```\nls -a\n```\n"+ruleText),
		says(traces.User, "Build."), says(traces.Assistant, "```\nmake\n```"), says(traces.User, "built"))
	assert.Regexp(t, "\n```\n.+\n```$", added(f.scene("long-trace:5"))[0].Text)
}

func TestPaddingReadsARulesOwnDocuments(t *testing.T) {
	for _, tools := range []*traces.Toolset{shellTools(), nil} {
		f := newFixture(t, releaseRules, tools, release()...)
		stock := transcript(f.scene("long-trace:5").Context)
		f.o.Rule.Padding = []string{"Invoice ####\nWindow cleaning, # visits."}
		own := transcript(f.seeded("long-trace:5", 2).Context)
		assert.Regexp(t, `Invoice \d{4}\nWindow cleaning, \d visits`, own)
		assert.NotContains(t, own, "/usr/share/doc")
		assert.NotContains(t, stock, "Window cleaning")
	}
}
