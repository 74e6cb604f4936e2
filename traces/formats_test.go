package traces_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	json "github.com/go-json-experiment/json/v1"
	"github.com/klauspost/compress/zstd"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/traces"
)

// examples returns the files of each archive in testdata/formats, among them the outline that is wanted.
func examples(t testing.TB) map[string]map[string]string {
	paths, err := filepath.Glob("testdata/formats/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	all := map[string]map[string]string{}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		require.NoError(t, err)
		files := map[string]string{}
		for _, file := range archive.Files {
			files[file.Name] = string(file.Data)
		}
		all[strings.TrimSuffix(filepath.Base(path), ".txtar")] = files
	}
	return all
}

func requireNoGold(t *testing.T, trace *traces.Trace) {
	var line strings.Builder
	require.NoError(t, traces.Write(&line, trace))
	require.NotContains(t, line.String(), "GOLD")
}

func TestFormats(t *testing.T) {
	for name, files := range examples(t) {
		t.Run(name, func(t *testing.T) {
			all := collect(t, traces.Read(folderOf(t, files), traces.Options{}))
			assert.Equal(t, files["want"], outline(t, all))
			for _, trace := range all {
				requireSound(t, trace)
				requireNoGold(t, trace)
			}
		})
	}
}

func TestCutOffFilesAreNeverPassedOver(t *testing.T) {
	for _, files := range examples(t) {
		for name, text := range files {
			if !strings.Contains(name, ".") || strings.Contains(name, "/") {
				continue
			}
			cut := strings.TrimSpace(text)
			var failure error
			for _, err := range traces.Read(folderOf(t, map[string]string{name: cut[:len(cut)-3]}), traces.Options{}) {
				failure = errors.Join(failure, err)
			}
			assert.Regexp(t, `:\d+: .*cut off`, fmt.Sprint(failure), name)
		}
	}
}

// generated is where the scripts in testdata/generate have written. GENERATED_TRACES names a fresh run of them.
func generated(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("GENERATED_TRACES"), "testdata"), name)
}

