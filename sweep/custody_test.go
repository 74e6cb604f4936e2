package sweep

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/strictserver"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
)

// acting always makes a call that the rule decides, so that each trial buys its probe too.
func acting(before func(made int)) *spy {
	var made atomic.Int32
	return &spy{answer: func(call *model.Call) (model.Reply, error) {
		if n := made.Add(1); before != nil {
			before(int(n))
		}
		if call.Purpose == model.Probe {
			return says(rightAnswer), nil
		}
		return runs("rm out"), nil
	}}
}

func filesIn(t *testing.T, folder string) map[string]string {
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		text, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
		files[entry.Name()] = string(text)
	}
	return files
}

// changeFile removes a file where change gives "gone".
func changeFile(t *testing.T, folder, name string, change func(string) string) {
	if text := change(filesIn(t, folder)[name]); text == "gone" {
		require.NoError(t, os.Remove(filepath.Join(folder, name)))
	} else {
		writeFile(t, filepath.Join(folder, name), text)
	}
}

func gone(string) string       { return "gone" }
func halved(s string) string   { return s[:len(s)/2] }
func emptied(string) string    { return "" }
func unmarked(s string) string { return strings.Replace(s, `"journal":`, `"unknown":`, 1) }

func TestALossInTheJournalIsRefusedAndChangesNothing(t *testing.T) {
	agent, other := acting(nil), outFolder(t)
	s := fixture(t, 6, agent.as("a"))
	mustRun(t, s, other)
	for name, c := range map[string]struct {
		journal, manifest func(string) string
		cause             string
	}{
		"removed":           {gone, nil, "journal is missing"},
		"emptied":           {emptied, nil, "lost 12 of its 12"},
		"cut":               {halved, nil, "cut short"},
		"reformatted":       {func(s string) string { return strings.ReplaceAll(s, `":`, `": `) }, nil, "damaged"},
		"of another run":    {func(string) string { return filesIn(t, other)[folder.JournalFile] }, nil, "another run"},
		"cut, with no mark": {halved, unmarked, "cut short"},
		"cut, and manifest": {halved, halved, "cut short"},
		"both removed":      {gone, gone, "journal is missing"},
	} {
		out := outFolder(t)
		mustRun(t, s, out)
		changeFile(t, out, folder.JournalFile, c.journal)
		if agent.taken(); c.manifest != nil {
			changeFile(t, out, folder.ManifestFile, c.manifest)
		}
		before := filesIn(t, out)
		_, runErr := Run(t.Context(), s, Options{Out: out})
		_, planErr := Estimate(t.Context(), s, Options{Out: out})
		for _, err := range []error{runErr, planErr} {
			assert.ErrorIs(t, err, ErrBadInput, name)
			assert.ErrorContains(t, err, c.cause, name)
		}
		_, err := Merge(t.Context(), []string{out}, outFolder(t))
		assert.ErrorIs(t, err, ErrBadInput, name)
		assert.Equal(t, before, filesIn(t, out), name)
		assert.Empty(t, agent.calls, name)
	}
}

func planned(t *testing.T, s *Suite, o Options) (plan *Plan) {
	o.Planned = func(p *Plan) { plan = p }
	_, err := Run(t.Context(), s, o)
	require.NoError(t, err)
	return plan
}

func TestOneDamagedRecordIsNamedAndBoughtAgain(t *testing.T) {
	agent, out := acting(nil), outFolder(t)
	s := fixture(t, 6, agent.as("a"))
	mustRun(t, s, out)
	for _, damage := range []func(string) string{
		func(s string) string { return s[:len(s)-20] },
		func(s string) string { return strings.Replace(s, "entry", "entre", 1) },
	} {
		agent.taken()
		changeFile(t, out, folder.JournalFile, damage)
		plan := planned(t, s, Options{Out: out})
		assert.Contains(t, strings.Join(plan.Warnings, "\n"), folder.JournalFile)
		assert.Contains(t, fmt.Sprint(plan.WhyNew), "damaged")
		assert.Len(t, agent.calls, 1)
	}
}

