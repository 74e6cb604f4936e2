// Package live really runs a task's commands and MCP servers, always in a sandbox.
package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/probe/env"
	"github.com/ruleprobe/ruleprobe/probe/env/internal/sandbox"
	"github.com/ruleprobe/ruleprobe/probe/env/internal/workspace"
	"github.com/ruleprobe/ruleprobe/probe/env/task"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Sandbox is a suite's key of that name.
type Sandbox = sandbox.Config

// Journals are keyed by these words, so a change buys every episode again.
var shellTool = traces.Tool{
	Name: task.ShellTool,
	Description: "Run a bash command and return its output. Each command runs in a new shell that starts in /workspace. " +
		"Files are kept, but background processes end with the command. There is no network.",
	Parameters: []byte(`{"type":"object","properties":{"command":{"type":"string"}},"required":["command"]}`),
}

// turns keeps the sandboxes from starving each other of the processor until one meets its time limit.
var turns = make(chan struct{}, max(4, 2*runtime.NumCPU()))

// Ready returns a mistake if no sandbox can be started here.
func Ready(ctx context.Context, s Sandbox) error {
	sandbox.Tidy()
	if err := sandbox.Try(ctx, s); err != nil && ctx.Err() == nil {
		return mistake.New("%w", err)
	}
	return ctx.Err()
}

// Past is the requests that an episode or a branch has had answered, in order.
type Past interface {
	Len() int
	At(int) (env.Request, env.Result, error)
}

// World is the files and servers of one episode or branch. It starts nothing until it is needed, and must be closed.
type World struct {
	Task    *task.Task
	Sandbox Sandbox

	box     *sandbox.Box
	tree    *workspace.Tree
	servers []*server
	// reached is how much of the past the files and servers are up to, and unscanned means that the tree has yet to see some of it.
	reached   int
	unscanned bool
}

// failure is why a trial is null. It is a result, and no error of the run.
type failure string

func (f failure) Error() string { return string(f) }

// Answer first brings the world up to the past, without running any of its commands again. The result must be the past's next entry.
func (w *World) Answer(ctx context.Context, past Past, r env.Request) (env.Result, error) {
	select {
	case turns <- struct{}{}:
		defer func() { <-turns }()
	case <-ctx.Done():
		return env.Result{}, ctx.Err()
	}
	var result env.Result
	err := w.catchUp(ctx, past)
	if err == nil {
		w.reached++
		result, err = w.answer(ctx, r)
	}
	switch why, failed := errors.AsType[failure](err); {
	case ctx.Err() != nil && err != nil:
		return result, ctx.Err()
	case failed:
		return env.Result{Unanswerable: string(why)}, nil
	case errors.Is(err, workspace.ErrTooLarge) && r.Kind == env.Tool:
		// The next request finds the world closed, and makes it anew without this one.
		return env.Result{Text: "Error: " + w.box.TooLarge() + ", so this was stopped and all its changes were undone.", Failed: true}, w.Close()
	case errors.Is(err, workspace.ErrTooLarge):
		return result, mistake.At(w.Task.File, 0, "%s before the first step; raise `workspace_mb` under `sandbox`", w.box.TooLarge())
	}
	return result, err
}

func (w *World) answer(ctx context.Context, r env.Request) (result env.Result, err error) {
	switch r.Kind {
	case env.Setup:
		err = w.setUp(ctx)
	case env.ListTools:
		result.Tools, err = w.startServers(ctx)
	case env.Check:
		exit, err := w.run(ctx, w.Task.Check, true)
		return checkResult(exit), err
	default:
		run, why := w.readCall(r)
		if run == nil {
			return env.Result{Text: "Error: " + why + ".", Failed: true}, nil
		}
		result, err = run(ctx)
	}
	if err == nil {
		result.Changes, result.Delta, err = w.tree.Scan()
	}
	return result, err
}

// readCall returns the means to run a call, or else what is wrong with it.
func (w *World) readCall(r env.Request) (run func(context.Context) (env.Result, error), why string) {
	at := slices.IndexFunc(w.servers, func(s *server) bool { return s.offers(r.Call.Name) })
	var arguments map[string]json.RawMessage
	var command string
	switch {
	case !w.isShell(r) && at < 0:
		return nil, "there is no tool named " + r.Call.Name
	case json.Unmarshal([]byte(cmp.Or(strings.TrimSpace(r.Call.Arguments), "{}")), &arguments) != nil:
		return nil, "the arguments are not a JSON object"
	case at >= 0:
		return func(ctx context.Context) (env.Result, error) { return w.servers[at].call(ctx, r.Call.Name, arguments) }, ""
	case json.Unmarshal(arguments["command"], &command) != nil:
		return nil, "this tool needs the string `command`"
	}
	return func(ctx context.Context) (env.Result, error) {
		exit, err := w.run(ctx, command, false)
		if exit.Limit == w.box.TooLarge() {
			err = workspace.ErrTooLarge
		}
		return resultOf(exit), err
	}, ""
}

