package folder

import (
	"fmt"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/seeded"
)

const mostShards = 100_000

// Shard is share number Index, from 1, of Count. Which shard has a task depends on the task's name
// and on Count alone, so shards need no coordination, and new traces move no task.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// String gives the shard as the command line takes it, such as "2/8".
func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

func (s *Shard) Check() error {
	switch {
	case s == nil:
		return nil
	case s.Count < 1 || s.Count > mostShards:
		return mistake.New("the count of shards runs from 1 to %d", mostShards)
	case s.Index < 1 || s.Index > s.Count:
		return mistake.New("there is no shard %s: they run from 1/%d to %[2]d/%[2]d", s, s.Count)
	}
	return nil
}

// Has must never change its answer: shards that two builds made would overlap and leave gaps.
func (s *Shard) Has(task string) bool {
	return s == nil || s.HasDraw(seeded.Rand(0, "shard", task).Uint64())
}

func (s *Shard) HasDraw(draw uint64) bool {
	return s == nil || draw%uint64(s.Count) == uint64(s.Index-1)
}

// CheckShard keeps a folder to the share that it began with, or its results would silently become another's.
func (m *Manifest) CheckShard(wanted *Shard, folder string) error {
	switch {
	case m == nil, m.Lost != "", m.Shard == nil && wanted == nil:
		return nil
	case m.Shard == nil:
		return mistake.At(folder, 0, "this folder holds a whole run, not shard %s; give the shard a folder of its own", wanted)
	case wanted == nil:
		return mistake.At(folder, 0, "this folder holds shard %s; give --shard %[1]s, or merge it into a new folder and go on there", m.Shard)
	case *m.Shard != *wanted:
		return mistake.At(folder, 0, "this folder holds shard %s, not %s; give each shard a folder of its own", m.Shard, wanted)
	}
	return nil
}
