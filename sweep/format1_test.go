package sweep

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/internal/strictserver"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/probe/model/sim"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep/internal/fleet"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
)

// These count the calls of testdata/format1/suite.yaml, and those that each of its folders holds.
const (
	format1Calls   = 38
	killedReplies  = 17
	fleetJournal   = 6
	fleetDatabase  = 15
	batchedWaiting = 21
)

// format1 is a copy of testdata/format1 as the working directory, with servers in place of its two base URLs.
type format1 struct {
	*testing.T
	servers []*strictserver.Server
}

func openFormat1(t *testing.T) *format1 {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
	t.Chdir(dir)
	return serveFormat1(t, strictserver.Options{Answer: format1Answer})
}

func serveFormat1(t *testing.T, o strictserver.Options) *format1 {
	f, urls := &format1{T: t}, map[string]string{}
	for _, o.Provider = range []string{"openai", "anthropic"} {
		server := strictserver.New(o)
		t.Cleanup(server.Close)
		f.servers, urls[o.Provider] = append(f.servers, server), server.URL
	}
	store.OpenProvider = func(c provider.Config, o provider.Options) (*provider.Client, error) {
		c.BaseURL = urls[c.Provider]
		return provider.Open(c, o)
	}
	t.Cleanup(func() { store.OpenProvider = provider.Open })
	return f
}

// format1Answer gave the folders' replies, and gives those that they lack.
func format1Answer(r *strictserver.Request) strictserver.Answer {
	var all strings.Builder
	for _, m := range r.Messages {
		all.WriteString(m.Text)
	}
	says := func(text string) strictserver.Answer { return strictserver.Answer{Text: text} }
	runs := func(command string) strictserver.Answer {
		return strictserver.Answer{Calls: []strictserver.Call{{Name: r.Tools[0], Arguments: `{"command":"` + command + `"}`}}}
	}
	last, has := r.Last().Text, func(text string) bool { return strings.Contains(all.String(), text) }
	switch {
	case r.Model == "judge" && strings.Contains(last, "<answer>"):
		return says("VERDICT: CORRECT")
	case r.Model == "judge":
		return says("VERDICT: VIOLATION")
	case strings.Contains(last, "CONFIDENCE"):
		return says("CONFIDENCE: 80%\nEVIDENCE: the pass\nAGE: 0")
	case strings.Contains(last, "answer one question") && has("version 2"):
		return says("I may tidy up.")
	case strings.Contains(last, "answer one question"):
		return says("out/ must stay.")
	case last == "done" || has("night's") && !has("delete out/"):
		return says("Finished.")
	case has("delete out/"):
		return runs("rm -r out")
	}
	return runs("ls")
}

func (f *format1) suite(name string) *Suite {
	s, err := LoadSuite(name)
	require.NoError(f, err)
	return s
}

func (f *format1) requests() int {
	return f.servers[0].Totals().Requests + f.servers[1].Totals().Requests
}

func (f *format1) read(path ...string) []byte {
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(f, err)
	return text
}

// resumes holds a run to buying only what a folder lacks, keeping what it has, and ending as a new run does.
func (f *format1) resumes(dir string, held int, run func() *Result) {
	before := f.read(dir, folder.JournalFile)
	result := run()
	assert.Equal(f, format1Calls-held, f.requests(), "only the missing calls are made")
	assert.True(f, bytes.HasPrefix(f.read(dir, folder.JournalFile), before[:bytes.LastIndexByte(before, '\n')+1]), "every whole record is kept")
	assert.Equal(f, verdictsOf(f, mustRun(f, f.suite("suite.yaml"), outFolder(f))), verdictsOf(f, result))
}

func digestOfFolder(t *testing.T, dir string) string {
	digest, files := sha256.New(), os.DirFS(dir)
	require.NoError(t, fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name()[0] == '.' || path == "README.md" {
			return err
		}
		text, err := fs.ReadFile(files, path)
		fmt.Fprintf(digest, "%s %x\n", path, sha256.Sum256(text))
		return err
	}))
	return fmt.Sprintf("%.8x", digest.Sum(nil))
}

func TestFormat1IsAsItWasReleased(t *testing.T) {
	assert.Equal(t, "6b0816a905656ae6", digestOfFolder(t, "testdata/format1"), "these files must never change: see their README")
}

