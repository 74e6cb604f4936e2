package live

import (
	"maps"
	"os"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/probe/env"
	"github.com/ruleprobe/ruleprobe/probe/env/task"
	"github.com/ruleprobe/ruleprobe/traces"
)

func needSandbox(t testing.TB) {
	if os.Getenv("CI") != "true" {
		if err := Ready(t.Context(), Sandbox{}); err != nil {
			t.Skip(err)
		}
	}
}

// player is a world with its past.
type player struct {
	t        testing.TB
	world    *World
	requests []env.Request
	results  []env.Result
}

// play begins a task that has these keys and further files.
func play(t testing.TB, s Sandbox, keys string, files map[string]string) *player {
	needSandbox(t)
	folder := fstest.MapFS{"task.yaml": {Data: []byte("prompt: Go.\nworkspace: files\n" + keys)}}
	all := map[string]string{"files/a.txt": "one\ntwo\n"}
	maps.Copy(all, files)
	for name, text := range all {
		folder[name] = &fstest.MapFile{Data: []byte(text)}
	}
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, folder))
	tasks, err := task.Load(dir)
	require.NoError(t, err)
	p := (&player{t: t, world: &World{Task: tasks[0], Sandbox: s}}).branch()
	p.ask(env.Request{Kind: env.Setup})
	p.ask(env.Request{Kind: env.ListTools})
	return p
}

// branch has the same past, and a new world.
func (p *player) branch() *player {
	b := &player{p.t, &World{Task: p.world.Task, Sandbox: p.world.Sandbox}, slices.Clone(p.requests), slices.Clone(p.results)}
	p.t.Cleanup(func() { require.NoError(p.t, b.world.Close()) })
	return b
}

func (p *player) Len() int { return len(p.requests) }

func (p *player) At(i int) (env.Request, env.Result, error) { return p.requests[i], p.results[i], nil }

func (p *player) ask(r env.Request) env.Result {
	result, err := p.world.Answer(p.t.Context(), p, r)
	require.NoError(p.t, err)
	p.requests, p.results = append(p.requests, r), append(p.results, result)
	return result
}

func (p *player) call(tool, arguments string) env.Result {
	return p.ask(env.Request{Kind: env.Tool, Call: &traces.Call{Name: tool, Arguments: arguments}})
}

func (p *player) run(command string) env.Result {
	return p.call("bash", task.Move{Run: command}.Message().Calls[0].Arguments)
}