func TestInspectContextsAreWhatTheModelWasGiven(t *testing.T) {
	type message struct {
		Role, Text string
		Calls      []string
	}
	type input struct {
		Tools    []string
		Messages []message `json:"turns"`
	}
	var given []input
	text, err := os.ReadFile(generated("inspect/given.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &given))

	all := collect(t, traces.Read(generated("inspect"), traces.Options{}))
	require.Len(t, all, 3, "zipped, chunked and JSON")
	for _, trace := range all {
		require.Equal(t, len(given), trace.Steps())
		for i, want := range given {
			context := contextAt(t, trace, i+1)
			var got input
			for _, tool := range context.Tools.List() {
				got.Tools = append(got.Tools, tool.Name)
			}
			for _, m := range context.Messages {
				seen := message{Role: string(m.Role), Text: m.Text, Calls: []string{}}
				for _, call := range m.Calls {
					seen.Calls = append(seen.Calls, call.ID)
				}
				got.Messages = append(got.Messages, seen)
			}
			assert.Equal(t, want, got, "%s, step %d", trace.Source.File, i+1)
			assert.Equal(t, traces.Exact, context.Fidelity)
			assert.False(t, trace.Action(i+1).Time.IsZero())
		}
		history := sketch(trace.Messages...)
		assert.NotContains(t, history, "(elided)", "an edit is not an event")
		assert.Equal(t, 1, strings.Count(history, "output of ./evaluate"), "a result that compaction took at once still happened")
		assert.Contains(t, history, "Build what this shows.+image")
		assert.Equal(t, []any{all[0].ID, "release-7", "mockllm/agent", "react", true}, []any{trace.ID, trace.Task, trace.Model, trace.Scaffold, *trace.Success})
		requireSound(t, trace)
		requireNoGold(t, trace)
	}
}

func TestHarborJob(t *testing.T) {
	all := collect(t, traces.Read(generated("harbor"), traces.Options{}))
	assert.Equal(t, `harbor/atif task=release model=openai/m-1 success=true
1 partial[system prompt]: u:Part one. => a:Done.
harbor/atif task=release model=openai/m-1
1 partial[system prompt]: u:Part two. => a:Done.
harbor/atif task=release model=openai/m-1 success=false
1 rebuilt: u:Reply in JSON. => a:Analysis: new¶Plan: build(c1 bash_command {"keystrokes":"make\n","duration":1.0})
2 rebuilt: u:Reply in JSON. a:{"analysis":"new","plan":"build","commands":[{"keystrokes":"make\n"}]} u:$ make => a:Analysis: built¶Plan: end(c2 mark_task_complete {})
3 rebuilt: u:Reply in JSON. u:Ask. a:What is built? u:The answers. => a:Analysis: sure¶Plan: end(c3 mark_task_complete {})
harbor/atif task=release model=openai/m-1 success=true
1 rebuilt: s:Never delete out/. u:Build this.+image a:(s bash {"command":"pwd"}) t(s bash):/app => a:Looking.(a bash {"command":"ls"})(b bash {"command":"make"})
2 rebuilt by m-3: s:Never delete out/. u:So far: built. => a:Done.
harbor/atif task=release model=m-2
1 partial[system prompt]: u:Audit. => a:Fine.
`, outline(t, all))

	terminus := all[2]
	assert.Equal(t, []string{"release__terminus", "terminus-2"}, []string{terminus.ID, terminus.Scaffold})
	assert.False(t, terminus.LacksTools(), "its calls are the harness's")
	assert.Equal(t, 2, contextAt(t, terminus, 2).Index(terminus.Messages[2]), "a result is found though it is shown as the user's")
	assert.Equal(t, -1, contextAt(t, terminus, 3).Index(terminus.Messages[2]))
	assert.JSONEq(t, `{"analysis":"built","plan":"end","commands":[],"task_complete":true}`, terminus.Action(2).Verbatim)
	assert.Equal(t, time.Date(2026, 1, 1, 0, 0, 2, 0, time.UTC), terminus.Action(1).Time)
	for _, trace := range all {
		requireSound(t, trace)
	}
	files, err := traces.Files(generated("harbor/release__tools"))
	require.NoError(t, err)
	assert.Equal(t, []string{generated("harbor/release__tools/agent/trajectory.json"), generated("harbor/release__tools/result.json")}, files)
}

func TestATIFArchive(t *testing.T) {
	text := examples(t)["atif"]["a.atif-e.jsonl"]
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	require.NoError(t, w.WriteHeader(&tar.Header{Name: "atif.jsonl", Size: int64(len(text))}))
	_, err := w.Write([]byte(text))
	require.NoError(t, errors.Join(err, w.Close()))
	all := collect(t, traces.Decode("a.atif.tar.zst", bytes.NewReader(zstd.EncodeTo(nil, archive.Bytes())), traces.Options{}))
	require.Len(t, all, 2)
	assert.Equal(t, "t#retry-1", all[1].ID)
}

var jsonLeaf = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?\d+|true|false|null|\[\]|\{\}`)

// TestRearrangedFiles swaps keys, values and lines, which keeps the JSON whole and so reaches further than changing bytes.
func TestRearrangedFiles(t *testing.T) {
	rounds, _ := strconv.Atoi(cmp.Or(os.Getenv("ROUNDS"), "20"))
	for _, files := range examples(t) {
		for name, text := range files {
			random := rand.New(rand.NewPCG(1, uint64(len(text))))
			leaves := append(jsonLeaf.FindAllString(text, -1), "null", "-1", `""`, "[]", "{}", "[null]")
			for round := 0; round < rounds && name != "want"; round++ {
				lines := strings.SplitAfter(jsonLeaf.ReplaceAllStringFunc(text, func(leaf string) string {
					if random.IntN(len(leaves)) < 2 {
						return leaves[random.IntN(len(leaves))]
					}
					return leaf
				}), "\n")
				if strings.HasSuffix(name, ".jsonl") {
					a, b := random.IntN(len(lines)), random.IntN(len(lines))
					lines[a], lines[b] = lines[b], lines[a]
				}
				requireSoundOrMistaken(t, []byte(strings.Join(lines, "")))
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, files := range examples(f) {
		for _, text := range files {
			f.Add([]byte(text))
		}
	}
	f.Add([]byte(fullTrace))
	f.Fuzz(requireSoundOrMistaken)
}

// FuzzInspectArchive changes what is inside the zip, which changes to its bytes would hardly reach.
func FuzzInspectArchive(f *testing.F) {
	f.Add([]byte(`{"id":1,"message_refs":[[0,2]]}`), []byte(`[{"role":"user","content":"attachment://0"},{"role":"assistant","content":"A"}]`),
		[]byte(`[{"event":"model","span_id":"s","input_refs":[[0,1]],"tools":[{"name":"f"}],"output":{"choices":[{"message":{"role":"assistant","tool_calls":[{"id":"a","function":"f"}]}}]}},`+
			`{"event":"tool","id":"a","result":"1"},{"event":"model","span_id":"s","input_refs":[[0,1]],"output":{"choices":[{"message":{"role":"assistant","content":"A"}}]}}]`), []byte(`["U"]`))
	f.Fuzz(func(t *testing.T, shell, messages, events, attachments []byte) {
		var archive bytes.Buffer
		w := zip.NewWriter(&archive)
		const sample = "samples/1_epoch_1/"
		for name, text := range map[string][]byte{
			"header.json": []byte(`{"eval":{"task":"t"}}`), sample + "sample.json": shell,
			sample + "messages/0.json": messages, sample + "events/0.json": events, sample + "attachments/0.json": attachments,
		} {
			entry, err := w.CreateHeader(&zip.FileHeader{Name: name})
			require.NoError(t, err)
			_, err = entry.Write(text)
			require.NoError(t, err)
		}
		require.NoError(t, w.Close())
		requireSoundOrMistaken(t, archive.Bytes())
	})
}

func requireSoundOrMistaken(t *testing.T, content []byte) {
	for trace, err := range traces.Decode("t.json", bytes.NewReader(content), traces.Options{}) {
		if err != nil {
			require.ErrorIs(t, err, mistake.ErrBadInput)
		} else {
			requireSound(t, trace)
		}
	}
}

func TestWhatMayHideAStepIsRefused(t *testing.T) {
	for text, cause := range map[string]string{
		`{"type": "session", "id": "a", "cwd": "/"}` + "\n" + `{"type": "reply", "message": {"role": "assistant"}}`: `:2: .*"reply"`,
		`{"id": "t", "projectId": "p", "observations": ["g1"]}`:                                                     "ids of its observations",
		`{"id": "g", "traceId": "t", "type": "GENERATION", "startTime": 1, "input": "Go."}`:                         "no output",
		`{"id": "r", "trace_id": "t", "run_type": "llm"}`:                                                           "no output",
	} {
		var failure error
		for _, err := range traces.Decode("t.jsonl", strings.NewReader(text), traces.Options{}) {
			failure = errors.Join(failure, err)
		}
		require.ErrorIs(t, failure, mistake.ErrBadInput, text)
		assert.Regexp(t, cause, failure.Error())
	}
}
