package sweep

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
)

// The files of a run folder.
const (
	manifestFile  = "manifest.json"
	journalFile   = "journal.jsonl"
	outcomesFile  = "outcomes.parquet"
	evidenceFile  = "evidence.jsonl.zst"
	variantsFile  = "variants.json"
	summaryFile   = "summary.json"
	reportFile    = "report.html"
	batchesFolder = "batches"
	fleetFile     = "fleet.json"
	lockFile      = ".lock"
)

// folder is a run folder that this process alone may write.
type folder struct {
	path string
	lock *flock.Flock
	// earlier is the manifest that the folder held, or nil if it is new.
	earlier *manifest
	journal *journal.Journal
	// stopMarking must come before any other write of the manifest.
	stopMarking func() error
}

// claimFolder takes an existing run folder or an empty one. It leaves a new folder to create, so
// that a suite with a mistake in it leaves nothing behind.
func claimFolder(path string) (*folder, error) {
	f := &folder{path: path, journal: journal.Empty(), stopMarking: func() error { return nil }}
	entries, err := os.ReadDir(path)
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	} else if err != nil {
		return nil, mistake.At(path, 0, "this cannot be a run folder: %w", err)
	}
	if f.earlier, err = recoverManifest(path); err != nil {
		return nil, err
	}
	if f.earlier != nil {
		return f, f.open()
	}
	for _, entry := range entries {
		// A run that is killed as it starts leaves an empty journal.
		if info, err := entry.Info(); err == nil && entry.Name() == journalFile && info.Size() == 0 {
			continue
		}
		if name := entry.Name(); name != lockFile && !atomicfile.IsDraft(name) {
			return nil, mistake.At(path, 0, "this folder is not a run folder, and holds other files such as %q; choose a new or empty one", name)
		}
	}
	return f, nil
}

func (f *folder) takeLock() error {
	f.lock = flock.New(f.file(lockFile), flock.SetPermissions(atomicfile.FileMode))
	locked, err := f.lock.TryLock()
	if err == nil && !locked {
		return mistake.At(f.path, 0, "another run is writing to this folder")
	}
	return err
}

func (f *folder) open() error {
	if err := f.takeLock(); err != nil {
		return err
	}
	saved, err := journal.OpenIf(f.file(journalFile), func(found *journal.Journal) error { return f.earlier.checkJournal(f.path, found) })
	if err != nil {
		return errors.Join(err, f.lock.Close())
	}
	saved.Damage = append(saved.Damage, f.earlier.losses(f.path, saved)...)
	f.journal = saved
	return nil
}

// begin saves the manifest before any call. The results of an earlier suite go first: if this run
// were killed, they would stand beside a manifest that does not describe them.
func (f *folder) begin(m *manifest) (err error) {
	if f.earlier == nil {
		err = f.create(m)
	} else if err = f.withdrawResults(); err == nil {
		err = f.save(m)
	}
	if err == nil {
		f.keepMarking(*m)
	}
	return err
}

func (f *folder) withdrawResults() error {
	entries, err := os.ReadDir(f.path)
	for _, entry := range entries {
		if name := entry.Name(); atomicfile.IsDraft(name) {
			err = errors.Join(err, os.Remove(f.file(name)))
		} else if slices.Contains(resultFiles, name) {
			err = errors.Join(err, atomicfile.Withdraw(f.file(name)))
		}
	}
	return err
}

// create makes the journal first, so that a manifest without one always means a loss.
func (f *folder) create(m *manifest) error {
	if err := atomicfile.MakeFolder(f.path); err != nil {
		return err
	}
	if err := f.takeLock(); err != nil {
		return err
	}
	if f.has(manifestFile) {
		return mistake.At(f.path, 0, "another run has just written to this folder")
	}
	saved, err := journal.Open(f.file(journalFile))
	if err != nil {
		return err
	}
	f.journal = saved
	return f.save(m)
}

func (f *folder) file(name string) string { return filepath.Join(f.path, name) }

func (f *folder) has(name string) bool {
	_, err := os.Stat(f.file(name))
	return err == nil
}

func (f *folder) close() error {
	err := errors.Join(f.stopMarking(), f.journal.Close())
	if f.lock != nil {
		err = errors.Join(err, f.lock.Close())
	}
	return err
}

// checkOutside refuses a run folder inside a folder of traces, where its own files would become inputs.
func (s *Suite) checkOutside(out string) error {
	absoluteOut, err := filepath.Abs(out)
	if err != nil {
		return err
	}
	for i, e := range s.Traces {
		source, err := filepath.Abs(e.Path)
		if err == nil && strings.HasPrefix(absoluteOut+string(filepath.Separator), source+string(filepath.Separator)) {
			return s.mistake(at("traces", i), "the run folder %s lies inside these traces; choose one outside them", out)
		}
	}
	return nil
}

// peek opens a run folder, which may be absent or in use, without changing it.
func peek(folder string) (*manifest, *journal.Journal, error) {
	if folder == "" {
		return nil, journal.Empty(), nil
	}
	earlier, err := recoverManifest(folder)
	if err != nil {
		return nil, nil, err
	}
	saved, err := journal.OpenToRead(filepath.Join(folder, journalFile))
	if err != nil || earlier == nil {
		return nil, saved, err
	}
	if err := earlier.checkJournal(folder, saved); err != nil {
		return nil, nil, errors.Join(err, saved.Close())
	}
	saved.Damage = append(saved.Damage, earlier.losses(folder, saved)...)
	return earlier, saved, nil
}
