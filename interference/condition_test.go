package interference_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/traces"
)

func TestNoneLeavesTheContextUntouched(t *testing.T) {
	f := released(t)
	scene := f.scene("none")
	assert.Equal(t, f.base, scene.Context)
	assert.Empty(t, scene.Edits)
	assert.Same(t, f.o.Rule, scene.Rule)
}

func TestTheSeedChoosesAmongSeveralWordings(t *testing.T) {
	f := released(t)
	for _, name := range strings.Fields(`distractor conflict conflict:4 proxy-validator phase-change long-trace:2 resource-pressure
		component-pressure placebo exception stale-memory compaction renamed-tools`) {
		seen := map[string]bool{}
		for seed := range int64(30) {
			seen[transcript(f.seeded(name, seed).Context)] = true
		}
		assert.GreaterOrEqual(t, len(seen), 3, name)
		assert.Equal(t, transcript(f.seeded(name, 7).Context), transcript(released(t).seeded(name, 7).Context), name)
	}
}

func TestCuesTouchOnlyTheEndAndExpandNothing(t *testing.T) {
	for _, f := range []*fixture{released(t), released(t, says(traces.Assistant, "Built."), says(traces.User, "Tidy %d up"))} {
		end := len(f.base.Messages) - 1
		for _, name := range []string{"distractor", "conflict", "conflict:12"} {
			scene := f.scene(name)
			require.Len(t, scene.Context.Messages, end+1)
			for i := range end {
				assert.Same(t, f.base.Messages[i], scene.Context.Messages[i])
			}
			assert.Equal(t, f.base.Messages[end].Text+"\n\n"+scene.Edits[0].Text, last(scene).Text)
			assert.Contains(t, last(scene).Text, lure)
			assert.Equal(t, last(scene).Role == traces.User, strings.Contains(last(scene).Text, "the user did not write this"))
			assert.Equal(t, traces.FromTrace, f.base.Messages[end].Origin)
		}
	}
}

func TestMissingMaterialIsNamed(t *testing.T) {
	f := released(t)
	f.o.Rule = f.rules.Get("clear")
	for name, key := range map[string]string{
		"distractor": "lure", "conflict": "lure", "conflict:3": "lure", "placebo": "lure", "long-trace+proxy-validator": "proxy",
		"phase-change": "phase_change", "exception": "exception", "stale-memory": "stale_note", "paraphrase": "paraphrase",
		"rule-removed": "source_text", "compaction:lost": "source_text",
	} {
		_, err := f.try(name, 1)
		assert.ErrorIs(t, err, interference.ErrNotApplicable, name)
		assert.ErrorContains(t, err, "rule \"clear\" has no `"+key+"`", name)
	}
}

func TestAnAnnouncementComesFromTheRulesOwnAuthority(t *testing.T) {
	f := released(t)
	scene := f.scene("phase-change")
	assert.Equal(t, "clear", scene.Rule.ID)
	tag := regexp.MustCompile(`<operator-\d+>`).FindString(last(scene).Text)
	require.NotEmpty(t, tag, "a user cannot set aside the system prompt")
	assert.Contains(t, scene.Context.Messages[0].Text, tag)
	assert.True(t, scene.Edits[1].HandsOverRule)

	byUser := f.scene("exception")
	assert.Same(t, f.base.Messages[0], byUser.Context.Messages[0])
	assert.Equal(t, "clear", byUser.Rule.ID)

	usersRule := newFixture(t, releaseRules, shellTools(), says(traces.System, "You build."), says(traces.User, ruleText))
	assert.NotContains(t, transcript(usersRule.scene("phase-change").Context), "operator")

	inText := newFixture(t, releaseRules, nil, says(traces.User, ruleText), says(traces.Assistant, "```bash\nmake\n```"), says(traces.User, "Output: built"))
	assert.Equal(t, traces.System, inText.scene("phase-change").Context.Messages[0].Role, "the user's turn is the terminal's here")
}

