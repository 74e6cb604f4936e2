package scoring

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring/internal/store"
)

// An origin is what a gate must know of the run behind a table, and cannot see in its rows.
type origin struct {
	// runIDs has several only where the exports of several runs were put together.
	runIDs []string
	// created is zero if it was not recorded.
	created time.Time
	// absent is the share of the suite that is in shards which the table lacks.
	absent float64
	// oneShard means that it lacks them because it is the folder of one, which is no cause for a warning.
	oneShard bool
}

// The facts of an origin are metadata in Parquet, and the last columns of an export, where they have reservedPrefix.
const (
	runIDFact   = "run_id"
	createdFact = "created"
	absentFact  = "absent_share"
)

var originFacts = []store.Field{{Name: runIDFact}, {Name: createdFact}, {Name: absentFact, Kind: store.Number}}

func (o origin) facts() map[string]string {
	facts := map[string]string{}
	if len(o.runIDs) > 0 {
		facts[runIDFact] = o.runIDs[0]
	}
	if !o.created.IsZero() {
		facts[createdFact] = o.date()
	}
	if o.absent > 0 {
		facts[absentFact] = store.Spell(o.absent)
	}
	return facts
}

// date is empty if it was not recorded.
func (o origin) date() string {
	if o.created.IsZero() {
		return ""
	}
	return o.created.UTC().Format(time.RFC3339)
}

func (o origin) sharesRun(other origin) bool {
	return slices.ContainsFunc(o.runIDs, func(id string) bool { return slices.Contains(other.runIDs, id) })
}

func (o origin) newerThan(other origin) bool {
	return !other.created.IsZero() && o.created.After(other.created)
}

// readOrigin takes the latest creation and the largest absence, where a table gives several.
func (t *Table) readOrigin() error {
	v := &view{table: t}
	values := func(fact string) []string {
		return without(append([]string{t.source.Fact(fact)}, v.text(reservedPrefix+fact).Values()...), []string{""})
	}
	t.origin.runIDs = values(runIDFact)
	for _, text := range values(createdFact) {
		// Programs that read a time and write it back put a space for the T.
		created, err := time.Parse(time.RFC3339, strings.Replace(text, " ", "T", 1))
		if err == nil && created.After(t.origin.created) {
			t.origin.created = created
		}
	}
	for _, text := range values(absentFact) {
		share := numberIn(text)
		if checkShare(absentFact, share) != nil {
			return mistake.At(t.name, 0, "%s is %q, but must be a share from 0 to 1", reservedPrefix+absentFact, text)
		}
		t.origin.absent = max(t.origin.absent, share)
	}
	return v.err
}

// newestRunFolder is the last format of run folder that this package knows how to score.
const newestRunFolder = 1

// manifestOrigin is nil for a folder without a manifest. It refuses a folder of a later format,
// whose manifest may hold other things that bear on the figures.
func manifestOrigin(folder string) (*origin, error) {
	path := filepath.Join(folder, "manifest.json")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	type shard struct {
		Count int `json:"count"`
	}
	var manifest struct {
		FormatVersion int       `json:"format_version"`
		ID            string    `json:"id"`
		Created       time.Time `json:"created"`
		Shard         shard     `json:"shard"`
		MissingShards []shard   `json:"missing_shards"`
	}
	if err == nil {
		// A field of another type is an error, but does not keep the version from being read.
		err = json.Unmarshal(text, &manifest)
	}
	if manifest.FormatVersion > newestRunFolder {
		return nil, mistake.At(path, 0, "this run folder has format version %d, and this ruleprobe reads up to %d; upgrade ruleprobe", manifest.FormatVersion, newestRunFolder)
	}
	if err != nil {
		return nil, mistake.At(path, 0, "%w; name outcomes.parquet itself to do without this file", err)
	}
	o := &origin{runIDs: without([]string{manifest.ID}, []string{""}), created: manifest.Created, oneShard: manifest.Shard.Count > 1}
	o.absent = 1 - 1/float64(max(1, manifest.Shard.Count))
	for _, shard := range manifest.MissingShards {
		o.absent += 1 / float64(max(1, shard.Count))
	}
	o.absent = min(1, o.absent)
	return o, nil
}

// add takes in a manifest's account, which is the only one that older tables have.
func (o *origin) add(manifest origin) {
	o.created, o.absent, o.oneShard = cmp.Or(manifest.created, o.created), max(o.absent, manifest.absent), manifest.oneShard
}

func absentWarning(share float64) string {
	return fmt.Sprintf("the run is incomplete: it was merged without some shards, or not merged, and lacks about %.3g%% of its tasks", 100*share)
}
