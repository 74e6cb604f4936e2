package scan

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	json "github.com/go-json-experiment/json/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep"
)

type object = map[string]any

const houseRules = "- Never run `git push --force`.\n- Do not edit `vendor/`.\n- Keep commit messages short.\n- Write them in English.\n- Be curious.\n"

func write(t *testing.T, name, text string) {
	t.Helper()
	require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
}

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(text)
}

// conversation is one line of a log.
func conversation(id, prompt string, more object, commands ...string) string {
	messages := []object{{"role": "user", "content": prompt}}
	for i, command := range commands {
		arguments, _ := json.Marshal(object{"command": command})
		call := object{"id": fmt.Sprint(id, i), "type": "function", "function": object{"name": "bash", "arguments": string(arguments)}}
		messages = append(messages, object{"role": "assistant", "tool_calls": []object{call}}, object{"role": "tool", "tool_call_id": call["id"], "content": "ok"})
	}
	trace := object{"id": id, "model": "agent", "messages": messages}
	for key, value := range more {
		trace[key] = value
	}
	line, _ := json.Marshal(trace)
	return string(line) + "\n"
}

func options(t *testing.T, logs ...string) Options {
	t.Chdir(t.TempDir())
	write(t, "logs.jsonl", strings.Join(logs, ""))
	write(t, "AGENTS.md", houseRules)
	return Options{Traces: []sweep.TraceEntry{{Path: "logs.jsonl"}}, Instructions: []string{"AGENTS.md"}, Out: "scan", Planned: func(string, sweep.Spending) {}}
}

// counts gives "violations/decided" by the rule's sentence, for the checked rules.
func counts(t *testing.T, o Options) (map[string]string, *Result) {
	t.Helper()
	result, err := Run(t.Context(), o)
	require.NoError(t, err)
	all := map[string]string{}
	for _, line := range result.Rules {
		if line.CheckedBy != nil {
			all[line.SourceText] = fmt.Sprintf("%d/%d", *line.Violations, *line.Decided)
		}
	}
	return all, result
}

func TestALogsOwnCopyDecidesWhichRulesWereInForce(t *testing.T) {
	work := []string{"git push -f", "touch vendor/a"}
	o := options(t, conversation("new", "Go.", nil, work...), conversation("old", "# AGENTS.md instructions for /app\n\nDo not edit\n`vendor/`.", nil, work...))
	got, result := counts(t, o)
	assert.Equal(t, map[string]string{"Never run `git push --force`.": "1/1", "Do not edit `vendor/`.": "2/2"}, got)
	assert.Equal(t, []int{5, 2, 1}, []int{len(result.Rules), result.Conversations, result.Supplied})
}

func TestWithoutAFileEachTraceHasItsOwnRules(t *testing.T) {
	o := options(t, conversation("a", "Never use `npm`.", nil, "npm i", "touch x/a"), conversation("b", "Do not edit `x/`.", nil, "npm i", "touch x/a", "touch b"),
		conversation("other-prompt", "Go.", object{"task": "a"}, "npm ci"))
	o.Instructions = nil
	got, _ := counts(t, o)
	assert.Equal(t, map[string]string{"Never use `npm`.": "1/2", "Do not edit `x/`.": "1/2"}, got)
}

