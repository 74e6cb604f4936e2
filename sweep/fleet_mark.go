package sweep

import (
	"errors"
	"io/fs"
	"os"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/sweep/internal/fleet"
)

// fleetMark lies in a run folder for as long as a fleet's database may hold replies that its journal lacks.
type fleetMark struct {
	Sweep    int64  `json:"sweep,string"`
	Database string `json:"database"`
	Address  string `json:"address"`
}

// checkCallsElsewhere keeps a run from buying again what is under way elsewhere. db is nil unless it is a fleet's run.
func (f *folder) checkCallsElsewhere(db *fleet.Database) error {
	mark, err := f.readMark()
	if err != nil {
		return err
	}
	if mark != nil && (db == nil || db.ID != mark.Database) {
		return mistake.At(f.path, 0, "this folder has a sweep on the fleet at %s, which may hold replies that are paid for; "+
			"run with that --fleet to go on, or remove %s to do without them", mark.Address, f.file(fleetFile))
	}
	if db == nil {
		return nil
	}
	ledger, err := readLedger(f.path, f.journal)
	if err != nil {
		return err
	}
	if calls, _ := ledger.Owed(); calls > 0 {
		return mistake.At(f.path, 0, "this folder has %s in batch jobs, which a fleet would buy again; "+
			"collect them first by a run without --fleet, or remove %s to do without them", count(calls, "call"), f.file(batchesFolder))
	}
	return nil
}

func (f *folder) readMark() (*fleetMark, error) {
	text, err := os.ReadFile(f.file(fleetFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	mark := &fleetMark{}
	if err == nil {
		err = json.Unmarshal(text, mark)
	}
	if err != nil {
		return nil, mistake.At(f.file(fleetFile), 0, "this file is damaged; restore it, or remove it to do without what the fleet still holds: %w", err)
	}
	return mark, nil
}
