package batch

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
)

// job has a file from just before it is submitted until the journal has all its results.
type job struct {
	Intent provider.BatchIntent `json:"intent"`
	// Receipt is the provider's id of the job. Without one, the job may or may not exist.
	Receipt  string `json:"receipt,omitempty"`
	Model    string `json:"model"`
	Identity string `json:"identity"`
	// Room is the target's room when the job was submitted, so that the next run need not learn it again.
	Room int `json:"room,omitempty"`
	// Adopted marks a copy of another folder's job. Only that folder deletes it at the provider.
	Adopted bool `json:"adopted,omitempty"`
	// Cancelled marks a job that was cancelled at the provider, and has been collected.
	Cancelled bool `json:"cancelled,omitempty"`
	// Lines are the calls not yet collected, with the most that each can cost.
	Lines map[journal.ID]float64 `json:"lines"`

	path   string
	target *Target
	status provider.BatchStatus
	// results is nil until an ended job is downloaded.
	results     map[string]provider.BatchResult
	failedPolls int
	// stuck is why this run has given the job up. Its lines stay held.
	stuck error
}

// Ledger is the open jobs of a run folder.
type Ledger struct {
	folder string
	jobs   []*job
	holder map[journal.ID]*job
}

// ReadLedger reads the jobs in a folder, which may be absent, and leaves out the lines that saved has answered.
func ReadLedger(folder string, saved *journal.Journal) (*Ledger, error) {
	l := &Ledger{folder: folder, holder: map[journal.ID]*job{}}
	files, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, file := range files {
		if name := file.Name(); filepath.Ext(name) == ".json" && name[0] != '.' {
			j, err := readJob(filepath.Join(folder, name))
			if err != nil {
				return nil, err
			}
			l.jobs = append(l.jobs, j)
		}
	}
	slices.SortFunc(l.jobs, func(a, b *job) int { return cmp.Or(a.Intent.Time.Compare(b.Intent.Time), cmp.Compare(a.path, b.path)) })
	for _, j := range l.jobs {
		for id := range j.Lines {
			// A line is in two jobs if it failed in the first, and a kill came before that one's file was removed.
			l.release(id)
			l.holder[id] = j
			if answered, _ := saved.Has(id); answered {
				l.release(id)
			}
		}
	}
	return l, nil
}

func readJob(path string) (*job, error) {
	j := &job{path: path}
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, j)
	}
	if err == nil && j.Intent.ID == "" {
		err = errors.New("it has no intent")
	}
	if err != nil {
		return nil, mistake.At(path, 0, "the record of a batch job is damaged; restore it, or remove it to buy its calls again: %w", err)
	}
	return j, nil
}

// Holds reports whether a call is in a job that has not been collected. It must not be bought again.
func (l *Ledger) Holds(id journal.ID) bool { return l.holder[id] != nil }

// Owed counts the lines that have not been collected, and the most that they can cost.
func (l *Ledger) Owed() (calls int, cost float64) {
	for _, j := range l.jobs {
		for _, ceiling := range j.Lines {
			cost += ceiling
		}
	}
	return len(l.holder), cost
}

// Adopt copies the open jobs of another folder. Either can then collect them, which costs nothing.
func (l *Ledger) Adopt(other *Ledger) error {
	for _, j := range other.jobs {
		held := slices.ContainsFunc(l.jobs, func(own *job) bool { return own.Intent.ID == j.Intent.ID && own.Receipt != "" })
		if held || len(j.Lines) == 0 {
			continue
		}
		copied := *j
		copied.Adopted, copied.path = true, filepath.Join(l.folder, filepath.Base(j.path))
		if err := l.save(&copied); err != nil {
			return err
		}
	}
	return nil
}

// Tidy removes the jobs whose every line is answered. The journal must be on disk.
func (l *Ledger) Tidy() error {
	for _, j := range slices.Clone(l.jobs) {
		if len(j.Lines) == 0 {
			if err := l.remove(j); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *Ledger) release(id journal.ID) {
	if j := l.holder[id]; j != nil {
		delete(j.Lines, id)
		delete(l.holder, id)
	}
}

func (l *Ledger) save(j *job) error {
	text, err := json.Marshal(j)
	if err == nil {
		err = atomicfile.MakeFolder(l.folder)
	}
	if err != nil {
		return err
	}
	atomicfile.SyncFolder(filepath.Dir(l.folder))
	return atomicfile.WriteBytes(j.path, append(text, '\n'))
}

func (l *Ledger) remove(j *job) error {
	for id := range j.Lines {
		l.release(id)
	}
	l.jobs = slices.DeleteFunc(l.jobs, func(other *job) bool { return other == j })
	if err := os.Remove(j.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(l.jobs) == 0 {
		_ = os.Remove(l.folder) // It stays if anything else is in it.
	}
	return nil
}

func (l *Ledger) receipts() (known []string) {
	for _, j := range l.jobs {
		if j.Receipt != "" {
			known = append(known, j.Receipt)
		}
	}
	return known
}