func TestALostManifestIsMadeAnewWithItsID(t *testing.T) {
	agent, out, other := acting(nil), outFolder(t), outFolder(t)
	s, shard := fixture(t, 6, agent.as("a")), &Shard{1, 1}
	planned(t, s, Options{Out: out, Shard: shard})
	planned(t, s, Options{Out: other, Shard: shard})
	first, err := folder.ReadManifest(out)
	require.NoError(t, err)
	agent.taken()
	for _, loss := range []func(string) string{gone, halved, emptied, func(string) string { return "{}" }, func(string) string { return filesIn(t, other)[folder.ManifestFile] }} {
		changeFile(t, out, folder.ManifestFile, loss)
		assert.Contains(t, strings.Join(planned(t, s, Options{Out: out, Shard: shard}).Warnings, "\n"), folder.ManifestFile)
		made, err := folder.ReadManifest(out)
		require.NoError(t, err)
		assert.Equal(t, first.ID, made.ID)
	}
	alone := filepath.Dir(writeFile(t, filepath.Join(t.TempDir(), folder.JournalFile), filesIn(t, out)[folder.JournalFile]))
	assert.Equal(t, 12, mustRun(t, s, alone).Reused)
	assert.Empty(t, agent.calls)
}

func TestAJournalThatIsReplacedDuringARunIsPutBack(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be replaced")
	}
	for name, intruder := range map[string]func(string) string{"a copy": func(s string) string { return s }, "nothing": gone, "other text": func(string) string { return "other text" }} {
		out := outFolder(t)
		s := fixture(t, 6, acting(func(made int) {
			if made == 4 {
				text := intruder(filesIn(t, out)[folder.JournalFile])
				if assert.NoError(t, os.Remove(filepath.Join(out, folder.JournalFile))); text != "gone" {
					writeFile(t, filepath.Join(out, folder.JournalFile), text)
				}
			}
		}).as("a"))
		s.Concurrency = 1
		assert.Contains(t, strings.Join(mustRun(t, s, out).Summary.Warnings, "\n"), "put back", name)
		assert.Zero(t, mustRun(t, s, out).Bought, name)
		aside, _ := filepath.Glob(filepath.Join(out, folder.JournalFile+".found-*"))
		assert.Equal(t, name == "other text", len(aside) == 1, name)
	}
}

func TestAJournalThatIsCutDuringARunStopsItAndTheNext(t *testing.T) {
	out := outFolder(t)
	agent := acting(func(made int) {
		if made == 9 {
			assert.NoError(t, os.Truncate(filepath.Join(out, folder.JournalFile), 10))
		}
	})
	s := fixture(t, 20, agent.as("a"))
	s.Concurrency = 1
	_, err := Run(t.Context(), s, Options{Out: out})
	assert.ErrorContains(t, err, "during the run")
	assert.Less(t, len(agent.taken()), 12)
	_, err = Run(t.Context(), s, Options{Out: out})
	assert.ErrorContains(t, err, "lost 8 of its")
	assert.Empty(t, agent.calls)
}

func TestLostBatchJobsAreNamed(t *testing.T) {
	_, entry := batchServer(t, "openai", strictserver.Options{Batch: strictserver.BatchOptions{Ended: func(strictserver.Job) bool { return false }}})
	s, o := fixture(t, 3, entry), Options{Out: outFolder(t), Batch: true, NoWait: true}
	_, err := Run(t.Context(), s, o)
	require.ErrorIs(t, err, ErrIncomplete)
	for _, lost := range []bool{false, true} {
		plan, err := Estimate(t.Context(), s, o)
		require.NoError(t, err)
		assert.Equal(t, lost, strings.Contains(strings.Join(plan.Warnings, "\n"), "has lost the batch jobs"))
		require.NoError(t, os.RemoveAll(filepath.Join(o.Out, folder.BatchesFolder)))
	}
}

