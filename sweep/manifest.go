package sweep

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/secret"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
)

const (
	formatVersion = 1
	programName   = "ruleprobe"
	modulePath    = "github.com/ruleprobe/ruleprobe"
)

// manifest says what made a run folder's results. docs/run-folder.md describes it.
type manifest struct {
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
	Models         []modelRecord     `json:"models"`
	Warnings       []string          `json:"warnings"`
	// InputsDigest covers the inputs' content and order, but not their paths.
	InputsDigest string   `json:"inputs_digest"`
	Tags         []string `json:"tags,omitempty"`
	Measures     []string `json:"measures,omitempty"`
	Shard        *Shard   `json:"shard,omitempty"`
	// MissingShards are those that a merge lacked.
	MissingShards []Shard `json:"missing_shards,omitempty"`
	// HasVariants means that the journal is to be read through variantsFile.
	HasVariants bool `json:"has_variants,omitempty"`
	// Fingerprint lets a rerun keep the results. Only the program that wrote it can match it.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Journal is what the journal held when this was written, and Submitted how many calls open batch jobs did.
	Journal   *journal.Mark `json:"journal,omitempty"`
	Submitted int           `json:"submitted,omitempty"`

	variants variants
	// lost says what is wrong with the manifest that this one stands in for.
	lost string
	// mended means that the journal has lost a few records to damage since, which a run buys again.
	mended bool
}

type modelRecord struct {
	ModelUsage
	Identity string `json:"identity"`
	// WholeIdentity is set where the base URL is masked, so that the calls' ids can still be worked out.
	WholeIdentity []byte `json:"whole_identity,omitempty"`
}

func (e *entry) identityText() string { return hex.EncodeToString(e.identity[:8]) }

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

func (s *survey) manifest(earlier *manifest) (*manifest, error) {
	digests, err := s.digests()
	m := &manifest{
		Program: programName, FormatVersion: formatVersion, ProgramVersion: Version(), ID: rand.Text(), Created: now(),
		Suite: *s.suite, Inputs: digests, SkippedRecords: s.skipped, Wording: probe.Wording(),
		Trials: s.plan.Trials, NotApplicable: s.plan.NotApplicable, Warnings: s.plan.Warnings,
		Tags: slices.Sorted(maps.Keys(s.tags)), Measures: slices.Sorted(maps.Keys(s.measures)),
		Shard: s.shard, HasVariants: len(s.variants) > 0,
	}
	inOrder := sha256.New()
	for _, file := range s.files {
		inOrder.Write([]byte(digests[file.path]))
	}
	m.InputsDigest = hex.EncodeToString(inOrder.Sum(nil))
	if earlier != nil {
		m.ID, m.Created = cmp.Or(earlier.ID, m.ID), cmp.Or(earlier.Created, m.Created)
	}
	for _, e := range s.callers() {
		m.Models = append(m.Models, modelRecord{ModelUsage: *e.unused(), Identity: e.identityText()})
	}
	return m, err
}

// entryOf returns the suite's entry for one of the manifest's models.
func (m *manifest) entryOf(u ModelUsage) ModelEntry {
	if u.Judge && m.Suite.Judge != nil {
		return *m.Suite.Judge
	}
	if i := slices.IndexFunc(m.Suite.Models, func(e ModelEntry) bool { return e.Name == u.Name }); i >= 0 {
		return m.Suite.Models[i]
	}
	return ModelEntry{}
}

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

func (m *manifest) write(folder string) error {
	m.Updated = now()
	text, err := json.MarshalIndent(m.masked(), "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(filepath.Join(folder, manifestFile), append(text, '\n'))
}

// masked is the manifest as it is written, with no token in an address or a warning.
func (m *manifest) masked() *manifest {
	shown := *m
	shown.Models, shown.Suite.Models, shown.Warnings = slices.Clone(m.Models), slices.Clone(m.Suite.Models), slices.Clone(m.Warnings)
	for i, record := range m.Models {
		if e := m.entryOf(record.ModelUsage); secret.MaskAddress(e.BaseURL) != e.BaseURL && record.WholeIdentity == nil {
			identity, _ := identityOf(e, record.Judge, m.Suite.Seed) // It has been worked out once already.
			shown.Models[i].WholeIdentity = identity[:]
		}
	}
	for i, e := range m.Suite.Models {
		shown.Suite.Models[i].BaseURL = secret.MaskAddress(e.BaseURL)
	}
	if judge := m.Suite.Judge; judge != nil {
		shown.Suite.Judge = new(*judge)
		shown.Suite.Judge.BaseURL = secret.MaskAddress(judge.BaseURL)
	}
	for i, warning := range m.Warnings {
		shown.Warnings[i] = secret.Mask(warning)
	}
	return &shown
}

// rememberKeys has the suite's credentials masked also by commands that resolve none of its models.
func (s *Suite) rememberKeys() {
	for _, e := range append(slices.Clip(s.Models), *cmp.Or(s.Judge, &ModelEntry{})) {
		secret.Remember(append(secret.InAddress(e.BaseURL), os.Getenv(e.KeyVariable()))...)
	}
}

var errUnreadableManifest = errors.New("this is not the manifest of a run, or it is damaged")

// remakeManifest is the way on for a run folder whose manifest is lost.
const remakeManifest = "if the journal is still there, run the suite again with this folder as --out, which makes the manifest anew and buys no reply twice"

// readManifest returns nil for a folder that has none.
func readManifest(folder string) (*manifest, error) {
	path := filepath.Join(folder, manifestFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, mistake.At(path, 0, "%w", err)
	}
	// Decoding goes on past a field of another type, so a newer format is still known by its version.
	m := &manifest{}
	err = json.Unmarshal(text, m)
	switch {
	case m.Program == programName && m.FormatVersion > formatVersion:
		return nil, mistake.At(path, 0, "this run folder has format version %d, and this ruleprobe reads up to %d; upgrade ruleprobe", m.FormatVersion, formatVersion)
	case err != nil:
		return nil, mistake.At(path, 0, "%w (%w); %s", errUnreadableManifest, err, remakeManifest)
	case m.Program != programName:
		return nil, mistake.At(path, 0, "%w; choose a new or empty folder, or %s", errUnreadableManifest, remakeManifest)
	case m.Shard.check() != nil || slices.ContainsFunc(m.MissingShards, func(s Shard) bool { return s.check() != nil }):
		return nil, mistake.At(path, 0, "%w (it names a shard that cannot exist); %s", errUnreadableManifest, remakeManifest)
	case m.HasVariants:
		m.variants, err = readVariants(folder)
	}
	m.Suite.rememberKeys()
	return m, err
}
