package sweep

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/reports"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
)

// Opened is a run's outcomes with the evidence behind them, ready for [reports.New].
type Opened struct {
	reports.Run
	// InProgress means that the run has written no results yet, so that these are a snapshot of its journal.
	InProgress bool

	path, stamp string
	release     []func() error
}

// Open reads a run folder or an outcome table. It changes nothing, takes no lock and needs no key.
// A finished folder needs nothing beside it. One that is in progress, or was killed, needs its traces and rules.
func Open(ctx context.Context, path string) (_ *Opened, err error) {
	o := &Opened{path: path, stamp: stampOf(path)}
	defer func() {
		if err != nil {
			err = errors.Join(err, o.Close())
		}
	}()
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return o, o.load(path, nil)
	}
	m, err := folder.ReadManifest(path)
	if err != nil {
		return nil, err
	}
	_, noOutcomes := os.Stat(filepath.Join(path, folder.OutcomesFile))
	if m == nil && !journal.Began(filepath.Join(path, folder.JournalFile)).IsZero() {
		lack := folder.ManifestFile + " is missing; " + folder.RemakeManifest
		if o.Notes = []string{lack}; noOutcomes != nil {
			return nil, mistake.At(path, 0, "%s", lack)
		}
	}
	if m == nil || noOutcomes == nil {
		return o, o.load(path, m)
	}
	temporary, remove, err := atomicfile.Scratch("ruleprobe-snapshot-")
	if err != nil {
		return nil, err
	}
	o.InProgress, o.release = true, []func() error{remove}
	if m, err = snapshot(ctx, path, temporary); err != nil {
		return nil, err
	}
	return o, o.load(temporary, m)
}

// Close releases the files, and removes a snapshot.
func (o *Opened) Close() (err error) {
	for _, release := range slices.Backward(o.release) {
		err = errors.Join(err, release())
	}
	o.release = nil
	return err
}

// Changed reports whether the run has gone on, or been made anew, since it was opened.
func (o *Opened) Changed() bool { return stampOf(o.path) != o.stamp }

func stampOf(path string) (stamp string) {
	for _, name := range []string{"", folder.ManifestFile, folder.JournalFile, folder.OutcomesFile} {
		if info, err := os.Stat(filepath.Join(path, name)); err == nil && !info.IsDir() {
			stamp += fmt.Sprintln(name, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp
}

func (o *Opened) load(results string, m *folder.Manifest) error {
	notes := o.Notes
	run, release, err := folder.Load(o.path, results, m)
	if err != nil {
		return err
	}
	o.Run, o.release = run, append(o.release, release)
	o.Notes = append(notes, run.Notes...)
	return nil
}