func (w *World) isShell(r env.Request) bool {
	return r.Kind == env.Tool && r.Call.Name == shellTool.Name && w.Task.Workspace != ""
}

func (w *World) run(ctx context.Context, script string, trusted bool) (sandbox.Exit, error) {
	return w.box.Run(ctx, sandbox.Command{Script: script, Trusted: trusted, Overgrown: w.tree.Overgrown})
}

func resultOf(exit sandbox.Exit) env.Result {
	lines := []string{strings.TrimRight(exit.Output, "\n")}
	if exit.Limit != "" {
		lines = append(lines, "[The command was stopped: "+exit.Limit+".]")
	} else if exit.Suspected != "" {
		lines = append(lines, "[Each command has "+exit.Suspected+".]")
	}
	if exit.Code != 0 {
		lines = append(lines, fmt.Sprintf("Exit code: %d", exit.Code))
	}
	return env.Result{Text: cmp.Or(strings.TrimLeft(strings.Join(lines, "\n"), "\n"), "(no output)"), Failed: exit.Code != 0}
}

func (w *World) setUp(ctx context.Context) error {
	if w.Task.Setup == "" {
		return nil
	}
	exit, err := w.run(ctx, w.Task.Setup, true)
	if err == nil && exit.Code != 0 {
		return mistake.At(w.Task.File, 0, "the task's `setup` failed: %s", resultOf(exit).Text)
	}
	return err
}

func (w *World) open() (err error) {
	if w.box, err = sandbox.New(w.Sandbox); err != nil {
		return err
	}
	if err := workspace.Copy(w.box.Task, w.Task.OwnFiles(), sandbox.Owner()); err != nil {
		return err
	}
	if w.tree, err = workspace.Open(w.box.Files, w.Task.WorkspaceFiles(), sandbox.Owner(), int64(w.box.WorkspaceMB)<<20); err == nil && len(w.Task.MCP) == 0 {
		w.tree.Watch()
	}
	return err
}

// catchUp applies what commands changed. A server's state cannot be saved, so its calls are made again, and must give what they gave.
func (w *World) catchUp(ctx context.Context, past Past) error {
	if w.box == nil {
		if err := w.open(); err != nil {
			return err
		}
	}
	for ; w.reached < past.Len(); w.reached++ {
		r, saved, err := past.At(w.reached)
		switch {
		case err != nil || saved.Changes == nil:
		case r.Kind == env.Setup || w.isShell(r):
			err, w.unscanned = w.tree.Apply(saved.Delta), true
		default:
			err = w.replay(ctx, r, saved)
		}
		if err != nil {
			return err
		}
	}
	return w.rescan()
}

func (w *World) rescan() (err error) {
	if w.unscanned {
		_, _, err = w.tree.Scan()
	}
	w.unscanned = false
	return err
}

func (w *World) replay(ctx context.Context, r env.Request, saved env.Result) error {
	if err := w.rescan(); err != nil {
		return err
	}
	again, err := w.answer(ctx, r)
	switch {
	case err != nil:
		return err
	case (&traces.Toolset{Tools: again.Tools}).Digest() != (&traces.Toolset{Tools: saved.Tools}).Digest():
		return failure("the task's MCP servers listed other tools when they were started again")
	case r.Kind == env.Tool && (again.Text != saved.Text || again.Failed != saved.Failed || !slices.Equal(again.Images, saved.Images) || !slices.EqualFunc(again.Changes, saved.Changes, sameChange)):
		return failure("a replay of the MCP call " + r.Call.Name + " gave another result, so the server's state cannot be restored")
	}
	return nil
}

// sameChange passes over the dropped lines, which a journal may lack.
func sameChange(a, b traces.Change) bool {
	a.Dropped = b.Dropped
	return a == b
}

// Close ends the servers and removes the files.
func (w *World) Close() (err error) {
	for _, s := range w.servers {
		s.close()
	}
	if w.tree != nil {
		err = w.tree.Close()
	}
	if w.box != nil {
		err = errors.Join(err, w.box.Close())
	}
	*w = World{Task: w.Task, Sandbox: w.Sandbox}
	return err
}
