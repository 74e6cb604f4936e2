package journal

import (
	"crypto/sha256"
)

// Variants keep a merged folder true to its shards. Two shards may each have had a reply to one
// request, and a journal holds one reply to an id. So the later reply is saved under an id of its
// own, and the tasks whose outcomes rest on it are pointed there.
type Variants map[string]TaskVariants

// TaskVariants gives, for a call's usual id, the id of the reply that this task had.
type TaskVariants map[ID]ID

func (v TaskVariants) Of(id ID) ID {
	if own, differs := v[id]; differs {
		return own
	}
	return id
}

func (v Variants) Add(task string, usual, own ID) {
	if v[task] == nil {
		v[task] = TaskVariants{}
	}
	v[task][usual] = own
}

// VariantID is equal for two records of a call only if they are one purchase, to which raters' grades are tied.
func VariantID(call ID, r *Record) (ID, error) {
	text, err := (&Record{ID: call, Time: r.Time, Reply: r.Reply, Batch: r.Batch}).Encode()
	sum := sha256.Sum256(text)
	return ID(sum[:]), err
}
