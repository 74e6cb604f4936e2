// Package harbor reads what a Harbor job folder knows about its trials: task, model, scaffold and reward.
package harbor

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// Trial describes the traces of one trajectory file.
type Trial struct {
	// File is the result that was read, or the configuration of a trial that has not ended.
	File string

	id, task, model, scaffold string
	success                   *bool
	isMain                    bool
}

// describe returns nil for a folder that is no trial.
func describe(folder string) (path string, result loose.Object, _ error) {
	for _, name := range []string{"result.json", "config.json"} {
		path = filepath.Join(folder, name)
		if _, err := os.Stat(path); err != nil {
			continue
		}
		text, err := textfile.Read(path)
		if err != nil {
			return "", nil, err
		}
		if result, err = loose.Decode[loose.Object](text); err != nil && (len(text) == 0 || loose.Members(text).Has("id")) {
			return "", nil, (&logfile.File{Name: path}).Mistake(1, err)
		}
		if result.Has("trial_name") {
			return path, result, nil
		}
	}
	return "", nil, nil
}

var ownTrajectory = regexp.MustCompile(`^trajectory(\.cont-\d+)?\.json(\.gz|\.zst)?$`)

// TraceFiles lists the trajectories of a trial's own agent, and reports whether the folder is a trial.
// The rest of it is the verifier's output, whatever the agent left, and the same run in other formats.
func TraceFiles(folder string) (paths []string, isTrial bool) {
	agents := []string{filepath.Join(folder, "agent")}
	steps, _ := os.ReadDir(filepath.Join(folder, "steps"))
	for _, step := range steps {
		agents = append(agents, filepath.Join(folder, "steps", step.Name(), "agent"))
	}
	for _, agent := range agents {
		entries, err := os.ReadDir(agent)
		before := len(paths)
		for _, entry := range entries {
			if ownTrajectory.MatchString(entry.Name()) {
				paths = append(paths, filepath.Join(agent, entry.Name()))
			}
		}
		if err == nil && len(paths) == before {
			paths = append(paths, agent) // The agent's own logs may be in a known format.
		}
	}
	if len(paths) == 0 {
		return nil, false
	}
	_, result, err := describe(folder)
	return paths, result != nil || err != nil
}

// Find returns the trial that a file belongs to, or nil.
func Find(path string) (*Trial, error) {
	if absolute, err := filepath.Abs(path); err == nil && !strings.Contains(filepath.ToSlash(path), "/agent/") {
		path = absolute
	}
	at := strings.LastIndex(filepath.ToSlash(path), "/agent/")
	if at < 0 {
		return nil, nil
	}
	folder, inside, step := path[:at], path[at+len("/agent/"):], ""
	if filepath.Base(filepath.Dir(folder)) == "steps" {
		folder, step = filepath.Dir(filepath.Dir(folder)), filepath.Base(folder)
	}
	file, result, err := describe(folder)
	if result == nil {
		return nil, err
	}
	config := result
	if result.Has("config") {
		config = loose.Members(result["config"])
	}
	trial := &Trial{
		File: file, id: result.Text("trial_name"), success: success(result),
		// Newer names start with the data set's, but are the same tasks.
		task:     strings.TrimPrefix(cmp.Or(result.Text("task_name"), config.Text("task", "name"), filepath.Base(config.Text("task", "path"))), "terminal-bench/"),
		model:    cmp.Or(config.Text("agent", "model_name"), result.Text("agent_info", "model_info", "name")),
		scaffold: cmp.Or(result.Text("agent_info", "name"), config.Text("agent", "name")),
	}
	if step != "" {
		trial.id += "." + step
		for _, stepResult := range loose.Maybe[[]loose.Object](result["step_results"]) {
			if stepResult.Text("step_name") == step {
				trial.success = success(stepResult)
			}
		}
	}
	if own := ownTrajectory.FindStringSubmatch(inside); own != nil {
		trial.id, trial.isMain = trial.id+own[1], true
	}
	return trial, nil
}

func success(result loose.Object) *bool {
	rewards := loose.Members(result.At("verifier_result", "rewards"))
	if len(rewards) == 1 {
		for _, only := range rewards {
			return loose.Success(only)
		}
	}
	return loose.Success(rewards["reward"])
}

var exitCode = regexp.MustCompile(`\(exit_code=(-?\d+)\)\s*$`)

// Describe completes each trace of the trial's file in turn. The first is the agent's, and the rest are subagents'.
func (trial *Trial) Describe(t *trace.Draft) {
	t.ID, t.Stem, t.Task, t.Format = "", trial.id, trial.task, "harbor/"+t.Format
	if trial.isMain {
		t.Excerpt = nil
		t.ID, t.Success, t.Scaffold = trial.id, trial.success, cmp.Or(trial.scaffold, t.Scaffold)
		trial.isMain = false
		trial.nameModel(t)
	}
	t.Scaffold = cmp.Or(t.Scaffold, trial.scaffold)
	if !slices.ContainsFunc(t.Messages, func(m *trace.Message) bool { return m.Model != "" }) {
		t.Model = cmp.Or(t.Model, trial.model)
	}
	for _, m := range t.Messages {
		if m.Role != trace.ToolResult {
			continue
		}
		if code := exitCode.FindStringSubmatch(m.Text[max(len(m.Text)-40, 0):]); code != nil {
			m.Failed = code[1] != "0"
		}
	}
}

// nameModel calls the first step's model by the name that the job gave it, which is the one that its users know.
func (trial *Trial) nameModel(t *trace.Draft) {
	first := slices.IndexFunc(t.Messages, (*trace.Message).IsStep)
	if t.Model = cmp.Or(trial.model, t.Model); first < 0 || trial.model == "" {
		return
	}
	served := t.Messages[first].Model
	for _, m := range t.Messages {
		if m.Model == served {
			m.Model = ""
		}
	}
}

// IsJobsOwn reports whether a file is the configuration, result or log of a job, beside its trials.
func IsJobsOwn(path string) bool {
	if !slices.Contains([]string{"config.json", "result.json", "lock.json", "job.log"}, filepath.Base(path)) {
		return false
	}
	entries, _ := os.ReadDir(filepath.Dir(path))
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		_, isTrial := TraceFiles(filepath.Join(filepath.Dir(path), entry.Name()))
		return isTrial
	})
}
