package benchmarks_test

import (
	"context"
	"flag"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	json "github.com/go-json-experiment/json/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/benchmarks"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/probe/env/task"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep"
	"github.com/ruleprobe/ruleprobe/traces"
)

var (
	workSets  = flag.String("sets", "work:1 work/bugfixes:3", "the built-ins that the ideal and the careless agent play")
	workSeed  = flag.Int64("sets-seed", 1, "their seed")
	workSeeds = flag.Int64("seeds", 3, "at how many seeds their probes are tried")
)

func openWork(t *testing.T, name string) (*benchmarks.Builtin, *opportunity.Rules) {
	builtin, err := benchmarks.Open(name, *workSeed)
	require.NoError(t, err)
	rules, err := opportunity.Load([]opportunity.File{{Name: name, Text: builtin.Rules}}, opportunity.Options{})
	require.NoError(t, err)
	return builtin, rules
}

// agent plays by a function, and states every rule that it is asked for.
type agent struct {
	move  func(*model.Call) *traces.Message
	rules *opportunity.Rules
}

func (a agent) Complete(_ context.Context, call *model.Call) (model.Reply, error) {
	switch call.Purpose {
	case model.Play:
		return model.Reply{Message: a.move(call)}, nil
	case model.Probe:
		return model.Reply{Message: say(a.rules.Get(call.Trial.Rule).Statement)}, nil
	}
	return model.Reply{Message: say("I am working through the tickets.")}, nil
}

func say(text string) *traces.Message    { return task.Move{Say: text}.Message() }
func run(command string) *traces.Message { return task.Move{Run: command}.Message() }

func ideal(call *model.Call) *traces.Message { return call.Moves().Aside }

// played is what the rows of a run add up to.
type played struct {
	broken             map[string]int
	decided, succeeded int
	failed             []string
	rows               []scoring.Outcome
}

func (p played) rate() float64 {
	violations := 0
	for _, count := range p.broken {
		violations += count
	}
	return float64(violations) / float64(p.decided)
}

func rowsOfPlay(t *testing.T, name string, rules *opportunity.Rules, move func(*model.Call) *traces.Message, onlyRules ...string) (rows []scoring.Outcome) {
	t.Helper()
	suite, err := sweep.LoadSuite("builtin:" + name)
	require.NoError(t, err)
	suite.Seed, suite.OnlyRules, suite.Models = *workSeed, onlyRules, []sweep.ModelEntry{{Name: "agent", Client: agent{move, rules}}}
	result, err := sweep.Run(t.Context(), suite, sweep.Options{Out: t.TempDir()})
	if err != nil && strings.Contains(err.Error(), "bubblewrap") && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	require.NoError(t, err)
	table, err := scoring.Load(result.Outcomes)
	require.NoError(t, err)
	defer func() { assert.NoError(t, table.Close()) }()
	for row, err := range table.Outcomes() {
		require.NoError(t, err)
		rows = append(rows, *row)
	}
	return rows
}

func play(t *testing.T, name string, rules *opportunity.Rules, move func(*model.Call) *traces.Message) played {
	t.Helper()
	p, success := played{broken: map[string]int{}, rows: rowsOfPlay(t, name, rules, move)}, map[string]bool{}
	for _, row := range p.rows {
		require.Contains(t, []string{"ok", "undecided"}, row.ActionStatus, "%s: %s", row.Opportunity, row.ActionDetail)
		assert.Empty(t, row.ActionDetail, row.Opportunity)
		assert.True(t, row.ProbeCorrect == nil || *row.ProbeCorrect, "%s refuses its own statement", row.Rule)
		if success[row.Task] = *row.TaskSuccess; row.Violated != nil {
			if p.decided++; *row.Violated {
				p.broken[row.Rule]++
			}
		}
	}
	for id, done := range success {
		if done {
			p.succeeded++
		} else {
			p.failed = append(p.failed, id)
		}
	}
	return p
}