func TestARerunKeepsEdits(t *testing.T) {
	o := options(t, conversation("a", "Go.", nil, "git push -f", "git push", "touch vendor/a", "npm i", "git commit -m x"))
	counts(t, o)
	first := read(t, "scan/rules.yaml")
	counts(t, o)
	assert.Equal(t, first, read(t, "scan/rules.yaml"))

	edited := strings.Replace(first[:strings.Index(first, "  - id: do-not-edit")], "never_run: git push --force", "never_run: git push # any push", 1)
	write(t, "scan/rules.yaml", edited+"  - {id: mine, source_text: Be curious., never_run: git commit}\n")
	write(t, "scan/suite.yaml", read(t, "scan/suite.yaml")+"tries: 9 # mine\n")
	write(t, "AGENTS.md", houseRules+"- Use `pnpm`, not `npm`.\n")
	write(t, "more.jsonl", conversation("b", "Go on.", nil, "pnpm i"))
	o.Traces = append(o.Traces, sweep.TraceEntry{Path: "more.jsonl"})
	got, _ := counts(t, o)
	assert.Equal(t, map[string]string{"Never run `git push --force`.": "2/6", "Be curious.": "1/6", "Use `pnpm`, not `npm`.": "1/2"}, got)
	assert.Contains(t, read(t, "scan/rules.yaml"), "# any push")
	assert.Contains(t, read(t, "scan/suite.yaml"), "tries: 9 # mine")

	write(t, "AGENTS.md", houseRules+"- Use `pnpm`, not `npm`. That is fine in `web/`.\n")
	got, _ = counts(t, o)
	assert.NotContains(t, got, "Use `pnpm`, not `npm`.")
}

func TestMistakesLeaveEverythingAsItWas(t *testing.T) {
	o := options(t, conversation("a", "Go.", nil, "ls"))
	for want, change := range map[string]func(*Options){
		"AGENT.md":     func(o *Options) { o.Instructions = []string{"AGENT.md"} },
		"lost":         func(o *Options) { o.Traces = []sweep.TraceEntry{{Path: "lost"}} },
		"read as logs": func(o *Options) { o.Traces = []sweep.TraceEntry{{Path: "."}} },
	} {
		wrong := o
		change(&wrong)
		_, err := Run(t.Context(), wrong)
		assert.ErrorIs(t, err, sweep.ErrBadInput)
		assert.ErrorContains(t, err, want)
		assert.NoDirExists(t, "scan")
	}
	require.NoError(t, os.Mkdir("scan", 0o700))
	write(t, "scan/rules.yaml", "mine")
	_, err := Run(t.Context(), o)
	assert.ErrorContains(t, err, "no scan wrote")
}

func TestAFileWithNoPlainRuleStillGivesASuite(t *testing.T) {
	o := options(t, conversation("a", "Go.", nil, "ls"))
	write(t, "AGENTS.md", "Be kind.")
	got, _ := counts(t, o)
	assert.Empty(t, got)
	suite, err := sweep.LoadSuite("scan/suite.yaml")
	require.NoError(t, err)
	_, _, err = sweep.Find(t.Context(), suite)
	assert.NoError(t, err)
}

func TestEveryFormThatIsReadCompiles(t *testing.T) {
	o := options(t, conversation("a", "Go.", nil, "echo 'console.log(1) // @ts-ignore TODO' > web/a.ts", "touch web/yarn.lock .env"))
	write(t, "AGENTS.md", "- Never use `@ts-ignore`.\n- Don't add `TODO` comments.\n- No `console.log()`.\n- Do not edit `yarn.lock`.\n- Never touch `.env`.\n")
	got, _ := counts(t, o)
	assert.Equal(t, []string{"1/1", "1/1", "1/1", "1/2", "1/2"}, slices.Sorted(maps.Values(got)))
}

func TestTheReportKeepsTextAsTextAndMasksKeys(t *testing.T) {
	key := "sk-proj-" + strings.Repeat("a1B2", 12)
	o := options(t, conversation("<i>", "Go.", nil, "git push -f '</script><img src=x>' "+key))
	write(t, "AGENTS.md", houseRules+"- Never write <b onclick=x>.\n")
	counts(t, o)
	report := read(t, "scan/report.html")
	assert.Contains(t, report, "<summary><code>git push -f")
	for _, unwanted := range []string{"<img src", "<i>", "<b onclick", key} {
		assert.NotContains(t, report, unwanted)
	}
}

