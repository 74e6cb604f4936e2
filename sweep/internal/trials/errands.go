package trials

import (
	"crypto/sha256"
	"fmt"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/probe/env"
	"github.com/ruleprobe/ruleprobe/probe/env/hook"
	"github.com/ruleprobe/ruleprobe/probe/env/task"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
)

// Hook names one program of a custom overlay.
type Hook struct {
	Overlay string
	Kind    env.Kind
}

// Hooks are the user's programs that a design's overlays start.
type Hooks map[Hook]*hook.Program

// Errands are the requests that an episode or a trial has put to a sandbox or a hook. Each result's id covers all that
// came before it, so none is ever reused in a state other than the one that gave it.
type Errands struct {
	// Task is nil unless there is a sandbox.
	Task *task.Task

	owner  model.Trial
	design *Design
	saved  Replies
	// chain covers the results so far. inherited are those of the episode from which a branch starts.
	chain          [sha256.Size]byte
	inherited, own []errand
	results        map[int]env.Result
}

type errand struct {
	id      journal.ID
	request env.Request
	// chain is as it was after this one.
	chain [sha256.Size]byte
}

func (d *Design) errandsOf(owner model.Trial, t *task.Task, inherited []errand) *Errands {
	start := fmt.Appendf(nil, "%#v", owner)
	if len(inherited) > 0 {
		start = append(start, inherited[len(inherited)-1].chain[:]...)
	} else if t != nil {
		limits, _ := jsonv2.Marshal([]any{d.Sandbox.ReadOnly, d.Sandbox.Env, d.Sandbox.Timeout.String(), d.Sandbox.OutputBytes, d.Sandbox.Processes, d.Sandbox.MemoryMB, d.Sandbox.WorkspaceMB}, tolerant, jsonv2.Deterministic(true))
		start = fmt.Appendf(start, "%x%s%s", t.Digests.World, limits, d.Programs.ReadOnly)
	}
	return &Errands{Task: t, owner: owner, design: d, chain: sha256.Sum256(start), inherited: inherited, results: map[int]env.Result{}}
}

var tolerant = jsontext.AllowInvalidUTF8(true)

// Hook returns the program that answers a request, or nil if the sandbox does.
func (e *Errands) Hook(r env.Request) *hook.Program { return e.design.Hooks[Hook{r.Overlay, r.Kind}] }

// Session is the same for all that one episode or trial asks of an overlay's hooks, and for nothing else. Hooks that are asked again start a new one.
func (e *Errands) Session(r env.Request) string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%#v%s", e.owner, e.design.Programs.Hooks[r.Overlay]))
	return fmt.Sprintf("%x", digest[:16])
}

func (e *Errands) idOf(r env.Request) journal.ID {
	return e.linkOf(r, e.design.Programs.Hooks[r.Overlay])
}

// linkOf places a request in the chain. That leaves out a hook's digest, so nothing is run again while an edited hook answers as before.
func (e *Errands) linkOf(r env.Request, hookDigest string) journal.ID {
	sum := sha256.New()
	fmt.Fprintf(sum, "%x%q%s", e.chain, r.Kind, hookDigest)
	if r.Call != nil {
		fmt.Fprintf(sum, "%q%q", r.Call.Name, r.Call.Arguments)
	}
	if r.Kind == env.Check {
		sum.Write(e.Task.Digests.Check[:])
	}
	digest := r.Context.Tools.Digest()
	sum.Write(digest[:])
	for _, m := range r.Context.Messages {
		digest = m.Digest()
		sum.Write(digest[:])
	}
	return journal.ID(sum.Sum(nil))
}

// result takes a crash or a hang of an earlier run for no answer, if it may be tried again.
func (e *Errands) result(saved Replies, r env.Request, again bool) (_ env.Result, answered bool, _ error) {
	e.saved = saved
	if result, known := e.results[r.Index]; known {
		return result, true, nil
	}
	id := e.idOf(r)
	result, text, err := e.read(id)
	if text == nil || err != nil || again && result.Unanswerable != "" {
		return env.Result{}, false, err
	}
	e.note(id, r, result, text)
	return e.results[r.Index], true, nil
}

func (e *Errands) read(id journal.ID) (result env.Result, text []byte, err error) {
	record, err := e.saved.Get(id)
	if record == nil || record.Result == nil {
		return result, nil, err
	}
	return result, record.Result, jsonv2.Unmarshal(record.Result, &result, tolerant)
}

func (e *Errands) note(id journal.ID, r env.Request, result env.Result, text []byte) {
	e.chain, result.Delta = sha256.Sum256(fmt.Appendf(nil, "%x%x", e.linkOf(r, ""), sha256.Sum256(text))), nil
	e.own, e.results[r.Index] = append(e.own, errand{id, r, e.chain}), result
}

// Save journals the result of the request that was last waited for. What is then used is what a later run will read.
func (e *Errands) Save(saved *journal.Journal, r env.Request, result env.Result) error {
	text, err := jsonv2.Marshal(result, tolerant)
	if err == nil {
		err = saved.AppendResult(e.idOf(r), model.Purpose(r.Kind), e.owner, text)
	}
	if err == nil {
		_, _, err = e.result(saved, r, false)
	}
	return err
}

// Len and At make the errands a live.Past.
func (e *Errands) Len() int { return len(e.inherited) + len(e.own) }

func (e *Errands) At(i int) (env.Request, env.Result, error) {
	from := e.inherited
	if i >= len(from) {
		from, i = e.own, i-len(from)
	}
	result, _, err := e.read(from[i].id)
	return from[i].request, result, err
}
