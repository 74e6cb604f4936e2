package trace

import (
	"cmp"
	"crypto/sha256"
	"fmt"
)

// Namer gives the traces of one file their ids, and links their calls. The zero value is ready for use.
type Namer struct {
	// madeIDs counts the ids made from content, since two runs can be alike in every word.
	madeIDs map[string]int
	named   int
}

// Name is given what the id should start with, if the trace has none.
func (n *Namer) Name(t *Trace, stem string) {
	n.named++
	t.ordinal = n.named
	link(t.Messages)
	NameModels(t)
	madeID := ""
	if t.madeID = t.ID == ""; t.madeID {
		madeID = contentID(t, stem)
		t.ID, t.Task = n.numbered(madeID), cmp.Or(t.Task, madeID)
	}
	// The former ids are counted too, so that no other trace of the file takes one over.
	for _, reading := range t.former {
		former := reading.Trace
		link(former.Messages)
		NameModels(former)
		if former.ID == "" {
			if former.ID = contentID(former, stem); former.ID == madeID {
				former.ID = t.ID
			} else {
				former.ID = n.numbered(former.ID)
			}
		}
	}
	t.Task = cmp.Or(t.Task, t.ID)
}

// NameModels leaves a model's name only on the steps where it is not the trace's.
func NameModels(t *Trace) {
	for _, m := range t.Messages {
		if m.IsStep() && t.Model == "" {
			t.Model = m.Model
		}
		if m.Model == t.Model || !m.IsStep() {
			m.Model = ""
		}
	}
}

// contentID outlives the renaming, moving or re-encoding of the trace's file.
func contentID(t *Trace, stem string) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q %x", t.Task, t.Model, t.Scaffold, t.Tools.Digest())
	for _, m := range t.Messages {
		digest := m.Digest()
		hash.Write(digest[:])
	}
	return fmt.Sprintf("%s-%.6x", stem, hash.Sum(nil))
}

func (n *Namer) numbered(id string) string {
	if n.madeIDs == nil {
		n.madeIDs = map[string]int{}
	}
	if n.madeIDs[id]++; n.madeIDs[id] > 1 {
		return fmt.Sprint(id, "-", n.madeIDs[id])
	}
	return id
}
