// Package folder keeps a run folder: its lock, manifest, journal and results. docs/run-folder.md describes the files.
package folder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/sweep/internal/batch"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
)

// The files of a run folder.
const (
	ManifestFile  = "manifest.json"
	JournalFile   = "journal.jsonl"
	OutcomesFile  = "outcomes.parquet"
	EvidenceFile  = "evidence.jsonl.zst"
	EpisodesFile  = "episodes.jsonl"
	VariantsFile  = "variants.json"
	SummaryFile   = "summary.json"
	ReportFile    = "report.html"
	BatchesFolder = "batches"
	FleetFile     = "fleet.json"
	LockFile      = ".lock"
)

// Folder is a run folder that this process alone may write.
type Folder struct {
	Path string
	lock *flock.Flock
	// Earlier is the manifest that the folder held, or nil if it is new.
	Earlier *Manifest
	Journal *journal.Journal
	// stopMarking must come before any other write of the manifest.
	stopMarking func() error
}

// Claim takes an existing run folder or an empty one. It leaves a new folder to create, so
// that a suite with a mistake in it leaves nothing behind.
func Claim(path string) (*Folder, error) {
	f := &Folder{Path: path, Journal: journal.Empty(), stopMarking: func() error { return nil }}
	entries, err := os.ReadDir(path)
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	} else if err != nil {
		return nil, mistake.At(path, 0, "this cannot be a run folder: %w", err)
	}
	if f.Earlier, err = recoverManifest(path); err != nil {
		return nil, err
	}
	if f.Earlier != nil {
		return f, f.open()
	}
	for _, entry := range entries {
		// A run that is killed as it starts leaves an empty journal.
		if info, err := entry.Info(); err == nil && entry.Name() == JournalFile && info.Size() == 0 {
			continue
		}
		if name := entry.Name(); name != LockFile && !atomicfile.IsDraft(name) {
			return nil, mistake.At(path, 0, "this folder is not a run folder, and holds other files such as %q; choose a new or empty one", name)
		}
	}
	return f, nil
}

func (f *Folder) takeLock() error {
	f.lock = flock.New(f.File(LockFile), flock.SetPermissions(atomicfile.FileMode))
	locked, err := f.lock.TryLock()
	if err == nil && !locked {
		return mistake.At(f.Path, 0, "another run is writing to this folder")
	}
	return err
}

func (f *Folder) open() error {
	if err := f.takeLock(); err != nil {
		return err
	}
	saved, err := journal.OpenIf(f.File(JournalFile), func(found *journal.Journal) error { return f.Earlier.CheckJournal(f.Path, found) })
	if err != nil {
		return errors.Join(err, f.lock.Close())
	}
	saved.Damage = append(saved.Damage, f.Earlier.losses(f.Path, saved)...)
	f.Journal = saved
	return nil
}

// Begin saves the manifest before any call. The results of an earlier suite go first: if this run
// were killed, they would stand beside a manifest that does not describe them.
func (f *Folder) Begin(m *Manifest) (err error) {
	if f.Earlier == nil {
		err = f.Create(m)
	} else if err = f.withdrawResults(); err == nil {
		err = f.Save(m)
	}
	if err == nil {
		f.keepMarking(*m)
	}
	return err
}

func (f *Folder) withdrawResults() error {
	entries, err := os.ReadDir(f.Path)
	for _, entry := range entries {
		if name := entry.Name(); atomicfile.IsDraft(name) {
			err = errors.Join(err, os.Remove(f.File(name)))
		} else if slices.Contains(resultFiles, name) || name == EpisodesFile {
			err = errors.Join(err, atomicfile.Withdraw(f.File(name)))
		}
	}
	return err
}

// Create makes the journal first, so that a manifest without one always means a loss.
func (f *Folder) Create(m *Manifest) error {
	if err := atomicfile.MakeFolder(f.Path); err != nil {
		return err
	}
	if err := f.takeLock(); err != nil {
		return err
	}
	if f.has(ManifestFile) {
		return mistake.At(f.Path, 0, "another run has just written to this folder")
	}
	saved, err := journal.Open(f.File(JournalFile))
	if err != nil {
		return err
	}
	f.Journal = saved
	return f.Save(m)
}

func (f *Folder) File(name string) string { return filepath.Join(f.Path, name) }

func (f *Folder) has(name string) bool {
	_, err := os.Stat(f.File(name))
	return err == nil
}

func (f *Folder) Close() error {
	err := errors.Join(f.stopMarking(), f.Journal.Close())
	if f.lock != nil {
		err = errors.Join(err, f.lock.Close())
	}
	return err
}

// Peek opens a run folder, which may be absent or in use, without changing it.
func Peek(folder string) (*Manifest, *journal.Journal, error) {
	if folder == "" {
		return nil, journal.Empty(), nil
	}
	earlier, err := recoverManifest(folder)
	if err != nil {
		return nil, nil, err
	}
	saved, err := journal.OpenToRead(filepath.Join(folder, JournalFile))
	if err != nil || earlier == nil {
		return nil, saved, err
	}
	if err := earlier.CheckJournal(folder, saved); err != nil {
		return nil, nil, errors.Join(err, saved.Close())
	}
	saved.Damage = append(saved.Damage, earlier.losses(folder, saved)...)
	return earlier, saved, nil
}

// ReadLedger returns a folder's open batch jobs.
func ReadLedger(folder string, saved *journal.Journal) (*batch.Ledger, error) {
	return batch.ReadLedger(filepath.Join(folder, BatchesFolder), saved)
}

// AskLock names the lock of a journal that is bought into without a run.
func AskLock(journal string) string { return "." + journal + LockFile }
