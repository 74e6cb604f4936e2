package journal

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sort"
)

// index finds a call's line. It costs 24 bytes a call, about half of what a map would: entries
// collect in a small map, and move in bulk into sorted shards.
type index struct {
	shards [256]shard
	count  int
}

type shard struct {
	sorted []indexEntry
	recent map[key]place
}

type key [2]uint64

// place packs a line's offset, with the low bit set for a reply.
type place uint64

type indexEntry struct {
	key   key
	place place
}

const recentPerShard = 256

func placeOf(offset int64, isReply bool) place {
	if isReply {
		return place(offset<<1 | 1)
	}
	return place(offset << 1)
}

func (p place) offset() int64 { return int64(p >> 1) }
func (p place) isReply() bool { return p&1 == 1 }

func keyOf(id ID) key {
	return key{binary.LittleEndian.Uint64(id[:]), binary.LittleEndian.Uint64(id[8:])}
}

func (k key) compare(other key) int {
	if k[0] != other[0] {
		return cmp.Compare(k[0], other[0])
	}
	return cmp.Compare(k[1], other[1])
}

func (s *shard) search(k key) (int, bool) {
	return sort.Find(len(s.sorted), func(i int) int { return k.compare(s.sorted[i].key) })
}

func (x *index) find(id ID) (place, bool) {
	s, k := &x.shards[id[0]], keyOf(id)
	if p, found := s.recent[k]; found {
		return p, true
	}
	if i, found := s.search(k); found {
		return s.sorted[i].place, true
	}
	return 0, false
}

// add keeps a call's first reply for good. Until there is one, it keeps the latest fault.
func (x *index) add(id ID, p place) {
	if old, found := x.find(id); found && old.isReply() {
		return
	}
	if p.isReply() {
		x.count++
	}
	s, k := &x.shards[id[0]], keyOf(id)
	if i, found := s.search(k); found {
		s.sorted[i].place = p
		return
	}
	if s.recent == nil {
		s.recent = map[key]place{}
	}
	if s.recent[k] = p; len(s.recent) >= max(recentPerShard, len(s.sorted)/16) {
		s.settle()
	}
}

func (s *shard) settle() {
	fresh := make([]indexEntry, 0, len(s.recent))
	for k, p := range s.recent {
		fresh = append(fresh, indexEntry{k, p})
	}
	clear(s.recent)
	slices.SortFunc(fresh, func(a, b indexEntry) int { return a.key.compare(b.key) })
	merged := make([]indexEntry, 0, len(s.sorted)+len(fresh))
	for _, entry := range s.sorted {
		for len(fresh) > 0 && fresh[0].key.compare(entry.key) < 0 {
			merged, fresh = append(merged, fresh[0]), fresh[1:]
		}
		merged = append(merged, entry)
	}
	s.sorted = append(merged, fresh...)
}
