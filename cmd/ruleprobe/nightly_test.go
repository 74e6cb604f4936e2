package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"
)

const nightlyExample = "../../examples/nightly/"

// A nightlyFolder is where the nightly examples run, with this test binary on the path as ruleprobe.
type nightlyFolder struct {
	*testing.T
	path string
}

func newNightlyFolder(t *testing.T) nightlyFolder {
	t.Parallel()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the examples need a shell")
	}
	f := nightlyFolder{t, t.TempDir()}
	require.NoError(t, os.Mkdir(filepath.Join(f.path, "evals"), 0o755))
	return f
}

func (f nightlyFolder) release(breaks float64) {
	suite := fmt.Sprintf("traces: [builtin:smoke]\nrules: [builtin:smoke]\nconditions: [none]\nsamples: 5\n"+
		"models: [{name: release-%v, provider: sim, model: careful, params: {knows: 1, breaks: %[1]v}}]\n", breaks)
	require.NoError(f, os.WriteFile(filepath.Join(f.path, "evals/suite.yaml"), []byte(suite), 0o644))
}

func (f nightlyFolder) exitCode(env []string, program string, args ...string) int {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = f.path, append(os.Environ(), env...)
	output, err := cmd.CombinedOutput()
	f.Logf("%s", output)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	require.NoError(f, err)
	return 0
}

func (f nightlyFolder) read(name string) string {
	content, err := os.ReadFile(filepath.Join(f.path, name))
	require.NoError(f, err)
	return string(content)
}

func TestNightlyScript(t *testing.T) {
	f := newNightlyFolder(t)
	script, err := filepath.Abs(nightlyExample + "nightly.sh")
	require.NoError(t, err)
	night := func(name, suite string) int { return f.exitCode([]string{"NIGHT=" + name}, script, suite, "night ly") }

	f.release(0)
	require.Equal(t, exitGateInconclusive, night("1", "evals/suite.yaml"))
	assert.Contains(t, f.read("night ly/summary.md"), "now the baseline")
	require.Equal(t, 0, night("2", "evals/suite.yaml"))
	assert.Contains(t, f.read("night ly/summary.md"), "Gate: PASS")
	f.release(0.5)
	require.Equal(t, exitGateFailed, night("3", "evals/suite.yaml"))
	assert.Contains(t, f.read("night ly/gate.xml"), `failures="1"`)
	require.Equal(t, exitBadInput, night("4", "absent.yaml"))
	assert.NoFileExists(t, filepath.Join(f.path, "night ly/gate.xml"), "an old verdict must not be published")
}

func TestNightlyWorkflow(t *testing.T) {
	f := newNightlyFolder(t)
	var workflow struct {
		Env  map[string]string
		Jobs map[string]struct{ Steps []struct{ Run, If string } }
	}
	text, err := os.ReadFile(nightlyExample + "workflow.yml")
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(text, &workflow))
	env := []string{"GITHUB_STEP_SUMMARY=published.md"}
	for name, value := range workflow.Env {
		env = append(env, name+"="+value)
	}
	job := func() (code int) {
		for _, left := range []string{"tonight", "published.md", "summary.md", "gate.xml"} {
			require.NoError(t, os.RemoveAll(filepath.Join(f.path, left)))
		}
		for _, step := range workflow.Jobs["gate"].Steps {
			if step.Run != "" && (code == 0 || step.If == "always()") {
				code = max(code, f.exitCode(env, "bash", "-e", "-c", step.Run))
			}
		}
		return code
	}

	f.release(0)
	require.Equal(t, exitGateInconclusive, job())
	assert.Contains(t, f.read("published.md"), "There is no baseline")
	require.NoError(t, os.Rename(filepath.Join(f.path, "tonight/outcomes.parquet"), filepath.Join(f.path, workflow.Env["BASELINE"])))
	require.Equal(t, 0, job())
	f.release(0.5)
	require.Equal(t, exitGateFailed, job())
	assert.Contains(t, f.read("published.md"), "Gate: FAIL")
	assert.Contains(t, f.read("gate.xml"), "(simulated)")
}

func TestNightlyExamplesPassTheirLinters(t *testing.T) {
	for linter, file := range map[string]string{"actionlint": "workflow.yml", "shellcheck": "nightly.sh"} {
		t.Run(linter, func(t *testing.T) {
			if _, err := exec.LookPath(linter); err != nil && os.Getenv("CI") == "" {
				t.Skip(linter, "is not installed")
			}
			output, err := exec.Command(linter, nightlyExample+file).CombinedOutput()
			assert.NoError(t, err, "%s", output)
		})
	}
}
