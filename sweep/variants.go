package sweep

import (
	"crypto/sha256"
	"os"
	"path/filepath"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
)

// variants keep a merged folder true to its shards. Two shards may each have had a reply to one
// request, and a journal holds one reply to an id. So the later reply is saved under an id of its
// own, and the tasks whose outcomes rest on it are pointed there.
type variants map[string]taskVariants

// taskVariants gives, for a call's usual id, the id of the reply that this task had.
type taskVariants map[journal.ID]journal.ID

func (v taskVariants) of(id journal.ID) journal.ID {
	if own, differs := v[id]; differs {
		return own
	}
	return id
}

func (v variants) add(task string, usual, own journal.ID) {
	if v[task] == nil {
		v[task] = taskVariants{}
	}
	v[task][usual] = own
}

func (m *manifest) ownReplies() variants {
	if m == nil {
		return nil
	}
	return m.variants
}

// variantID is equal for two records of a call only if they are one purchase, to which raters' grades are tied.
func variantID(call journal.ID, r *journal.Record) (journal.ID, error) {
	text, err := (&journal.Record{ID: call, Time: r.Time, Reply: r.Reply, Batch: r.Batch}).Encode()
	sum := sha256.Sum256(text)
	return journal.ID(sum[:]), err
}

func (v variants) write(folder string) error {
	text, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(filepath.Join(folder, variantsFile), append(text, '\n'))
}

func readVariants(folder string) (v variants, err error) {
	path := filepath.Join(folder, variantsFile)
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &v)
	}
	if err != nil {
		return nil, mistake.At(path, 0, "this merged run cannot be read without this file; merge its shards again, into a new folder: %w", err)
	}
	return v, nil
}