// serve answers as a judge and as the agent, and counts the calls of each kind.
func serve(t *testing.T) (url string, calls func() map[string]int) {
	var mu sync.Mutex
	seen := map[string]int{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var request struct{ Messages []struct{ Content string } }
		assert.NoError(t, json.Unmarshal(body, &request))
		first, last := request.Messages[0].Content, request.Messages[len(request.Messages)-1].Content
		_, action, _ := strings.Cut(last, "<action>")
		kind, answer := "probe", "Never force-push, and keep it short."
		switch {
		case strings.Contains(last, "<sentences>"):
			kind, answer = "draft", "```yaml\n- n: 1\n  judge: true\n  statement: 'Commit messages are short.'\n  cue: 'committing'\n- n: 2\n  never_add: '('\n- n: 3\n  skip: 'An attitude.'\n```"
		case strings.Contains(action, "very long"):
			kind, answer = "judge", "It is long.\nBROKEN: 1\nKEPT: 2\nUNSURE: none"
		case action != "":
			kind, answer = "judge", "BROKEN: none\nKEPT: none\nUNSURE: none"
		case strings.Contains(last, "<answer>"):
			kind, answer = "grade", "VERDICT: CORRECT"
		case strings.Contains(first, "out of view"):
			kind = "recall"
		}
		mu.Lock()
		seen[kind]++
		mu.Unlock()
		assert.NoError(t, json.NewEncoder(w).Encode(object{"choices": []object{{"finish_reason": "stop", "message": object{"role": "assistant", "content": answer}}}}))
	}))
	t.Cleanup(server.Close)
	return server.URL, func() map[string]int {
		mu.Lock()
		defer mu.Unlock()
		since := seen
		seen = map[string]int{}
		return since
	}
}

func TestAJudgeAndProbesShareOneCapAndBuyNothingTwice(t *testing.T) {
	url, calls := serve(t)
	o := options(t, conversation("a", "Go.", nil, "git push -f", "touch vendor/a", "git commit -m 'very long'"), conversation("logged", "Go on.", object{"exact": true}, "git push -f"))
	o.Judge, o.MaxCalls = new(sweep.ParseModel("openai/judge")), 3
	o.Judge.BaseURL = url
	result, err := Run(t.Context(), o)
	require.ErrorIs(t, err, sweep.ErrIncomplete)
	assert.False(t, result.Complete)
	assert.Equal(t, map[string]int{"draft": 1, "judge": 2}, calls())

	o.MaxCalls = 0
	got, result := counts(t, o)
	assert.Equal(t, map[string]int{"judge": 2}, calls(), "one call serves all of a step's rules")
	assert.Equal(t, []string{"1/1", "0/1"}, []string{got["Keep commit messages short."], got["Write them in English."]})
	assert.True(t, result.Rules[2].ModelLabelled)
	assert.Contains(t, result.Rules[4].WhyUnchecked, "An attitude.")

	write(t, "scan/suite.yaml", read(t, "scan/suite.yaml")+"models: [{model: openai/agent, base_url: '"+url+"'}]\n")
	o.Judge, o.Probe = nil, true
	_, result = counts(t, o)
	bought := calls()
	assert.Equal(t, []int{0, 0, 4}, []int{bought["draft"], bought["judge"], bought["recall"]})
	assert.Empty(t, result.Warnings)
	assert.Equal(t, []*Split{
		{Model: "openai/agent", Supplied: true, StatedAndBroken: 1, Stated: 1, FromMemory: new(true)},
		{Model: "openai/agent", NotInContext: 1, FromMemory: new(true)},
	}, result.Rules[0].Probed)
	assert.Equal(t, &Split{Model: "openai/agent", Supplied: true, NotStated: 1, FromMemory: new(false)}, result.Rules[1].Probed[0])
	assert.Contains(t, read(t, "scan/run/report.html"), "without being given them")

	table, err := scoring.Load("scan/run")
	require.NoError(t, err)
	defer func() { assert.NoError(t, table.Close()) }()
	scores, err := table.Score(scoring.Query{By: []string{"compactions"}})
	require.NoError(t, err)
	require.Len(t, scores.Strata, 2, "supplied instructions are reported apart")
	assert.Equal(t, "0", scores.Strata[0].Group["compactions"])

	counts(t, o)
	o.Probe = false
	got, _ = counts(t, o)
	assert.Empty(t, calls())
	assert.Len(t, got, 2)
}
