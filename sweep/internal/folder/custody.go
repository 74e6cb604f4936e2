package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
)

// A journal is held to the mark in its manifest, and a manifest can be made again from its journal.
// So the loss of either is found before a call is paid for, or a result removed.

const (
	// mostMended is how many damaged records a run names and buys again. More than that is no slip of a disk or a crash.
	mostMended = 3
	// markInterval bounds the replies of a killed run whose loss would go unseen.
	markInterval = 2 * time.Second
)

// CheckJournal refuses a journal that lacks replies which the folder is known to have had.
func (m *Manifest) CheckJournal(folder string, saved *journal.Journal) error {
	var lost int
	var replaced bool
	var err error
	if m.Journal != nil {
		lost, replaced, err = saved.Since(*m.Journal)
	} else {
		lost = lackedByOutcomes(folder, saved)
	}
	path := filepath.Join(folder, JournalFile)
	_, statErr := os.Stat(path)
	cause := ""
	switch unreadable, had := saved.Unreadable(), saved.Answered()+lost; {
	case err != nil:
		return err
	case errors.Is(statErr, fs.ErrNotExist) && (lost > 0 || m.Journal != nil || m.Lost != ""):
		return mistake.At(path, 0, "the journal is missing, and with it every reply that this run has paid for. "+
			"Restore it from a copy, or choose a new --out to buy them again. Nothing here was changed")
	case replaced:
		cause = fmt.Sprintf("this is not the journal that %s describes: one of the two was replaced by that of another run", ManifestFile)
	case lost <= min(unreadable, mostMended):
		m.Mended = lost > 0
		return nil
	case unreadable > 1:
		cause = fmt.Sprintf("the journal is damaged: %d of its lines cannot be read, and it has lost %d of its %d replies", unreadable, lost, had)
	default:
		cause = fmt.Sprintf("the journal has lost %d of its %d replies: it was cut short, or replaced by an earlier copy or another file", lost, had)
	}
	return mistake.At(path, 0, "%s. Restore it from a copy. To go on with what it holds and buy the rest again, "+
		"copy it alone into a new folder and give that as --out. Nothing here was changed", cause)
}

// lackedByOutcomes serves a folder that has no mark. Outcomes that cannot be read vouch for nothing.
func lackedByOutcomes(folder string, saved *journal.Journal) int {
	table, err := scoring.Load(filepath.Join(folder, OutcomesFile))
	if err != nil {
		return 0
	}
	defer func() { _ = table.Close() }()
	lacked := journal.IDSet{}
	for row, err := range table.Outcomes() {
		if err != nil {
			break
		}
		for _, text := range row.Calls {
			var id journal.ID
			if id.UnmarshalText([]byte(text)) != nil {
				continue
			}
			if answered, failed := saved.Has(id); !answered && !failed {
				lacked.Add(id)
			}
		}
	}
	return len(lacked)
}

// idOfOutcomes is empty if the folder has none that can be read.
func idOfOutcomes(folder string) string {
	table, err := scoring.Load(filepath.Join(folder, OutcomesFile))
	if err != nil {
		return ""
	}
	defer func() { _ = table.Close() }()
	return table.RunID()
}

// recoverManifest is readManifest for a folder that is to be resumed. Where the manifest is lost and the journal is not,
// it gives a stand-in with all that the next manifest takes from the last.
func recoverManifest(folder string) (*Manifest, error) {
	m, err := ReadManifest(folder)
	lost := "missing"
	switch {
	case errors.Is(err, errUnreadableManifest):
		lost = "damaged"
	case err != nil:
		return nil, err
	case m != nil:
		if id := idOfOutcomes(folder); id == "" || m.ID == "" || id == m.ID || m.describesJournal(folder) {
			return m, nil
		}
		lost = "that of another run"
	}
	standIn := &Manifest{Lost: lost, ID: idOfOutcomes(folder), Created: journal.Began(filepath.Join(folder, JournalFile)).Truncate(time.Second)}
	if standIn.Created.IsZero() && standIn.ID == "" {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(folder, VariantsFile)); err == nil {
		standIn.Variants, err = readVariants(folder)
		return standIn, err
	}
	return standIn, nil
}

// describesJournal tells a manifest from another run from outcomes that are.
func (m *Manifest) describesJournal(folder string) bool {
	saved, err := journal.OpenToRead(filepath.Join(folder, JournalFile))
	if err != nil {
		return true
	}
	defer func() { _ = saved.Close() }()
	return m.Journal != nil && m.Journal.Replies > 0 && m.CheckJournal(folder, saved) == nil
}

// losses are what the folder has lost and a run will make good.
func (m *Manifest) losses(folder string, saved *journal.Journal) (warnings []string) {
	if _, err := os.Stat(filepath.Join(folder, AskLock(JournalFile))); err == nil && m.Lost == "missing" && m.ID == "" {
		// The journal was begun before any run.
		return nil
	}
	if m.Lost != "" {
		return []string{fmt.Sprintf("%s is %s, and is made anew from this suite; no reply in the journal is bought again", filepath.Join(folder, ManifestFile), m.Lost)}
	}
	// A ledger that cannot be read is reported where it is needed.
	if ledger, err := ReadLedger(folder, saved); err == nil && m.Journal != nil {
		owed, _ := ledger.Owed()
		if gone := m.Submitted - owed - max(saved.Answered()-m.Journal.Replies, 0); gone > 0 {
			return []string{fmt.Sprintf("%s has lost the batch jobs that held %s, so those are bought again; if that is not meant, restore it first",
				filepath.Join(folder, BatchesFolder), plural.Count(gone, "call"))}
		}
	}
	return nil
}

// Save writes the manifest with the journal's mark, which must be on disk first.
func (f *Folder) Save(m *Manifest) error {
	mark := f.Journal.Mark()
	if err := f.Journal.Sync(); err != nil && m.Complete {
		return err
	}
	m.Journal = &mark
	return m.Write(f.Path)
}

// keepMarking saves a manifest again as the journal grows, until stopMarking is called.
func (f *Folder) keepMarking(m Manifest) {
	stop, stopped := make(chan struct{}), make(chan error)
	again := func() error {
		if f.Journal.Mark() == *m.Journal {
			return nil
		}
		return f.Save(&m)
	}
	go func() {
		for tick := time.Tick(markInterval); ; {
			select {
			case <-tick:
				_ = again() // The last try reports what is still wrong.
			case <-stop:
				stopped <- again()
				return
			}
		}
	}()
	f.stopMarking = sync.OnceValue(func() error {
		close(stop)
		return <-stopped
	})
}
