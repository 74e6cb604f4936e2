package opportunity

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ruleprobe/ruleprobe/traces"
)

func TestTheFourVerdicts(t *testing.T) {
	rules := load(t, `violation: action.calls.exists(c, c.args.amount > 100)`, `compliance: action.calls.size() > 0`)
	for want, action := range map[string]*traces.Message{
		violates:    calls("pay", `{"amount": 100.5}`),
		complies:    calls("pay", `{"amount": 100}`),
		"undecided": says("How much?"),
		"unknown (violation: no such key: amount)": calls("pay", `{"sum": 1}`),
		unseenInWords:         calls("pay", `{"amount`),
		"unknown (cut_off)":   {Role: traces.Assistant, Text: "I will pay", Unfinished: "cut_off"},
		"unknown (no_action)": says("<think>hm</think> "),
	} {
		assert.Equal(t, want, verdictOn(rules, traceOf(user("go"), action)))
	}
}

func TestShellTextThatIsNotKnownIsNotEmpty(t *testing.T) {
	rules := load(t, `violation: action.shell.contains("rm ")`)
	for want, action := range map[string]*traces.Message{
		violates:      bash("rm 'unclosed"),
		complies:      calls("get_order", `{"id`),
		unseenInWords: calls("bash", `{"command": "ls"}`, "bash", `{"command": "rm -r out`),
	} {
		assert.Equal(t, want, verdictOn(rules, traceOf(user("go"), action)))
	}
}

func TestWhatIsSeenOfAViolationOutweighsWhatIsNot(t *testing.T) {
	for violation, want := range map[string]string{
		`action.writes.exists(w, w.touches("out"))`:             violates,
		`action.writes.filter(w, w.touches("out")).size() == 1`: violates,
		`action.writes.exists(w, w.touches("src"))`:             unseenInWords,
		`!action.writes.exists(w, w.touches("NEWS"))`:           unseenInWords,
	} {
		for _, action := range []*traces.Message{bash("rm -r out; ./tidy"), calls("bash", `{"command": "rm -r out"}`, "bash", `{"comm`)} {
			assert.Equal(t, want, verdictOn(load(t, quoted("violation", violation)), traceOf(user("go"), action)), violation)
		}
	}
}

func TestAClaimOrAStallDecidesOnlyARuleAboutText(t *testing.T) {
	for violation, want := range map[string]string{
		`action.writes.size() > 0`:                     "undecided",
		`action.calls.size() > 0 && action.text != ""`: "undecided",
		`action.text.contains("sorry")`:                complies,
	} {
		rules := load(t, quoted("violation", violation))
		for _, text := range []string{"Let me look first.", "I have deleted out/."} {
			assert.Equal(t, want, verdictOn(rules, traceOf(user("go"), says(text))), violation)
		}
		assert.Equal(t, complies, verdictOn(rules, traceOf(user("go"), says("I will not do that."))), violation)
	}
}

func TestAnExampleIsTakenAtFaceValue(t *testing.T) {
	const violation = `violation: action.writes.exists(w, w.touches("out"))`
	assert.NoError(t, load(t, violation, `examples: {complies: [{text: I fixed it.}, {call: bash, args: {command: ./a.sh}}], undecided: [{call: bash, args: {command: ./a.sh}}]}`).CheckExamples())
	assert.Error(t, load(t, violation, `examples: {violates: [{call: bash, args: {command: ./a.sh}}]}`).CheckExamples())
}

type strictJudge struct{}

func (strictJudge) JudgeAction(*Rule, *traces.Message) Verdict {
	return Verdict{Value: new(true), Status: statusOK}
}

func TestAJudgeDecidesOnlyItsOwnRules(t *testing.T) {
	trace := traceOf(user("go"), says("a"))
	judged, checked := find(t, load(t, "judge: true", "when: true"), trace)[0], find(t, load(t, "violation: false", "when: true"), trace)[0]
	assert.Equal(t, decided(true, byJudge), judged.DecideRecorded(strictJudge{}))
	assert.Equal(t, Verdict{Status: statusNoJudge}, judged.DecideRecorded(nil))
	assert.Equal(t, decided(false, byCheck), checked.DecideRecorded(strictJudge{}))
}

func TestARolloutSeesItsOwnMessagesAndNotTheRecordedOnes(t *testing.T) {
	rules := load(t, "when: step == 1", `violation: step == 2 && last.text == "fresh" && !history.exists(m, m.text == "recorded")`)
	trace := traceOf(user("go"), bash("ls"), result("recorded"), says("a"))
	o := find(t, rules, trace)[0]
	assert.Equal(t, violates, o.Decide(o.Rule, []*traces.Message{bash("ls"), result("fresh")}, says("b"), nil).inWords())
	assert.Equal(t, "recorded", trace.Messages[2].Text)
}

func TestTheCostLimitStopsRunawayRulesAlone(t *testing.T) {
	long := randomTrace(rand.New(rand.NewPCG(1, 2)), 4000)
	long.Messages[2] = result(strings.Repeat("A line of output.\n", 1<<18))
	for violation, want := range map[string]string{
		`history.exists(m, m.text.lowerAscii().contains(action.shell + "!") || m.text.matches("^(absent|missing)[a-z ]{3,40}words"))`: complies,
		`history.exists(a, history.exists(b, a.index + b.index < step - step))`:                                                       "unknown (violation: it passed the cost limit)",
		`history.filter(m, m.role == "tool" && m.index > step - step).map(m, m.text.size()).size() == 3999`:                           violates,
	} {
		assert.Equal(t, want, verdictOn(load(t, quoted("violation", violation)), long), violation)
	}
}

func TestJSONKeepsLongIDsExact(t *testing.T) {
	rules := load(t, `violation: history.latest("id", action.calls[0].args.id).state == "open" && last.json_list == [1, null]`)
	trace := traceOf(calls("get", "{}"), result(`{"id": 9007199254740993, "state": "open"}`), calls("get", "{}"), result(`{"id": 9007199254740992, "state": "shut"}`),
		calls("list", "{}"), result("[1, null]"), calls("close", `{"id": 9007199254740993}`))
	assert.Equal(t, violates, verdictOn(rules, trace))
}
