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
	if before, after, closed := strings.Cut(text, closing); closed && !strings.Contains(before, opening) {
		text = after
	}
	var kept strings.Builder
	for text != "" {
		before, thought, _ := strings.Cut(text, opening)
		kept.WriteString(before)
		_, text, _ = strings.Cut(thought, closing)
	}
	return kept.String()
}