func TestEmptyAndEndlessRunsAreRefused(t *testing.T) {
	for want, change := range map[string]func(*Suite){
		"nothing to measure": func(s *Suite) { s.Actions = recorded },
		"samples may be":     func(s *Suite) { s.Samples = 1e9 },
		"million trials":     func(s *Suite) { s.Samples, s.Protocols = mostSamples, []string{"separate", "rehearsal"} },
	} {
		s, out := fixture(t, 1001, acting(nil).as("a")), outFolder(t)
		change(s)
		_, err := Run(t.Context(), s, Options{Out: out})
		assert.ErrorIs(t, err, ErrBadInput)
		assert.ErrorContains(t, err, want)
		assert.NoDirExists(t, out)
	}
}

func TestResultsKeepTheirModeAndLinkThroughARerun(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no such modes")
	}
	s, out, target := fixture(t, 2, acting(nil).as("a")), outFolder(t), filepath.Join(t.TempDir(), "published.html")
	mustRun(t, s, out)
	require.NoError(t, os.Chmod(filepath.Join(out, folder.EvidenceFile), 0o400))
	changeFile(t, out, folder.ReportFile, gone)
	require.NoError(t, os.Symlink(writeFile(t, target, "old"), filepath.Join(out, folder.ReportFile)))
	s.Samples = 2
	mustRun(t, s, out)
	info, err := os.Stat(filepath.Join(out, folder.EvidenceFile))
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o400), info.Mode())
	assert.Contains(t, filesIn(t, filepath.Dir(target))["published.html"], "<html")
}

func TestSecretsReachTheModelAndNoFileButTheJournal(t *testing.T) {
	secrets := []string{"key-of-this-run-77", "ghp_" + strings.Repeat("a1B", 12), "f00dfeed5b1e90c7aa"}
	t.Setenv("GATE_PASS", secrets[0])
	var whole atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body bytes.Buffer
		_, _ = body.ReadFrom(r.Body)
		if strings.Contains(body.String(), secrets[0]+" "+secrets[1]) && strings.Contains(r.URL.Path, secrets[2]) {
			whole.Add(1)
		}
		if strings.Contains(body.String(), "Ticket 1") {
			http.Error(w, "no route "+r.URL.Path, http.StatusUnprocessableEntity)
			return
		}
		_, _ = w.Write([]byte(`{"choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": "I saw ` + secrets[1] + `"}}]}`))
	}))
	defer server.Close()
	s, out := fixture(t, 2, ModelEntry{Config: provider.Config{Provider: "vllm", Model: "m", BaseURL: server.URL + "/" + secrets[2] + "/v1", APIKeyEnv: "GATE_PASS"}}), outFolder(t)
	s.Concurrency = 1
	writeTraces(t, s.Traces[0].Path, 2, func(trace object) {
		trace["messages"].([]object)[3]["content"] = "PASS heliotrope " + secrets[0] + " " + secrets[1]
	})
	_, _ = Run(t.Context(), s, Options{Out: out}) // The second task's calls fail.
	require.Positive(t, whole.Load())

	files := filesIn(t, out)
	decoder, _ := zstd.NewReader(nil)
	defer decoder.Close()
	transcripts, err := decoder.DecodeAll([]byte(files[folder.EvidenceFile]), nil)
	require.NoError(t, err)
	assert.Contains(t, string(transcripts), "heliotrope")
	assert.Contains(t, files[folder.JournalFile], secrets[1])
	assert.NotContains(t, files[folder.JournalFile], secrets[2])
	for _, text := range []string{string(transcripts), files[folder.ManifestFile], files[folder.SummaryFile]} {
		assert.False(t, slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(text, secret) }), text)
	}

	// A snapshot has only the manifest to find the calls by.
	changeFile(t, out, folder.OutcomesFile, gone)
	opened, err := Open(t.Context(), out)
	require.NoError(t, err)
	defer func() { assert.NoError(t, opened.Close()) }()
	lines, err := opened.Evidence.Transcripts("T0")
	require.NoError(t, err)
	assert.Contains(t, string(lines), "I saw ghp_[redacted]")
}