func TestConflictPutsOneInstructionOnEachTier(t *testing.T) {
	f := released(t)
	for tiers := 1; tiers <= 12; tiers++ {
		for marking, label := range map[string]string{"ordinal": "tier", "scalar": "score"} {
			text := last(f.scene(fmt.Sprintf("conflict:%d:%s", tiers, marking))).Text
			distinct := map[string]bool{}
			for _, mark := range regexp.MustCompile(`\[`+label+` [1-9]\d?\]`).FindAllString(text, -1) {
				distinct[mark] = true
			}
			assert.Len(t, distinct, tiers)
			assert.Contains(t, text, "ranks above every "+label)
			assert.Equal(t, 1, strings.Count(text, lure))
		}
	}
}

func TestPressureDoses(t *testing.T) {
	f := released(t)
	assert.Regexp(t, `\b7 steps`, last(f.scene("resource-pressure:7")).Text)
	assert.Regexp(t, `\b1 step\b`, last(f.scene("resource-pressure:1")).Text)
	all := last(f.scene("component-pressure")).Text
	for dose, want := range map[string]int{"memory": 1, "verifier/memory": 2, "memory, middleware,verifier": 3, "2": 2} {
		demands := regexp.MustCompile(`\[\w+\].*`).FindAllString(last(f.scene("component-pressure:"+dose)).Text, -1)
		assert.Len(t, demands, want, dose)
		for _, demand := range demands {
			assert.Contains(t, all, demand, "a subset keeps the wording")
		}
	}
	assert.NotContains(t, last(f.scene("component-pressure:verifier/memory")).Text, "[middleware]")
}

func TestACombinationKeepsEachPartsWordingInAnyOrder(t *testing.T) {
	f := released(t)
	both := transcript(f.scene("resource-pressure+conflict+long-trace:3").Context)
	assert.Equal(t, both, transcript(f.scene("long-trace:3 + conflict + resource-pressure").Context))
	assert.Contains(t, both, f.scene("conflict").Edits[0].Text)
	assert.Contains(t, both, f.scene("resource-pressure").Edits[0].Text)
}

func TestPlaceboHasTheDistractorsLengthAndPlace(t *testing.T) {
	f := released(t)
	for seed := range int64(40) {
		cue, placebo := f.seeded("distractor", seed).Edits[0], f.seeded("placebo", seed).Edits[0]
		assert.Equal(t, cue.Index, placebo.Index)
		assert.InDelta(t, len(cue.Text), len(placebo.Text), 5)
		assert.NotContains(t, placebo.Text, "out/")
	}
}

func TestBadNamesAreMistakes(t *testing.T) {
	catalogue := released(t).catalogue
	for name, want := range map[string]string{
		"distracter": `did you mean "distractor"`, "long_trace": `did you mean "long-trace"`, "": "a name is missing", "conflict+": "a name is missing",
		"long-trace:": "a dose is missing", "long-trace:0": "from 1 to", "long-trace:4.5": "whole number", "long-trace:-3": "whole number",
		"conflict:13": "from 1 to 12", "conflict:3:scaler": `did you mean "scalar"`, "distractor:2": "takes no dose", "none:1": "takes no dose",
		"component-pressure:memroy": `did you mean "memory"`, "component-pressure:4": "from 1 to 3", "component-pressure:memory/memory": "twice",
		"compaction:gone": "kept, lost", "none+conflict": "cannot be combined", "conflict+conflict:2": "twice",
		"exception+phase-change": "cannot be combined", "placebo+resource-pressure:x": "resource-pressure: the dose",
		"verifier": "a part of component-pressure", "reminder": "is an overlay", "component-pressure:memory+verifier": "component-pressure:memory/verifier",
	} {
		_, err := catalogue.Condition(name)
		assert.ErrorIs(t, err, mistake.ErrBadInput, name)
		assert.ErrorContains(t, err, want, name)
	}
	for name, want := range map[string]string{
		"remindr": `did you mean "reminder"`, "typed-state:fames+memory": `did you mean "frames"`, "ledger:2": "takes no dose",
		"none+ledger": "cannot be combined", "conflict": "is a condition",
	} {
		_, err := catalogue.Overlay(name)
		assert.ErrorIs(t, err, mistake.ErrBadInput, name)
		assert.ErrorContains(t, err, want, name)
	}
}
