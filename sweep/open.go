package sweep

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/reports"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep/internal/evidence"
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
	m, err := readManifest(path)
	if err != nil {
		return nil, err
	}
	_, noOutcomes := os.Stat(filepath.Join(path, outcomesFile))
	if m == nil && !journal.Began(filepath.Join(path, journalFile)).IsZero() {
		lack := manifestFile + " is missing; " + remakeManifest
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

// load opens a table, and the evidence beside it if it has a manifest.
func (o *Opened) load(results string, m *manifest) (err error) {
	if o.Outcomes, err = scoring.Load(results); err != nil {
		return err
	}
	o.release = append(o.release, o.Outcomes.Close)
	absolute, err := filepath.Abs(o.path)
	if o.Name = filepath.Base(absolute); m == nil {
		return err
	}
	o.Notes, o.Facts, o.Generalisation = m.Warnings, m.facts(), m.Suite.Generalisation
	if id := o.Outcomes.RunID(); id != "" && m.ID != "" && id != m.ID {
		o.Notes, o.Facts = []string{fmt.Sprintf("%s and %s are of different runs; %s", manifestFile, outcomesFile, remakeManifest)}, nil
	}
	kept, err := evidence.Open(filepath.Join(results, evidenceFile))
	if err == nil {
		o.Evidence, o.release = kept, append(o.release, kept.Close)
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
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
	for _, name := range []string{"", manifestFile, journalFile, outcomesFile} {
		if info, err := os.Stat(filepath.Join(path, name)); err == nil && !info.IsDir() {
			stamp += fmt.Sprintln(name, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp
}

// facts name no file and no address, as a report may be shared.
func (m *manifest) facts() [][2]string {
	facts := [][2]string{
		{"Made", fmt.Sprintf("%s, by ruleprobe %s", m.Created.Format(time.DateTime+" MST"), m.ProgramVersion)},
		{"Design", fmt.Sprintf("%s actions, %s of each trial, seed %d", m.Suite.Actions, count(m.Suite.Samples, "sample"), m.Suite.Seed)},
	}
	for _, e := range m.Models {
		role, text := "Model", fmt.Sprintf("%s: %s, %d tokens in and %d out", e.Name, count(e.Calls, "answered call"), e.InputTokens, e.OutputTokens)
		if e.Judge {
			role = "Judge"
		}
		if e.Simulated {
			text += ", simulated"
		} else if e.Cost != nil {
			text += fmt.Sprintf(", cost %.4f", *e.Cost)
		}
		if len(e.Served) > 0 && !e.Simulated {
			text += ", served as " + strings.Join(slices.Sorted(maps.Keys(e.Served)), " and ")
		}
		facts = append(facts, [2]string{role, text})
	}
	return facts
}
