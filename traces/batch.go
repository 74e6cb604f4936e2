package traces

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// Batch follows one pass over several files, folders and globs, so that a step counts once among them all.
// The zero value is ready for use. It is not safe for concurrent use.
type Batch struct {
	// LostCalls counts the calls of recordings that could not be read, and SideCalls those that are no steps, such as titles.
	LostCalls, SideCalls int

	repeats trace.Repeats
	unread  []string
	sides   map[string]bool
	// supplied and kept count the traces that took Options.System, and that had another system prompt, since CheckSystem.
	supplied, kept int
	keptInAll      int
	firstKept      *Source
}

// SideFiles lists the files that the traces have named and been read with, such as images.
func (b *Batch) SideFiles() (paths []string) {
	for path := range b.sides {
		paths = append(paths, path)
	}
	slices.Sort(paths)
	return paths
}

func (b *Batch) noteSides(paths []string) {
	for _, path := range paths {
		if b.sides == nil {
			b.sides = map[string]bool{}
		}
		b.sides[path] = true
	}
}

func (b *Batch) noteSystem(t *Trace, taken bool) {
	if taken {
		b.supplied++
	} else if b.kept, b.keptInAll = b.kept+1, b.keptInAll+1; b.kept == 1 {
		b.firstKept = new(t.Source)
	}
}

// CheckSystem returns an error if Options.System has reached none of the traces read since it was last called.
func (b *Batch) CheckSystem() error {
	supplied, kept := b.supplied, b.kept
	if b.supplied, b.kept = 0, 0; supplied > 0 || kept == 0 {
		return nil
	}
	return mistake.At(b.firstKept.File, b.firstKept.Line, "`system` would reach no model: it is for traces without a system prompt, and every "+
		"trace here has its own; remove it, or add its text to theirs with a custom condition of `voice: system`")
}

// companion matches what agents are known to keep beside their traces, and pictures, which hold no run.
var companion = regexp.MustCompile(`(?i)^agent-.*\.meta\.json$|^sessions-index\.json$|^base_state\.json$|\.(png|jpe?g|gif|webp)$`)

// Warnings names the files that gave no trace, and counts the traces that did not take Options.System.
func (b *Batch) Warnings() (warnings []string) {
	const mostNamed = 20
	var likely, others []string
	for _, path := range b.unread {
		switch {
		case b.sides[path], companion.MatchString(filepath.Base(path)):
		case promisesTraces(path):
			likely = append(likely, path)
		default:
			others = append(others, path)
		}
	}
	if unread := slices.Concat(likely, others); len(unread) > 0 {
		names := strings.Join(unread[:min(len(unread), mostNamed)], ", ")
		if len(unread) > mostNamed {
			names += fmt.Sprintf(" and %d more", len(unread)-mostNamed)
		}
		warnings = append(warnings, "not measured, as empty or in no known trace format: "+names)
	}
	if b.LostCalls > 0 {
		warnings = append(warnings, fmt.Sprintf("recorded calls that could not be read, and are no steps: %d", b.LostCalls))
	}
	if b.SideCalls > 0 {
		warnings = append(warnings, fmt.Sprintf("recorded calls that are side requests, such as for a title or a compaction, and no steps: %d", b.SideCalls))
	}
	if b.keptInAll > 0 {
		warnings = append(warnings, fmt.Sprintf("traces that keep their own system prompt, and are not given `system`: %d", b.keptInAll))
	}
	return warnings
}