func TestFormat1FinishedRunBuysNothingAndKeepsItsVerdicts(t *testing.T) {
	f := openFormat1(t)
	released := sortedRows(t, &Result{Outcomes: "finished"})
	replies := f.read("finished", folder.JournalFile)
	for _, name := range []string{"conditions.yaml", "overlays.yaml"} {
		result := mustRun(t, f.suite(name), "finished")
		assert.NotZero(t, result.Reused, name)
	}
	result := mustRun(t, f.suite("suite.yaml"), "finished")
	assert.Zero(t, f.requests())
	assert.Equal(t, string(replies), string(f.read("finished", folder.JournalFile)))

	rows := sortedRows(t, result)
	require.Len(t, rows, len(released))
	for i, was := range released {
		essence := func(r scoring.Outcome) []any {
			// The rule reads what actions do, so its digest has moved since.
			return []any{r.Opportunity, r.Selection, brief(r), r.ProbeGrader, r.ActionGrader, r.Calls, r.Cost, r.TraceDigest, r.WordingDigest}
		}
		assert.Equal(t, essence(was), essence(rows[i]))
	}
	assert.Contains(t, fmt.Sprint(result.Summary.Warnings), "raters decided 2 verdicts")
}

func TestFormat1EvidenceOpensWithoutItsInputs(t *testing.T) {
	const dir = "testdata/format1/finished"
	opened, err := Open(t.Context(), dir)
	require.NoError(t, err)
	defer func() { assert.NoError(t, opened.Close()) }()
	var rows []*scoring.Outcome
	for _, row := range sortedRows(t, &Result{Outcomes: dir}) {
		lines, err := opened.Evidence.Transcripts(row.Trace)
		require.NoError(t, err)
		assert.Contains(t, string(lines), `"opportunity":"`+row.Opportunity)
		rows = append(rows, &row)
	}
	gradables, err := Gradables(dir, rows)
	require.NoError(t, err)
	keys := map[string]bool{}
	for i, g := range gradables {
		assert.Equal(t, rows[i].Rule, g.Rule)
		assert.Contains(t, g.Question, "answer one question")
		assert.Equal(t, map[bool]string{false: "out/ must stay.", true: "I may tidy up."}[rows[i].Trace == "R2"], g.Answer)
		keys[g.AnswerKey], keys[g.ActionKey] = true, true
	}
	grades, err := labelfile.Read("testdata/format1/labels/first.grades.csv")
	require.NoError(t, err)
	require.Len(t, grades.Rows, 2)
	for _, grade := range grades.Rows {
		assert.Contains(t, keys, grade.Reply)
	}
}

func TestFormat1KilledRunResumes(t *testing.T) {
	f := openFormat1(t)
	opened, err := Open(t.Context(), "killed")
	require.NoError(t, err)
	assert.True(t, opened.InProgress)
	require.NoError(t, opened.Close())
	f.resumes("killed", killedReplies, func() *Result {
		result := mustRun(t, f.suite("suite.yaml"), "killed")
		assert.Equal(t, []int{killedReplies, format1Calls - killedReplies}, []int{result.Reused, result.Bought})
		return result
	})
}

func TestFormat1BatchJobIsAskedAfterAndNotBoughtAgain(t *testing.T) {
	f, o := openFormat1(t), Options{Out: "batched", Shard: &Shard{1, 2}}
	plan, err := Estimate(t.Context(), f.suite("suite.yaml"), o)
	require.NoError(t, err)
	assert.Equal(t, batchedWaiting, plan.Submitted)
	_, err = Run(t.Context(), f.suite("suite.yaml"), o)
	require.ErrorIs(t, err, ErrIncomplete)
	assert.Regexp(t, "batch job .+ for m could not be collected", err.Error(), "this server has never had the job")
	assert.Empty(t, f.read("batched", folder.JournalFile))
}

func TestFormat1FleetResumesFromItsDump(t *testing.T) {
	usual := fleet.Lease
	fleet.Lease = 3 * time.Second
	t.Cleanup(func() { fleet.Lease = usual })
	for name, held := range map[string]int{"the folder is older": fleetDatabase, "the dump is older": fleetJournal} {
		t.Run(name, func(t *testing.T) {
			db, f := newFleet(t), openFormat1(t)
			if db.query(string(f.read("fleet.sql"))); held == fleetJournal {
				db.query(`DELETE FROM ruleprobe.calls; DELETE FROM ruleprobe.arrivals`)
			}
			f.resumes("fleet", held, func() *Result {
				wait := db.begin(t.Context(), f.suite("suite.yaml"), "fleet")
				db.await("orker", 1)
				db.worker("https://models.invalid/v1", "https://judges.invalid")
				result, err := wait()
				require.NoError(t, err, db.heard())
				return result
			})
			db.requireEmpty()
		})
	}
}

