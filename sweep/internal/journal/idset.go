package journal

import "encoding/binary"

// IDSet keeps a quarter of each id: enough to count by, in less memory.
type IDSet map[uint64]struct{}

func (s IDSet) Add(id ID) (isNew bool) {
	before := len(s)
	s[binary.LittleEndian.Uint64(id[:])] = struct{}{}
	return len(s) > before
}
