package workspace

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces"
)

// bookkeeping is what git changes as it goes, even on `git status`. settings, among it, is what an agent might change on purpose.
var (
	bookkeeping = regexp.MustCompile(`(^|/)\.git/`)
	settings    = regexp.MustCompile(`(^|/)\.git/(config$|(hooks|info)/)`)
)

// changes lists, by path, what was altered in the workspace and in /tmp.
func (s *scan) changes() []traces.Change {
	changes, deleted := []traces.Change{}, newOrigins(s.gone)
	for _, d := range slices.Concat(s.gone, s.other) {
		name, inWorkspace := strings.CutPrefix(d.name, Top+"/")
		if !inWorkspace {
			name = "/" + name
		}
		// A new folder shows in what it holds.
		if !d.alters() || d.was == nil && len(d.now.children) > 0 || !inWorkspace && !strings.HasPrefix(name, "/tmp/") ||
			bookkeeping.MatchString(name) && !settings.MatchString(name) {
			continue
		}
		change := traces.Change{Path: strings.ToValidUTF8(name, "\uFFFD"), Deletes: d.now == nil}
		if d.now != nil && d.now.mode.IsRegular() {
			change.Added, change.Dropped = altered(d.before, d.now.data)
			if origin := deleted.of(d); origin != nil && change.Added != "" {
				change.MovedFrom = strings.ToValidUTF8(strings.TrimPrefix(origin.name, Top+"/"), "\uFFFD")
				change.Arrived, change.Displaced = change.Added, change.Dropped
				change.Added, change.Dropped = altered(origin.before, d.now.data)
			}
		}
		changes = append(changes, change)
	}
	slices.SortStableFunc(changes, func(a, b traces.Change) int { return strings.Compare(a.Path, b.Path) })
	return changes
}

// altered gives no dropped lines where none were added.
func altered(before, after []byte) (adds, drops string) {
	if adds = added(before, after); adds != "" {
		drops = added(after, before)
	}
	return adds, drops
}

// added returns the lines that a text has more often than it had.
func added(before, after []byte) string {
	if bytes.IndexByte(after, 0) >= 0 {
		return ""
	}
	had := map[string]int{}
	for line := range strings.Lines(string(before)) {
		had[strings.TrimRight(line, "\r\n")]++
	}
	var lines strings.Builder
	for line := range strings.Lines(string(after)) {
		bare := strings.TrimRight(line, "\r\n")
		if had[bare]--; had[bare] < 0 {
			lines.WriteString(line)
		}
	}
	return strings.ToValidUTF8(lines.String(), "\uFFFD")
}
