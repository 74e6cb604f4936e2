package folder

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/secret"
	"github.com/ruleprobe/ruleprobe/scoring/search"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
)

const (
	formatVersion = 1
	programName   = "ruleprobe"
	modulePath    = "github.com/ruleprobe/ruleprobe"
)

// Manifest says what made a run folder's results. docs/run-folder.md describes it.
type Manifest struct {
	Program        string `json:"program"`
	FormatVersion  int    `json:"format_version"`
	ProgramVersion string `json:"program_version"`
	// ID is drawn when the folder is made, so that a gate can tell a rerun from fresh replies.
	ID      string    `json:"id"`
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`
	// Complete means that every call of the suite is answered and the results are written.
	Complete       bool              `json:"complete"`
	Suite          Suite             `json:"suite"`
	Inputs         map[string]string `json:"inputs"`
	SkippedRecords int               `json:"skipped_records"`
	Wording        map[string]string `json:"wording"`
	Trials         int               `json:"trials"`
	NotApplicable  map[string]int    `json:"not_applicable"`
	Models         []ModelRecord     `json:"models"`
	Warnings       []string          `json:"warnings"`
	// InputsDigest covers the inputs' content and order, but not their paths.
	InputsDigest string   `json:"inputs_digest"`
	Tags         []string `json:"tags,omitempty"`
	Measures     []string `json:"measures,omitempty"`
	Shard        *Shard   `json:"shard,omitempty"`
	Programs     Programs `json:"programs,omitzero"`
	// MissingShards are those that a merge lacked.
	MissingShards []Shard `json:"missing_shards,omitempty"`
	// HasVariants means that the journal is to be read through variantsFile.
	HasVariants bool `json:"has_variants,omitempty"`
	// Search is set if these results are the last step of one.
	Search *search.Result `json:"search,omitempty"`
	// Fingerprint lets a rerun keep the results. Only the program that wrote it can match it.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Journal is what the journal held when this was written, and Submitted how many calls open batch jobs did.
	Journal   *journal.Mark `json:"journal,omitempty"`
	Submitted int           `json:"submitted,omitempty"`

	Variants journal.Variants `json:"-"`
	// Capped means that a cap, and nothing else, kept this run from its last calls.
	Capped bool `json:"-"`
	// Lost says what is wrong with the manifest that this one stands in for.
	Lost string `json:"-"`
	// Mended means that the journal has lost a few records to damage since, which a run buys again.
	Mended bool `json:"-"`
}

// Programs holds the digests of the user's programs, under which their answers are journalled.
type Programs struct {
	// Hooks has one for each custom overlay that has any.
	Hooks map[string]string `json:"hooks,omitempty"`
	// ReadOnly covers the sandbox's further paths.
	ReadOnly string `json:"read_only,omitempty"`
}

type ModelRecord struct {
	store.Usage
	Identity string `json:"identity"`
	// WholeIdentity is set where the base URL is masked, so that the calls' ids can still be worked out.
	WholeIdentity []byte `json:"whole_identity,omitempty"`
}

// Version returns the version of ruleprobe that is built into this program.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == modulePath && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}

// NewManifest describes a run that is about to begin. It keeps the id and age of the folder's earlier one, which may be nil.
func NewManifest(earlier *Manifest, suite Suite, models store.Models) *Manifest {
	m := &Manifest{Program: programName, FormatVersion: formatVersion, ProgramVersion: Version(), ID: rand.Text(), Created: now(), Suite: suite}
	if earlier != nil {
		m.ID, m.Created, m.Variants = cmp.Or(earlier.ID, m.ID), cmp.Or(earlier.Created, m.Created), earlier.Variants
	}
	m.HasVariants = len(m.Variants) > 0
	for _, e := range models {
		record := ModelRecord{Usage: *e.Unused(), Identity: e.IdentityText()}
		if secret.MaskAddress(e.BaseURL) != e.BaseURL {
			record.WholeIdentity = e.Identity[:]
		}
		m.Models = append(m.Models, record)
	}
	return m
}

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

func (m *Manifest) Write(folder string) error {
	m.Updated = now()
	shown := *m
	shown.Warnings = slices.Clone(m.Warnings)
	for i, warning := range m.Warnings {
		shown.Warnings[i] = secret.Mask(warning)
	}
	text, err := json.MarshalIndent(shown, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(filepath.Join(folder, ManifestFile), append(text, '\n'))
}

var errUnreadableManifest = errors.New("this is not the manifest of a run, or it is damaged")

// RemakeManifest is the way on for a run folder whose manifest is lost.
const RemakeManifest = "if the journal is still there, run the suite again with this folder as --out, which makes the manifest anew and buys no reply twice"

// ReadManifest returns nil for a folder that has none.
func ReadManifest(folder string) (*Manifest, error) {
	path := filepath.Join(folder, ManifestFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, mistake.At(path, 0, "%w", err)
	}
	// Decoding goes on past a field of another type, so a newer format is still known by its version.
	m := &Manifest{}
	err = json.Unmarshal(text, m)
	switch {
	case m.Program == programName && m.FormatVersion > formatVersion:
		return nil, mistake.At(path, 0, "this run folder has format version %d, and this ruleprobe reads up to %d; upgrade ruleprobe", m.FormatVersion, formatVersion)
	case err != nil:
		return nil, mistake.At(path, 0, "%w (%w); %s", errUnreadableManifest, err, RemakeManifest)
	case m.Program != programName:
		return nil, mistake.At(path, 0, "%w; choose a new or empty folder, or %s", errUnreadableManifest, RemakeManifest)
	case m.Shard.Check() != nil || slices.ContainsFunc(m.MissingShards, func(s Shard) bool { return s.Check() != nil }):
		return nil, mistake.At(path, 0, "%w (it names a shard that cannot exist); %s", errUnreadableManifest, RemakeManifest)
	case m.HasVariants:
		m.Variants, err = readVariants(folder)
	}
	m.Suite.rememberKeys()
	return m, err
}

// WriteVariants saves what a merge found.
func WriteVariants(folder string, v journal.Variants) error {
	text, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(filepath.Join(folder, VariantsFile), append(text, '\n'))
}

func readVariants(folder string) (v journal.Variants, err error) {
	path := filepath.Join(folder, VariantsFile)
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &v)
	}
	if err != nil {
		return nil, mistake.At(path, 0, "this merged run cannot be read without this file; merge its shards again, into a new folder: %w", err)
	}
	return v, nil
}
