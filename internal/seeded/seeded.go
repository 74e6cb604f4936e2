// Package seeded makes random choices that depend only on a seed and on what they are about.
package seeded

import (
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"
)

// Rand returns the same sequence for the same seed and subject, and an unrelated one otherwise.
func Rand(seed int64, subject ...string) *rand.Rand {
	text := binary.LittleEndian.AppendUint64(make([]byte, 0, 256), uint64(seed))
	for _, part := range subject {
		text = append(binary.AppendUvarint(text, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(text)
	return rand.New(rand.NewPCG(binary.LittleEndian.Uint64(sum[:]), binary.LittleEndian.Uint64(sum[8:])))
}

// Pick returns one of the options, of which there must be at least one.
func Pick[T any](random *rand.Rand, options []T) T { return options[random.IntN(len(options))] }