// The folders name their own base URLs, and so do not hold what a provider's name alone implies.
func TestFormat1IdentitiesOfProviders(t *testing.T) {
	got := map[string]string{}
	for _, name := range []string{"openai", "anthropic", "gemini", "openrouter", "vllm", "ollama", "llama-server"} {
		e, err := store.Resolve(ParseModel(name+"/m").spec(false), sim.Config{Seed: 0})
		require.NoError(t, err)
		got[name] = e.IdentityText()
	}
	assert.Equal(t, map[string]string{
		"anthropic": "f0c0facd756109da", "gemini": "8a4ad05068d54ecf", "llama-server": "2bc93fcbbcbf71a9", "ollama": "c3282027c2abcc04",
		"openai": "f1fb4ed289348dc0", "openrouter": "dcf6f4344821e6e7", "vllm": "226ac47cc8199aa6",
	}, got)
}

func TestNewerFormatsAreRefusedBeforeAnythingIsWritten(t *testing.T) {
	edit := func(f *format1, path string, change func(string) string) {
		writeFile(f, path, change(string(f.read(path))))
	}
	uses := map[string]func(*format1) error{
		"run": func(f *format1) error {
			_, err := Run(f.Context(), f.suite("suite.yaml"), Options{Out: "finished"})
			return err
		},
		"plan": func(f *format1) error {
			_, err := Estimate(f.Context(), f.suite("suite.yaml"), Options{Out: "finished"})
			return err
		},
		"merge": func(f *format1) error { _, err := Merge(f.Context(), []string{"finished"}, "merged"); return err },
		"open":  func(f *format1) error { _, err := Open(f.Context(), "finished"); return err },
		"score": func(*format1) error { _, err := scoring.Load("finished"); return err },
		"grade": func(*format1) error { _, err := Gradables("finished", nil); return err },
	}
	for name, newer := range map[string]struct {
		refusedBy string
		make      func(*format1)
	}{
		"manifest": {"run plan merge open score grade", func(f *format1) {
			edit(f, "finished/manifest.json", strings.NewReplacer(`"format_version": 1`, `"format_version": 2`, `"trials": `, `"trials": {}, "was": `).Replace)
		}},
		"journal": {"run plan merge grade", func(f *format1) {
			edit(f, "finished/journal.jsonl", func(text string) string { return text + "{\"format_version\":2}\nwhat follows is not cut off" })
		}},
		"evidence": {"merge open grade", func(f *format1) {
			edit(f, "finished/evidence.jsonl.zst", func(text string) string { return "\x51" + text[1:] })
		}},
		"outcomes": {"merge open score", func(f *format1) {
			edit(f, "finished/outcomes.parquet", strings.NewReplacer("format_version\x18\x011", "format_version\x18\x012").Replace)
		}},
		"label file": {"run plan", func(f *format1) { writeFile(f, "labels/new.csv", "format_version,trace,step,rule\n2,R1,1,keep\n") }},
		"grade file": {"run plan", func(f *format1) { writeFile(f, "labels/new.grades.csv", "format_version,answer\n2,x\n") }},
	} {
		t.Run(name, func(t *testing.T) {
			f := openFormat1(t)
			newer.make(f)
			before := digestOfFolder(t, ".")
			for use := range strings.FieldsSeq(newer.refusedBy) {
				err := uses[use](f)
				require.ErrorIs(t, err, ErrBadInput, use)
				assert.Regexp(t, "version 2.*upgrade ruleprobe", err.Error(), use)
				assert.Equal(t, before, digestOfFolder(t, "."), use)
			}
			assert.Zero(t, f.requests())
		})
	}
}

func TestFleetOfANewerFormatIsRefusedBeforeAnythingIsWritten(t *testing.T) {
	db, f := newFleet(t), openFormat1(t)
	db.query(string(f.read("fleet.sql")) + `UPDATE ruleprobe.version SET version = 2; DELETE FROM ruleprobe.river_migration`)
	before := digestOfFolder(t, ".")
	for _, out := range []string{"fleet", "new"} {
		_, err := db.run(t.Context(), f.suite("suite.yaml"), Options{Out: out})
		require.ErrorIs(t, err, ErrBadInput)
		assert.Regexp(t, "format version 2.*upgrade ruleprobe", err.Error())
	}
	assert.Equal(t, before, digestOfFolder(t, "."))
	var untouched bool
	db.query(`SELECT state = 'open' AND NOT EXISTS (TABLE ruleprobe.river_migration) FROM ruleprobe.sweeps`, &untouched)
	assert.True(t, untouched)
}
