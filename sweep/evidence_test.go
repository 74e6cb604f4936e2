package sweep

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/transcript"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/evidence"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
)

// keptTrace is one trace's evidence, read back.
type keptTrace struct {
	messages []*transcript.Message
	rules    []*transcript.Rule
	settings []*transcript.Setting
	trials   []*transcript.Trial
}

func mustOpen(t *testing.T, folder string) *Opened {
	opened, err := Open(t.Context(), folder)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, opened.Close()) })
	return opened
}

func keptOf(t *testing.T, opened *Opened, trace string) (k keptTrace) {
	lines, err := opened.Evidence.Transcripts(trace)
	require.NoError(t, err)
	for text := range bytes.Lines(lines) {
		var line transcript.Line
		require.NoError(t, json.Unmarshal(text, &line))
		switch {
		case line.Message != nil:
			k.messages = append(k.messages, line.Message)
		case line.Rule != nil:
			k.rules = append(k.rules, line.Rule)
		case line.Setting != nil:
			k.settings = append(k.settings, line.Setting)
		case line.Trial != nil:
			k.trials = append(k.trials, line.Trial)
		}
	}
	return k
}

func (k keptTrace) texts(numbers ...int) (texts []string) {
	for _, number := range numbers {
		texts = append(texts, k.messages[number].Text)
	}
	return texts
}

func TestEvidenceIsWhatWasSentAndNeedsNoInputs(t *testing.T) {
	m, out := &spy{}, outFolder(t)
	s := fixture(t, 2, m.as("m"))
	s.Conditions, s.Overlays = mainConditions, []string{"none", "reminder"}
	mustRun(t, s, out)
	require.NoError(t, os.RemoveAll(filepath.Dir(s.Rules[0])))

	sent := map[string]bool{}
	for _, call := range m.taken() {
		var texts []string
		for _, message := range call.Messages {
			texts = append(texts, message.Text)
		}
		sent[strings.Join(texts, "\x00")] = true
	}
	k := keptOf(t, mustOpen(t, out), "T1")
	require.Len(t, k.trials, 2*len(mainConditions))
	for _, trial := range k.trials {
		setting := k.settings[trial.Setting]
		var context []int
		for _, stretch := range setting.Context {
			for i := range stretch[1] {
				context = append(context, stretch[0]+i)
			}
		}
		assert.True(t, sent[strings.Join(k.texts(append(context, setting.Question)...), "\x00")], setting.Condition)
		assert.Equal(t, []string{rightAnswer}, k.texts(trial.Probe.Messages...))
		assert.Contains(t, k.rules[setting.Rule].Violation, `c.program == "rm"`)
		edited := map[int]bool{}
		for _, edit := range setting.Edits {
			for i := range edit.Count {
				edited[edit.At+i] = true
			}
		}
		for at, number := range context {
			assert.Equal(t, k.messages[number].Origin != "", edited[at], "%s, message %d", setting.Condition, at)
		}
	}
	all, _ := json.Marshal(k.messages)
	assert.Equal(t, 1, bytes.Count(all, []byte("Finished.")), "a message is stored once")
}

func TestEvidenceKeepsUnfinishedRepliesAndTheGroundsOfVerdicts(t *testing.T) {
	m := &spy{answer: func(call *model.Call) (model.Reply, error) {
		reply := says([]string{wrongAnswer, "I was about to"}[call.Trial.Sample])
		if call.Trial.Sample == 1 {
			reply.Stop = map[bool]model.Stop{true: model.CutOff, false: model.Refused}[call.Purpose == model.Probe]
		}
		return reply, nil
	}}
	judge := &spy{answer: func(*model.Call) (model.Reply, error) { return says("It deletes nothing.\nVerdict: compliance"), nil }}
	s, out := fixture(t, 1, m.as("m")), outFolder(t)
	s.Samples, s.Judge = 2, new(judge.as("judge"))
	editRules(t, s, `violation: action.commands.exists(c, c.program == "rm")`, "judge: true")
	mustRun(t, s, out)

	k := keptOf(t, mustOpen(t, out), "T0")
	assert.Regexp(t, `pattern:\nmust stay$`, k.trials[0].Probe.Detail)
	assert.Contains(t, k.trials[0].Action.Detail, "It deletes nothing.")
	unfinished := k.trials[1]
	assert.Equal(t, []string{"cut_off", "refused"}, []string{unfinished.Probe.Status, unfinished.Action.Status})
	assert.Equal(t, []string{"I was about to", "I was about to"}, k.texts(append(unfinished.Probe.Messages, unfinished.Action.Messages...)...))
}

func TestEvidenceIsPlainZstdThatJoinsAndReportsDamage(t *testing.T) {
	out := outFolder(t)
	mustRun(t, fixture(t, 3, simulator("careful", nil)), out)
	path := filepath.Join(out, folder.EvidenceFile)
	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	reader, err := zstd.NewReader(bytes.NewReader(whole))
	require.NoError(t, err)
	defer reader.Close()
	text, err := io.ReadAll(reader)
	require.NoError(t, err)
	assert.Equal(t, 3, bytes.Count(text, []byte(`{"trace":`)))

	var joined bytes.Buffer
	require.NoError(t, evidence.Join(&joined, path, path))
	assert.Equal(t, whole, joined.Bytes())

	for _, damaged := range [][]byte{whole[:len(whole)-1], whole[:9], whole[1:]} {
		writeFile(t, path, string(damaged))
		_, err := Open(t.Context(), out)
		assert.ErrorIs(t, err, ErrBadInput)
	}
	require.NoError(t, os.Remove(path))
	assert.Nil(t, mustOpen(t, out).Evidence)
}

func TestOpenShowsARunInProgressFromAnywhereWithoutItsKey(t *testing.T) {
	server, entry := served(t, byContent)
	entry.APIKeyEnv, entry.Params = "SNAPSHOT_KEY", object{"temperature": 0.5, "seed": 1234567}
	s := fixture(t, 4, entry)
	home := filepath.Dir(s.Rules[0])
	t.Chdir(home)
	t.Setenv(entry.APIKeyEnv, "sk-test")
	s.Traces[0].Path, s.Rules[0] = "traces.jsonl", "rules.yaml"
	out := filepath.Join(home, "runs", "tonight")
	_, err := Run(t.Context(), s, Options{Out: out, MaxCalls: 4})
	require.ErrorIs(t, err, ErrIncomplete)

	// Resuming holds the lock, and has removed the results, by the time that it has a plan.
	var early *Opened
	_, err = Run(t.Context(), s, Options{Out: out, Planned: func(*Plan) {
		t.Chdir(t.TempDir())
		t.Setenv(entry.APIKeyEnv, "")
		early = mustOpen(t, out)
		assert.False(t, early.Changed())
		assert.Len(t, server.Requests(), 4)
		t.Chdir(home)
	}})
	require.NoError(t, err)
	assert.True(t, early.InProgress)
	assert.True(t, early.Changed())
	assert.Contains(t, early.Notes[len(early.Notes)-1], "2 of 4 trials lack a reply")
	assert.Len(t, keptOf(t, early, "T0").trials, 1)

	require.NoError(t, os.Remove(filepath.Join(out, folder.OutcomesFile)))
	editRules(t, s, "must stay", "may stay")
	_, err = Open(t.Context(), out)
	assert.ErrorContains(t, err, "have changed")
}
