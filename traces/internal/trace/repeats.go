package trace

import (
	"bufio"
	"fmt"
	"os"
)

// Original returns where the step that a Repeated one copies is counted, if that was read and has the same history.
func (t *Trace) Original(step int) (traceID string, originalStep int, found bool) {
	at, found := t.originals[step]
	return at.run.id, at.step, found
}

// Repeats remembers a few bytes of each step that a later trace may copy.
type Repeats struct {
	steps map[stepKey]sighting
	// tasks leads from a session that was forked or spawned to the task that it shares.
	tasks map[string]string
	// files holds where each excerpt's id was first made, and replies the excerpt that holds each of a provider's replies.
	files   map[string]string
	copies  map[string]int
	replies map[string]*runName
}

type runName struct{ id, task string }

type stepPlace struct {
	run  runName
	step int
}

// sighting is where a step was first counted.
type sighting struct {
	run  *runName
	step int32
	// unclaimed counts how often it was counted from the input of a later call, before its own record came.
	unclaimed int32
	// ends means that some record ended in it.
	ends bool
}

// Mark finds the steps that an earlier trace has counted, and gives the trace that one's task.
func (r *Repeats) Mark(t *Trace) {
	if t.excerpt == nil && t.events == nil {
		return
	}
	if r.steps == nil {
		*r = Repeats{
			steps: map[stepKey]sighting{}, tasks: map[string]string{},
			files: map[string]string{}, copies: map[string]int{}, replies: map[string]*runName{},
		}
	}
	if t.excerpt != nil {
		r.markExcerpt(t)
	} else {
		r.markEvents(t)
	}
}

func (t *Trace) repeats(step int, first sighting) {
	if t.Action(step).Repeated = true; first.run != nil {
		if t.originals == nil {
			t.originals = map[int]stepPlace{}
		}
		t.originals[step] = stepPlace{*first.run, int(first.step)}
	}
}

// markEvents is for sessions, whose responses have names that a fork copies.
func (r *Repeats) markEvents(t *Trace) {
	own := t.Task
	if shared := r.tasks[own]; shared != "" {
		t.Task = shared
	}
	run, within := &runName{id: t.ID}, map[stepKey]int{}
	for i, event := range t.events {
		if event == "" {
			continue
		}
		key := keyOf(event, actionKey(t.Action(i+1)).text())
		within[key]++
		key = keyOf(key.text(), fmt.Sprint(within[key]))
		if first, seen := r.steps[key]; seen {
			t.repeats(i+1, first)
			t.Task = first.run.task
		} else if !t.Action(i + 1).Repeated {
			r.steps[key] = sighting{run: run, step: int32(i + 1)}
		}
	}
	run.task, r.tasks[own], r.tasks[t.ID] = t.Task, t.Task, t.Task
}

// markExcerpt is for records that each hold a run so far. A record's own reply was really made, however like another
// it is. The steps before it were counted already if another record ends in them, or goes on from this one.
func (r *Repeats) markExcerpt(t *Trace) {
	r.tellApart(t)
	e, keys := t.excerpt, excerptKeys(t)
	run, firstOwn := &runName{id: t.ID}, len(keys)-e.Replies
	linked, other := r.link(keys, firstOwn)
	// A short id may be a test server's constant.
	const shortestUniqueID = 16
	if twin := r.replies[e.Response]; twin != nil && len(e.Response) >= shortestUniqueID && len(keys) > 0 && r.steps[keys[len(keys)-1].exact].run != nil {
		linked, other, firstOwn = len(keys), twin, len(keys)
	}
	if other == nil {
		other = r.replies[e.Previous]
	}
	if other != nil {
		t.Task = other.task
	}
	if run.task = t.Task; e.Response != "" {
		r.replies[e.Response] = run
	}
	for i, k := range keys {
		if i < linked {
			t.repeats(i+1, r.steps[k.exact])
		}
		for _, key := range k.all() {
			s, seen := r.steps[key]
			switch own := i >= firstOwn; {
			case i < linked && !seen:
				continue
			case i < linked && own:
				s.unclaimed = max(s.unclaimed-1, 0)
			case i >= linked && !own:
				s.unclaimed++
			}
			if !seen {
				s.run, s.step = run, int32(i+1)
			}
			s.ends = s.ends || i >= firstOwn || i == len(keys)-1
			r.steps[key] = s
		}
	}
}

// link counts the leading steps that an earlier record of the same run has, and returns that record.
func (r *Repeats) link(keys []stepKeys, firstOwn int) (linked int, other *runName) {
	known := 0
	for i, k := range keys {
		exact, near := r.steps[k.exact], r.steps[k.near]
		if exact.run != nil || near.run != nil {
			known++
		}
		joins := func(s sighting) bool {
			if i >= firstOwn {
				return s.unclaimed > 0
			}
			return s.ends || s.run != nil && i == len(keys)-1
		}
		// Runs that differ can still pass through the same two actions.
		if joins(exact) {
			linked, other = i+1, exact.run
		} else if joins(near) && 2*known > i {
			linked, other = i+1, near.run
		}
	}
	return linked, other
}

// numberedHere stands in Repeats.files for an id that no file gave.
const numberedHere = "\x00"

// tellApart numbers the id of a record that another file has too, as trials of one task begin alike.
// In a copy of that file it keeps the id, which IDs then refuses.
func (r *Repeats) tellApart(t *Trace) {
	if !t.madeID || t.excerpt.Unmarked {
		return
	}
	first, taken := r.files[t.ID]
	if taken && (first == numberedHere || !isCopy(first, t.Source.File)) {
		base := t.ID
		for r.files[t.ID] != "" {
			r.copies[base]++
			t.ID = fmt.Sprint(base, "-", r.copies[base]+1)
		}
		r.files[t.ID] = numberedHere
		return
	}
	r.files[t.ID] = t.Source.File
}

// isCopy reports whether one of two files starts with all of the other.
func isCopy(a, b string) bool {
	var contents [2]*bufio.Reader
	for i, path := range []string{a, b} {
		file, err := os.Open(path)
		if err != nil {
			return true
		}
		defer func() { _ = file.Close() }()
		contents[i] = bufio.NewReader(file)
	}
	for {
		first, firstErr := contents[0].ReadByte()
		second, secondErr := contents[1].ReadByte()
		if firstErr != nil || secondErr != nil || first != second {
			return firstErr != nil || secondErr != nil
		}
	}
}
