package store

import (
	"cmp"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
)

// ReservedPrefix leaves room for further built-in columns, which could otherwise take the name of a user's tag.
const ReservedPrefix = "rp_"

// RuleResembled says, where rule_in_context is null, whether the context has anything like the rule.
const RuleResembled = ReservedPrefix + "rule_resembled"

// Introduced says that a hook rewrote an action into a violation.
const Introduced = ReservedPrefix + "introduced"

// An Origin is what a gate must know of the run behind a table, and cannot see in its rows.
type Origin struct {
	// RunIDs has several only where the exports of several runs were put together.
	RunIDs []string
	// Created is zero if it was not recorded.
	Created time.Time
	// Absent is the share of the suite that is in shards which the table lacks.
	Absent float64
	// OneShard means that it lacks them because it is the folder of one, which is no cause for a warning.
	OneShard bool
}

// The facts of an origin are metadata in Parquet, and the last columns of an export, where they have ReservedPrefix.
const (
	RunIDFact   = "run_id"
	CreatedFact = "created"
	AbsentFact  = "absent_share"
)

// OriginFacts gives their kinds.
var OriginFacts = []Field{{Name: RunIDFact}, {Name: CreatedFact}, {Name: AbsentFact, Kind: Number}}

func (o Origin) Facts() map[string]string {
	facts := map[string]string{}
	if len(o.RunIDs) > 0 {
		facts[RunIDFact] = o.RunIDs[0]
	}
	if !o.Created.IsZero() {
		facts[CreatedFact] = o.Date()
	}
	if o.Absent > 0 {
		facts[AbsentFact] = Spell(o.Absent)
	}
	return facts
}

// Date is empty if it was not recorded.
func (o Origin) Date() string {
	if o.Created.IsZero() {
		return ""
	}
	return o.Created.UTC().Format(time.RFC3339)
}

func (o Origin) SharesRun(other Origin) bool {
	return slices.ContainsFunc(o.RunIDs, func(id string) bool { return slices.Contains(other.RunIDs, id) })
}

func (o Origin) NewerThan(other Origin) bool {
	return !other.Created.IsZero() && o.Created.After(other.Created)
}

// newestRunFolder is the last format of run folder that this package knows how to score.
const newestRunFolder = 1

// ManifestOrigin is nil for a folder without a manifest. It refuses a folder of a later format,
// whose manifest may hold other things that bear on the figures.
func ManifestOrigin(folder string) (*Origin, error) {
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
	o := &Origin{RunIDs: column.Without([]string{manifest.ID}, []string{""}), Created: manifest.Created, OneShard: manifest.Shard.Count > 1}
	o.Absent = 1 - 1/float64(max(1, manifest.Shard.Count))
	for _, shard := range manifest.MissingShards {
		o.Absent += 1 / float64(max(1, shard.Count))
	}
	o.Absent = min(1, o.Absent)
	return o, nil
}

// Add takes in a manifest's account, which is the only one that older tables have.
func (o *Origin) Add(manifest Origin) {
	o.Created, o.Absent, o.OneShard = cmp.Or(manifest.Created, o.Created), max(o.Absent, manifest.Absent), manifest.OneShard
}

// NumberIn reads a cell that has been checked already. An empty one is NaN.
func NumberIn(cell string) float64 {
	number, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		return math.NaN()
	}
	return number
}
