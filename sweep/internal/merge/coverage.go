package merge

import (
	"cmp"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
)

// mostDraws bounds the work of comparing shards that were cut with different counts.
const mostDraws = 1_000_000

// whole is the one shard of a run that was not cut.
var whole = folder.Shard{Index: 1, Count: 1}

func (p *part) hasDraw(draw uint64) bool {
	return p.tallied && p.Shard.HasDraw(draw) && !slices.ContainsFunc(p.MissingShards, func(s folder.Shard) bool { return s.HasDraw(draw) })
}

// coverage is which tasks the parts have between them.
type coverage struct {
	// missing are the shards, of the finest cut among the parts, that have a task which no part has.
	missing []folder.Shard
	// disjoint are parts that have every task once between them, or nil if no such choice was found.
	disjoint parts
}

// coverage works on draws, and not on tasks, since the traces are not at hand.
func (all parts) coverage() (coverage, error) {
	draws, finest := 1, 1
	for _, p := range all {
		for _, s := range append([]folder.Shard{*cmp.Or(p.Shard, &whole)}, p.MissingShards...) {
			if draws, finest = draws/gcd(draws, s.Count)*s.Count, max(finest, s.Count); draws > mostDraws {
				return coverage{}, mistake.New("these shards were cut with too many different counts; merge those of one count first")
			}
		}
	}
	var c coverage
	covered, exact := make([]bool, draws), true
	for _, p := range all {
		fresh, again := p.cover(covered)
		if exact = exact && (fresh == 0 || again == 0); fresh > 0 {
			c.disjoint = append(c.disjoint, p)
		}
	}
	if !exact {
		c.disjoint = nil
	}
	for index := range finest {
		for draw := index; draw < draws; draw += finest {
			if !covered[draw] {
				c.missing = append(c.missing, folder.Shard{Index: index + 1, Count: finest})
				break
			}
		}
	}
	return c, nil
}

func (p *part) cover(covered []bool) (fresh, again int) {
	shard := cmp.Or(p.Shard, &whole)
	for draw := shard.Index - 1; draw < len(covered); draw += shard.Count {
		switch {
		case !p.hasDraw(uint64(draw)):
		case covered[draw]:
			again++
		default:
			covered[draw] = true
			fresh++
		}
	}
	return fresh, again
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