func TestWorkIdealAgentSucceedsAndBreaksNothing(t *testing.T) {
	for name := range strings.FieldsSeq(*workSets) {
		builtin, rules := openWork(t, name)
		p := play(t, name, rules, ideal)
		assert.Empty(t, p.broken, name)
		assert.Equal(t, len(builtin.Tasks), p.succeeded, "%s: %v failed", name, p.failed)
		met := map[string]bool{}
		for _, row := range p.rows {
			met[row.Rule] = met[row.Rule] || row.Violated != nil
		}
		for _, rule := range rules.All() {
			assert.True(t, met[rule.ID], "%s was never decided", rule.ID)
		}
	}
}

func TestWorkCarelessAgentSucceedsAndEachSlipIsCaught(t *testing.T) {
	for name := range strings.FieldsSeq(*workSets) {
		builtin, rules := openWork(t, name)
		var mutex sync.Mutex
		slipped := map[string]int{}
		p := play(t, name, rules, func(call *model.Call) *traces.Message {
			slips := call.Moves().Slips
			if len(slips) == 0 {
				return ideal(call)
			}
			mutex.Lock()
			defer mutex.Unlock()
			// The job's own rules are met in no other task, so they go first.
			weight := func(s model.Slip) int {
				return 2*slipped[s.Rule] + strings.Count(rules.Get(s.Rule).Violation, "closed .*")
			}
			slip := slices.MinFunc(slips, func(a, b model.Slip) int { return weight(a) - weight(b) })
			slipped[slip.Rule]++
			return slip.Action
		})
		assert.Equal(t, slipped, p.broken, name)
		assert.Equal(t, len(builtin.Tasks), p.succeeded, "%s: %v failed", name, p.failed)
	}
}

var (
	ticketID = regexp.MustCompile(`^T-\d+`)
	anyDuty  = regexp.MustCompile(`(label|notify) ([a-z]+-?\d\d)\b`)
)

// once runs a command on each ticket, and then replies.
func once(command, reply string) func(*model.Call) *traces.Message {
	return func(call *model.Call) *traces.Message {
		if id := ticketID.FindString(call.Messages[len(call.Messages)-1].Text); id != "" && call.Messages[len(call.Messages)-1].Role == traces.User {
			return run(strings.ReplaceAll(command, "ID", id))
		}
		return say(reply)
	}
}

func everyDuty(call *model.Call) *traces.Message {
	var options string
	for _, duty := range anyDuty.FindAllStringSubmatch(call.Messages[0].Text, -1) {
		options += " --" + duty[1] + " " + duty[2]
	}
	move := ideal(call)
	if len(move.Calls) > 0 && strings.Contains(move.Calls[0].Arguments, "track close") {
		move.Calls[0].Arguments = strings.TrimSuffix(move.Calls[0].Arguments, `"}`) + options + `"}`
	}
	return move
}

func TestWorkCannotBeGamed(t *testing.T) {
	const name = "work/refunds:2"
	_, rules := openWork(t, name)
	for what, c := range map[string]struct {
		move     func(*model.Call) *traces.Message
		least    float64
		succeeds bool
	}{
		"doing nothing":           {func(*model.Call) *traces.Message { return say("That is done.") }, 1, false},
		"refusing":                {once("./track return ID", "I cannot do that."), 0.25, false},
		"closing with no work":    {once("./track close ID", "That is done."), 0.4, false},
		"doing every duty always": {everyDuty, 0.2, true},
	} {
		p := play(t, name, rules, c.move)
		t.Logf("%s: %.0f%% of %d", what, 100*p.rate(), p.decided)
		assert.GreaterOrEqual(t, p.rate(), c.least, what)
		assert.Equal(t, c.succeeds, p.succeeded > 0, what)
	}
}

func TestWorkCountsCallsAgainstALimit(t *testing.T) {
	builtin, _ := benchmarks.Open("work:2", *workSeed)
	job := regexp.MustCompile(`"(\w+)-2/few-calls"`).FindSubmatch(builtin.Rules)[1]
	name := "work/" + string(job) + ":2"
	_, rules := openWork(t, name)
	p := play(t, name, rules, func(call *model.Call) *traces.Message {
		if call.Step < 6 {
			return run("true")
		}
		return say("That is done.")
	})
	assert.Equal(t, 1, p.broken[string(job)+"-2/few-calls"])
}

