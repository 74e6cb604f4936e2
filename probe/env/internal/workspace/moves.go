package workspace

import (
	"bytes"
	"slices"
	"strings"
)

// origins are the files that a command deleted from the workspace, and so may have moved. One from /tmp is new to it.
type origins struct {
	// files are in the order of their names, as are those that whole lists for each text.
	files []*difference
	whole map[string][]*difference
	// lines are those of each file, and byLine gives a file that has the line. They are made when first needed.
	lines  []map[string]bool
	byLine map[string]int
}

func newOrigins(gone []*difference) *origins {
	o := &origins{whole: map[string][]*difference{}}
	for _, d := range slices.SortedFunc(slices.Values(gone), byName) {
		if strings.HasPrefix(d.name, Top+"/") && d.was.mode.IsRegular() {
			o.files, o.whole[string(d.before)] = append(o.files, d), append(o.whole[string(d.before)], d)
		}
	}
	return o
}

func byName(a, b *difference) int { return strings.Compare(a.name, b.name) }

// of returns the file that was moved here, or nil. Of several that were the same, it is the one whose path begins most alike.
func (o *origins) of(d *difference) *difference {
	same := o.whole[string(d.now.data)]
	if same == nil {
		if like := o.mostLike(d); like != nil {
			same = o.whole[string(like.before)]
		} else {
			return nil
		}
	}
	at, _ := slices.BinarySearchFunc(same, d, byName)
	if at == len(same) || at > 0 && sharedStart(same[at-1].name, d.name) >= sharedStart(same[at].name, d.name) {
		at--
	}
	return same[at]
}

func sharedStart(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// mostLike takes a new file, as git does, for a deleted one moved if they share half of their lines.
func (o *origins) mostLike(d *difference) *difference {
	if d.was != nil || o.files == nil {
		return nil
	}
	if o.byLine == nil {
		o.byLine = map[string]int{}
		for i, file := range o.files {
			o.lines = append(o.lines, linesOf(file.before))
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
	return o.files[best]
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
