//go:build unix

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"github.com/ruleprobe/ruleprobe/internal/strictserver"
	"github.com/ruleprobe/ruleprobe/probe/env/live"
)

// TestGuides follows each page from an empty folder, block by block:
//
//   - An sh block is run, and must succeed. A page shows another exit code with `|| echo "exit $?"`.
//   - A text block is an excerpt of the last output. Spacing is free, and "..." stands for any text in a line.
//   - Any other block is a file, which the words before it name last: "Save this as `suite.yaml`:".
//     If the file exists, the block replaces its keys.
func TestGuides(t *testing.T) {
	for _, page := range []string{"README.md", "docs/guide-sweep.md", "docs/guide-release.md", "docs/guide-guard.md", "docs/guide-scan.md", "docs/tutorial.md"} {
		t.Run(filepath.Base(page), func(t *testing.T) {
			if t.Parallel(); strings.HasSuffix(page, "guard.md") && os.Getenv("CI") != "true" && live.Ready(t.Context(), live.Sandbox{}) != nil {
				t.Skip("there is no sandbox here")
			}
			(&guideReader{T: t, folder: t.TempDir()}).follow(page)
		})
	}
}

var (
	fileToSave = regexp.MustCompile("`([^`]+)`:$")
	exitLine   = regexp.MustCompile(`(?m)^exit \d+$`)
	// cloneLine is a command for a clone. It would install, download or run these very tests, so it gets a dry run.
	cloneLine = regexp.MustCompile(`(?m)^(go install|make) (.*)\n`)
)

type guideReader struct {
	*testing.T
	folder       string
	env          []string
	output       string
	unshownExits []string
}

func (r *guideReader) follow(page string) {
	for _, block := range codeBlocks(readPage(r.T, filepath.Join(repository, page))) {
		switch block.language {
		case "sh":
			r.run(block.text)
		case "text":
			r.expect(block.text)
		default:
			r.save(block)
		}
	}
	assert.Empty(r, r.unshownExits, "the page does not show these exit codes")
	assert.NotEmpty(r, r.output, "the page ran nothing")
}

// shell has no key in its environment, so a model that was not sent to a local server fails before any call.
func (r *guideReader) shell(script string) *exec.Cmd {
	cmd := exec.CommandContext(r.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = r.folder, append([]string{"PATH=" + os.Getenv("PATH")}, r.env...)
	return cmd
}

func (r *guideReader) run(script string) {
	require.Empty(r, r.unshownExits, "the page does not show these exit codes")
	if strings.Contains(script, "--rater") {
		rateEverything(r.T, r.shell("exec "+script), strings.Contains(script, "--run"))
		return
	}
	for _, line := range cloneLine.FindAllStringSubmatch(script, -1) {
		dryRun := exec.Command("sh", "-c", line[1]+" -n "+line[2])
		dryRun.Dir = repository
		output, err := dryRun.CombinedOutput()
		require.NoError(r, err, "%s%s", line[0], output)
	}
	if script = cloneLine.ReplaceAllString(script, ""); script == "" {
		return
	}
	output, err := r.shell(script).CombinedOutput()
	require.NoError(r, err, "%s\n%s", script, output)
	r.output, r.unshownExits = string(output), exitLine.FindAllString(string(output), -1)
	require.Len(r, r.unshownExits, strings.Count(script, "|| echo"), "a command that should fail did not:\n%s\n%s", script, output)
}

func (r *guideReader) expect(excerpt string) {
	rest := " " + strings.Join(strings.Fields(r.output), " ") + " "
	for line := range strings.Lines(excerpt) {
		words := strings.Join(strings.Fields(line), " ")
		if words == "" {
			continue
		}
		at := regexp.MustCompile(" " + strings.ReplaceAll(regexp.QuoteMeta(words), `\.\.\.`, ".{1,100}?") + " ").FindStringIndex(rest)
		require.NotNil(r, at, "the page shows\n%s\nwhich is not at that place in\n%s", line, r.output)
		rest = rest[at[1]-1:]
	}
	assert.Equal(r, r.unshownExits, exitLine.FindAllString(excerpt, -1))
	r.unshownExits = nil
}

func (r *guideReader) save(block codeBlock) {
	name := fileToSave.FindStringSubmatch(block.lead)
	require.NotNil(r, name, "the page does not say where to save\n%s", block.text)
	path, content := filepath.Join(r.folder, name[1]), []byte(block.text)
	if earlier, err := os.ReadFile(path); err == nil {
		var suite, changes map[string]any
		require.NoError(r, yaml.Unmarshal(earlier, &suite))
		require.NoError(r, yaml.Unmarshal(content, &changes))
		r.serveLocally(changes["models"].([]any))
		maps.Copy(suite, changes)
		content, err = yaml.Marshal(suite)
		require.NoError(r, err)
	}
	require.NoError(r, os.WriteFile(path, content, 0o644))
}

// serveLocally sends each of OpenAI's models to a strict server, in the format that OpenAI itself would get.
func (r *guideReader) serveLocally(models []any) {
	for _, model := range models {
		entry := model.(map[string]any)
		if entry["provider"] != "openai" {
			continue
		}
		server := strictserver.New(strictserver.Options{Models: []string{entry["model"].(string)}, Forget: true})
		entry["base_url"], entry["api"] = server.URL, "responses"
		r.Cleanup(func() {
			server.Close()
			assert.Empty(r, server.Refusals())
			assert.Positive(r, server.Totals().Answered, "the page never calls %s", entry["model"])
		})
	}
}

// rateEverything starts the page, takes the first choice on every card of a queue, and presses Ctrl-C.
func rateEverything(t *testing.T, cmd *exec.Cmd, answers bool) {
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	cmd.Stderr = t.Output()
	require.NoError(t, cmd.Start())
	address, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	turn := map[string]string{"queue": map[bool]string{false: "steps", true: "answers"}[answers]}
	for {
		body, _ := json.Marshal(turn)
		response, err := http.Post(strings.TrimSpace(address)+"turn", "application/json", bytes.NewReader(body))
		require.NoError(t, err)
		var view struct {
			Notice string
			Card   *struct {
				ID      string
				Choices []struct{ Value string }
			}
		}
		require.NoError(t, json.NewDecoder(response.Body).Decode(&view))
		require.NoError(t, response.Body.Close())
		require.Empty(t, view.Notice)
		if view.Card == nil {
			break
		}
		turn["card"], turn["choice"] = view.Card.ID, view.Card.Choices[0].Value
	}
	assert.NotEmpty(t, turn["card"], "the queue was empty")
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	require.NoError(t, cmd.Wait())
}
