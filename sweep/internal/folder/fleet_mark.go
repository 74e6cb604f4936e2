package folder

import (
	"errors"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/plural"
	"github.com/ruleprobe/ruleprobe/sweep/internal/fleet"
)

// FleetMark lies in a run folder for as long as a fleet's database may hold replies that its journal lacks.
type FleetMark struct {
	Sweep    int64  `json:"sweep,string"`
	Database string `json:"database"`
	Address  string `json:"address"`
}

// CheckCallsElsewhere keeps a run from buying again what is under way elsewhere. db is nil unless it is a fleet's run.
func (f *Folder) CheckCallsElsewhere(db *fleet.Database) error {
	mark, err := f.ReadMark()
	if err != nil {
		return err
	}
	if mark != nil && (db == nil || db.ID != mark.Database) {
		return mistake.At(f.Path, 0, "this folder has a sweep on the fleet at %s, which may hold replies that are paid for; "+
			"run with that --fleet to go on, or remove %s to do without them", mark.Address, f.File(FleetFile))
	}
	if db == nil {
		return nil
	}
	ledger, err := ReadLedger(f.Path, f.Journal)
	if err != nil {
		return err
	}
	if calls, _ := ledger.Owed(); calls > 0 {
		return mistake.At(f.Path, 0, "this folder has %s in batch jobs, which a fleet would buy again; "+
			"collect them first by a run without --fleet, or remove %s to do without them", plural.Count(calls, "call"), f.File(BatchesFolder))
	}
	return nil
}

func (f *Folder) ReadMark() (*FleetMark, error) {
	text, err := os.ReadFile(f.File(FleetFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	mark := &FleetMark{}
	if err == nil {
		err = json.Unmarshal(text, mark)
	}
	if err != nil {
		return nil, mistake.At(f.File(FleetFile), 0, "this file is damaged; restore it, or remove it to do without what the fleet still holds: %w", err)
	}
	return mark, nil
}

// Mark records that the folder has a new sweep in a fleet's database.
func (f *Folder) Mark(db *fleet.Database) (*FleetMark, error) {
	mark := &FleetMark{Sweep: 1 + rand.Int64N(math.MaxInt64), Database: db.ID, Address: db.Address}
	text, _ := json.Marshal(mark) // It holds only strings and a number.
	return mark, atomicfile.WriteBytes(f.File(FleetFile), append(text, '\n'))
}