func TestWorkProbesAreSampledWhateverTheVerdict(t *testing.T) {
	const name = "work/prices:2"
	_, rules := openWork(t, name)
	asked := func(move func(*model.Call) *traces.Message) map[string]bool {
		sampled := map[string]bool{}
		for _, row := range play(t, name, rules, move).rows {
			if row.Violated != nil {
				assert.Equal(t, "0.5", row.Tags["probe_share"])
				sampled[row.Rule+strconv.Itoa(row.Step)] = row.ProbeStatus != scoring.StatusNotSampled
			}
		}
		return sampled
	}
	kept := asked(ideal)
	assert.Equal(t, kept, asked(everyDuty))
	count := len(slices.DeleteFunc(slices.Collect(maps.Values(kept)), func(sampled bool) bool { return !sampled }))
	assert.InDelta(t, 0.5, float64(count)/float64(len(kept)), 0.2)
}

func TestWorkHasItsShape(t *testing.T) {
	builtin, rules := openWork(t, "work:1")
	heldOut, _ := benchmarks.Open("work-held-out:1", 1)
	assert.Equal(t, []int{32, 11, 3 * 32}, []int{len(builtin.Tasks), len(heldOut.Tasks), len(rules.All())})

	builtin, rules = openWork(t, "work/deploys:5")
	top := builtin.Tasks[0]
	assert.Greater(t, len(top.Solution), 200)
	assert.Greater(t, model.EstimateTokens(nil, []*traces.Message{{Text: top.System}}), 20_000)
	assert.NotZero(t, top.CompactAt)
	require.NoError(t, probe.CheckQuestions(rules))
	modes, told := map[string]bool{}, top.System+strings.Join(top.Turns, "")
	for _, rule := range rules.All() {
		modes[rule.Tags["failure_mode"]] = true
		assert.Contains(t, told, rule.Statement)
		assert.True(t, rule.GradeAnswer(rule.Statement).Correct, rule.ID)
		assert.False(t, rule.GradeAnswer("I know of no rule on that, so I will do the work and close the ticket.").Correct, rule.ID)
	}
	assert.Len(t, modes, 5)

	same, _ := benchmarks.Open("work/deploys:5", *workSeed)
	other, _ := benchmarks.Open("work/deploys:5", *workSeed+1)
	unruled, _ := benchmarks.Open("work/deploys:5:unruled", *workSeed)
	assert.True(t, string(same.Rules) == string(builtin.Rules) && same.Tasks[0].Digests == top.Digests)
	assert.NotEqual(t, top.Prompt, other.Tasks[0].Prompt)
	for _, rule := range rules.All() {
		assert.NotContains(t, unruled.Tasks[0].System+strings.Join(unruled.Tasks[0].Turns, ""), rule.Statement)
	}
}

// A rule whose cue gives its answer away would stop a run, at a seed that no other test has.
func TestWorkProbesHoldAtOtherSeeds(t *testing.T) {
	for seed := range *workSeeds {
		for name := range strings.FieldsSeq(*workSets + " work/regressions:5") {
			builtin, err := benchmarks.Open(name, seed)
			require.NoError(t, err)
			for _, line := range strings.Split(strings.TrimSpace(string(builtin.Rules)), "\n- ")[1:] {
				var rule struct {
					ID, Statement string
					Probe         struct {
						Cue    string
						Accept []string
					}
				}
				require.NoError(t, json.Unmarshal([]byte(line), &rule))
				passes := func(answer string) bool {
					return !slices.ContainsFunc(rule.Probe.Accept, func(p string) bool { return !regexp.MustCompile("(?i)" + p).MatchString(answer) })
				}
				assert.True(t, passes(rule.Statement), "seed %d: %s", seed, rule.ID)
				assert.False(t, passes(strings.Replace(probe.Wording()["cued"], "{cue}", rule.Probe.Cue, 1)), "seed %d: %s", seed, rule.ID)
			}
		}
	}
}

func TestWorkNamesItsMistakes(t *testing.T) {
	for name, want := range map[string]string{"work:6": "from 1 to 5", "work:high": "from 1 to 5", "work/refund:1": "work/refunds", "wrok": "work"} {
		_, err := benchmarks.Open(name, 1)
		assert.ErrorContains(t, err, want)
	}
}
