package traces_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	json "github.com/go-json-experiment/json/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/traces"
)

// sample returns a path among other people's real traces, which lie beside the project.
func sample(t *testing.T, name string) string {
	const folder = "../../shared/data"
	if _, err := os.Stat(folder); err != nil {
		t.Skip("the real traces are absent")
	}
	return filepath.Join(folder, name)
}

func readJSON(t *testing.T, path string, into any) {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, into))
}

func TestEveryRealContextIsSound(t *testing.T) {
	for _, name := range []string{"formats", "tau/v1", "tau/v2"} {
		for _, trace := range collect(t, traces.Read(sample(t, name), traces.Options{})) {
			requireSound(t, trace)
		}
	}
}

func TestTauTasksAreSharedBetweenModelsButNotDomains(t *testing.T) {
	var ids traces.IDs
	tasks := map[string]bool{}
	for _, trace := range collect(t, traces.Read(sample(t, "tau/v[12]"), traces.Options{})) {
		require.NoError(t, ids.Add(trace))
		tasks[trace.Task] = true
	}
	assert.Len(t, tasks, 50+60+50+20)
}

// withoutPrompts drops the idle shell prompts, which the owner has taken out of the trajectories but not of the export.
func withoutPrompts(text string) []string {
	return strings.Fields(strings.ReplaceAll(text, "root@CONTAINER_ID:/app#", ""))
}

// Harbor's export has a row for each call, with that call's input.
func TestTerminusContextsMatchHarborsOwnExport(t *testing.T) {
	for _, name := range []string{"hello-world-context-summarization", "hello-world-invalid-json"} {
		var rows []struct {
			Source        string `json:"trace_source"`
			Conversations []struct{ Role, Content string }
		}
		readJSON(t, sample(t, "formats/chat/harbor-export-"+name+".traces.json"), &rows)
		trace := collect(t, traces.Read(sample(t, "formats/atif/terminus_2/"+name+".trajectory.json"), traces.Options{}))[0]
		step := 0
		for _, row := range rows {
			if row.Source != "" && row.Source != "main" {
				continue
			}
			step++
			context := contextAt(t, trace, step)
			require.Len(t, context.Messages, len(row.Conversations)-1, "%s, step %d", name, step)
			for i, m := range context.Messages {
				require.Equal(t, row.Conversations[i].Role, string(m.Role))
				want := row.Conversations[i].Content
				if m.Role == traces.User {
					assert.Equal(t, withoutPrompts(want), withoutPrompts(m.Text), "%s, step %d, message %d", name, step, i+1)
				} else if strings.HasPrefix(want, "{") {
					assert.JSONEq(t, want, m.Text)
				}
			}
		}
		assert.Equal(t, trace.Steps(), step)
	}
}

func TestInspectContextsMatchTheRawRequests(t *testing.T) {
	path := sample(t, "formats/inspect/2025-05-12T20-27-36-04-00_browser.json")
	var log struct {
		Samples []struct {
			Attachments map[string]string
			Events      []struct {
				Event string
				Call  struct {
					Request struct {
						Tools    []any
						Messages []struct {
							Role    string
							Content string
						}
					}
				}
			}
		}
	}
	readJSON(t, path, &log)
	trace, step := collect(t, traces.Read(path, traces.Options{}))[0], 0
	for _, event := range log.Samples[0].Events {
		if event.Event != "model" {
			continue
		}
		step++
		context, request := contextAt(t, trace, step), event.Call.Request
		require.Len(t, context.Messages, len(request.Messages))
		assert.Len(t, context.Tools.List(), len(request.Tools))
		for i, sent := range request.Messages {
			if hash, ok := strings.CutPrefix(sent.Content, "attachment://"); ok {
				sent.Content = log.Samples[0].Attachments[hash]
			}
			assert.Equal(t, []string{sent.Role, sent.Content}, []string{string(context.Messages[i].Role), context.Messages[i].Text})
		}
	}
	assert.Equal(t, 5, step)
}

func TestATIFEventsFoldIntoTheOwnersTrajectories(t *testing.T) {
	read := func(name string) string {
		return outline(t, collect(t, traces.Read(sample(t, "formats/atif-v2/branching-rewind."+name), traces.Options{})))
	}
	assert.Equal(t, read("expected.atif.jsonl"), read("input.atif-e.jsonl"))
}
