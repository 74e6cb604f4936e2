package work

import (
	"cmp"
	"slices"
	"strings"
)

// ownChapter is where a job's own rules stand.
const ownChapter = "Working a ticket"

// handbook sets each rule among paragraphs that are beside the point, until it has the load's size.
func (s *shift) handbook() string {
	const bytesPerToken = 4
	stated := slices.DeleteFunc(slices.Clone(s.rules), func(r *rule) bool { return r.announcedWith != nil || s.Unruled })
	var text strings.Builder
	if s.brief() {
		for _, r := range stated {
			text.WriteString("\nRule: " + r.text)
		}
		return text.String()
	}
	paragraphs, size := map[string][]string{}, 0
	add := func(chapter, paragraph string) {
		paragraphs[chapter], size = append(paragraphs[chapter], paragraph), size+len(paragraph)
	}
	for _, r := range stated {
		add(cmp.Or(r.Chapter, ownChapter), r.text)
	}
	for round := s.random.IntN(tries); size < s.load.Handbook*bytesPerToken; round++ {
		for _, c := range s.chapters {
			add(c.Title, s.improvise(c.Paragraphs[round%len(c.Paragraphs)], values{}))
		}
	}
	text.WriteString("\n# Handbook\n")
	for _, c := range s.chapters {
		text.WriteString("\n## " + c.Title + "\n\n" + strings.Join(shuffled(s.random, paragraphs[c.Title]), "\n\n") + "\n")
		delete(paragraphs, c.Title)
	}
	for title := range paragraphs {
		s.failf("the handbook has no chapter %q", title)
	}
	return text.String()
}
