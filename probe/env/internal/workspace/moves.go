package workspace

import (
	"bytes"
	"strings"
)

// origins are the files that a command deleted from the workspace, and so may have moved. One from /tmp is new to it.
type origins struct {
	texts [][]byte
	whole map[string]bool
	// lines are those of each text, and byLine gives a text that has the line. They are made when first needed.
	lines  []map[string]bool
	byLine map[string]int
}

func newOrigins(gone []*difference) *origins {
	o := &origins{whole: map[string]bool{}}
	for _, d := range gone {
		if strings.HasPrefix(d.name, Top+"/") && d.was.mode.IsRegular() {
			o.texts, o.whole[string(d.before)] = append(o.texts, d.before), true
		}
	}
	return o
}

// earlierText is what a file held before. As in git, a new file is a deleted one moved if they share half of their lines.
func (o *origins) earlierText(d *difference) []byte {
	if o.whole[string(d.now.data)] {
		return d.now.data
	} else if d.was != nil || o.texts == nil {
		return d.before
	}
	if o.byLine == nil {
		o.byLine = map[string]int{}
		for i, text := range o.texts {
			o.lines = append(o.lines, linesOf(text))
			for line := range o.lines[i] {
				o.byLine[line] = i
			}
		}
	}
	lines, votes, best := linesOf(d.now.data), map[int]int{}, 0
	for line := range lines {
		if i, found := o.byLine[line]; found {
			if votes[i]++; votes[i] > votes[best] || votes[i] == votes[best] && i < best {
				best = i
			}
		}
	}
	if votes[best] == 0 {
		return nil
	}
	earlier, shared := o.lines[best], 0
	for line := range lines {
		if earlier[line] {
			shared++
		}
	}
	if 2*shared < max(len(lines), len(earlier)) {
		return nil
	}
	return o.texts[best]
}

// linesOf leaves out indentation and blank lines.
func linesOf(text []byte) map[string]bool {
	lines := map[string]bool{}
	for line := range bytes.Lines(text) {
		lines[string(bytes.TrimSpace(line))] = true
	}
	delete(lines, "")
	return lines
}
