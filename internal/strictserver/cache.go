package strictserver

import (
	"fmt"
	"hash/maphash"
)

const (
	bytesPerToken    = 4
	tokensPerMessage = 4
	// lookBack is how many messages before a mark Anthropic searches for an earlier entry.
	lookBack = 20
)

type usage struct{ input, output, read, written int }

// prefix is a prompt up to the end of a message. Cutting only there understates what a real cache reuses.
type prefix struct {
	hash   uint64
	tokens int
	// sought and stored say whether the provider looks the prefix up, and whether it keeps it.
	sought, stored bool
	// paid means that storing it is billed.
	paid bool
}

func (m Message) tokens() int {
	size := len(m.Text)
	for _, call := range m.Calls {
		size += len(call.Name) + len(call.Arguments)
	}
	return tokensPerMessage + size/bytesPerToken
}

func (r *Request) toolTokens() int { return len(r.Fields["tools"]) / bytesPerToken }

func (r *Request) tokens() int {
	total := r.toolTokens()
	for _, m := range r.Messages {
		total += m.tokens()
	}
	return total
}

var hashSeed = maphash.MakeSeed()

func (r *Request) prefixes(onlyMarks bool) []prefix {
	var hash maphash.Hash
	hash.SetSeed(hashSeed)
	fmt.Fprint(&hash, r.Model, "\x00", string(r.Fields["tools"]))
	prefixes, tokens := make([]prefix, len(r.Messages)), r.toolTokens()
	for i, m := range r.Messages {
		fmt.Fprint(&hash, "\x00", m.Role, "\x00", m.Text, m.Images, m.Calls, m.CallID, m.Reasoning)
		tokens += m.tokens()
		prefixes[i] = prefix{hash: hash.Sum64(), tokens: tokens, sought: !onlyMarks, stored: !onlyMarks || m.Marks > 0, paid: m.Marks > 0}
		for j := max(i-lookBack, 0); m.Marks > 0 && j <= i; j++ {
			prefixes[j].sought = true
		}
	}
	return prefixes
}

// prefixCache keeps time by counting requests, so that its hits do not depend on the machine's speed.
type prefixCache struct {
	lifetime int
	lastUsed map[uint64]int
}

func (c *prefixCache) read(prefixes []prefix, now int) usage {
	var u usage
	for _, p := range prefixes {
		u.input = p.tokens
		if used, held := c.lastUsed[p.hash]; held && p.sought && (c.lifetime == 0 || now-used <= c.lifetime) {
			u.read, u.written, c.lastUsed[p.hash] = p.tokens, 0, now
		} else if p.paid {
			u.written = p.tokens - u.read
		}
	}
	return u
}

func (c *prefixCache) write(prefixes []prefix, now int) {
	for _, p := range prefixes {
		if p.stored {
			c.lastUsed[p.hash] = max(c.lastUsed[p.hash], now)
		}
	}
}
