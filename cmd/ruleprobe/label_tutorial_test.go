//go:build unix

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestTutorial runs each sh block of the page, and requires each line of a text block in the output before it.
func TestTutorial(t *testing.T) {
	page, err := os.ReadFile("../../docs/tutorial.md")
	require.NoError(t, err)
	folder, lastFolder := t.TempDir(), filepath.Join(t.TempDir(), "pwd")
	require.NoError(t, os.CopyFS(filepath.Join(folder, "examples/tutorial"), os.DirFS("../../examples/tutorial")))
	blocks := regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$").FindAllStringSubmatch(string(page), -1)
	require.NotEmpty(t, blocks)
	var output []byte
	for _, block := range blocks {
		shell := func(script string) *exec.Cmd {
			cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
			cmd.Dir, cmd.Env = folder, []string{"PATH=" + os.Getenv("PATH"), "LAST_FOLDER=" + lastFolder}
			return cmd
		}
		switch kind, text := block[1], block[2]; {
		case kind == "text":
			for line := range strings.Lines(text) {
				assert.Contains(t, string(output), strings.TrimSpace(line))
			}
		case strings.Contains(text, "--rater"):
			rateEverything(t, shell("exec "+text), strings.Contains(text, "--run"))
		default:
			require.Equal(t, "sh", kind)
			output, err = shell(text + `printf %s "$PWD" > "$LAST_FOLDER"`).CombinedOutput()
			require.NoError(t, err, "%s\n%s", text, output)
			moved, err := os.ReadFile(lastFolder)
			require.NoError(t, err)
			folder = string(moved)
		}
	}
	assert.FileExists(t, filepath.Join(folder, "run", "report.html"))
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
