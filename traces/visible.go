package traces

import "strings"

// Visible returns the text without inline reasoning. Only an assistant can reason, so other roles keep their text.
func (m *Message) Visible() string {
	if m.Role != Assistant || !strings.Contains(m.Text, "think") {
		return m.Text
	}
	text := m.Text
	for _, tag := range []string{"think", "thinking"} {
		text = withoutTag(text, "<"+tag+">", "</"+tag+">")
	}
	if len(text) == len(m.Text) {
		return text
	}
	return strings.TrimSpace(text)
}

// withoutTag also handles a missing opening tag, which the chat template wrote, and a missing
// closing tag, where the reply ended in mid-thought.
func withoutTag(text, opening, closing string) string {
	if before, after, closed := cutOutsideFences(text, closing); closed && !strings.Contains(before, opening) {
		text = after
	}
	var kept strings.Builder
	for text != "" {
		before, thought, _ := cutOutsideFences(text, opening)
		kept.WriteString(before)
		_, text, _ = strings.Cut(thought, closing)
	}
	return kept.String()
}

// cutOutsideFences passes over a tag in a fenced block, where it is part of a command. If some fence
// is not closed, the blocks cannot be told, and the first tag counts.
func cutOutsideFences(text, tag string) (before, after string, found bool) {
	const fence = "\n```"
	before, after, found = strings.Cut(text, tag)
	if !found || strings.Count("\n"+before, fence)%2 == 0 || strings.Count("\n"+text, fence)%2 == 1 {
		return before, after, found
	}
	offset := -1
	for i, piece := range strings.Split("\n"+text, fence) {
		if at := strings.Index(piece, tag); i%2 == 0 && at >= 0 {
			return text[:offset+at], text[offset+at+len(tag):], true
		}
		offset += len(piece) + len(fence)
	}
	return text, "", false
}
