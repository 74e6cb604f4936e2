package trace

import (
	"regexp"
	"slices"
	"strings"
)

// Visible returns the text without inline reasoning. Only an assistant can reason, so other roles keep their text.
func (m *Message) Visible() string {
	text, _ := m.withoutReasoning()
	return text
}

// ReasoningUnclear reports whether Visible kept a tag that may bound reasoning, or may just be spoken of.
func (m *Message) ReasoningUnclear() bool {
	_, unclear := m.withoutReasoning()
	return unclear
}

// withoutReasoning also handles a missing opening tag, which the chat template wrote, and a missing
// closing tag, where the reply ended in mid-thought.
func (m *Message) withoutReasoning() (visible string, unclear bool) {
	if m.Role != Assistant {
		return m.Text, false
	}
	text := finalChannel(m.Text)
	tags := reasoningTags(text)
	if tags == nil {
		return text, false
	}
	var kept strings.Builder
	from, fencesBefore, fences := 0, 0, countFences(text, 0, len(text))
	for _, tag := range tags {
		// A tag in a fenced block is part of a command. If some fence is not closed, the blocks cannot be told.
		if tag.start < from || (tag.fences-fencesBefore)%2 == 1 && (fences-fencesBefore)%2 == 0 || tag.quoted {
			continue
		}
		end := tag
		switch closed := tag.closer > 0; {
		case tag.spokenOf && (!closed || tags[tag.closer].inSentence):
			continue
		case tag.closes && (tag.inSentence || from > 0), !tag.closes && !closed && !tag.opensSentence:
			unclear = true
			continue
		case tag.closes:
			unclear = false
		case closed:
			kept.WriteString(text[from:tag.start])
			end = tags[tag.closer]
		default:
			kept.WriteString(text[from:tag.start])
			end.end = len(text)
		}
		from, fencesBefore = end.end, end.fences
	}
	if from == 0 {
		return text, unclear
	}
	return strings.TrimSpace(kept.String() + text[from:]), unclear
}

// finalChannel reads gpt-oss's own format, which some servers pass on, with or without its special tokens.
func finalChannel(text string) string {
	const final = "<|channel|>final<|message|>"
	if at := strings.Index(text, final); at >= 0 && (at == 0 || strings.HasSuffix(text[:at], "assistant") || strings.HasSuffix(text[:at], "|>")) {
		answer := strings.TrimSpace(text[at+len(final):])
		return strings.TrimSuffix(strings.TrimSuffix(answer, "<|return|>"), "<|end|>")
	}
	// Apriel marks its answer, and not its reasoning.
	if _, answer, found := strings.Cut(text, "\n[BEGIN FINAL RESPONSE]"); found {
		answer, _, _ = strings.Cut(answer, "[END FINAL RESPONSE]")
		return strings.TrimSpace(answer)
	}
	if strings.HasPrefix(text, "analysis") {
		if _, answer, found := strings.Cut(text, "assistantfinal"); found {
			return strings.TrimSpace(answer)
		}
	}
	return text
}

type reasoningTag struct {
	start, end int
	// kind is the same for the two tags of a pair.
	kind   string
	closes bool
	// closer is the index of the tag that closes this one, or 0.
	closer int
	// fences counts those before the tag.
	fences int
	// These say how the tag stands among the words round it.
	quoted, spokenOf, inSentence, opensSentence bool
}

const longestTag = 80

var (
	// tagForm matches <think>, <seed:think>, <|begin_of_thought|>, [THINK], ◁think▷ and their like, and the channels of gpt-oss and Gemma.
	tagForm = regexp.MustCompile(`^(?:(?i:<\|?(/|end_)?(?:start_|begin_)?(?:of_)?(?:[a-z]+[:_-])?(think|thought|reasoning|reflection|scratchpad|monologue)(?:ing|s)?(?:_process|_content)?(?: \w+="[^"]*")*\|?>)` +
		`|(?:\[|◁)(/)?(THINK|think)(?:\]|▷)|<\|(channel)(?:>thought|\|>analysis<\|message\|>)|<(channel\|>|\|end\|>))`)
	namesTag = regexp.MustCompile(`^ (?:tag|block|token|marker|section|element|delimiter)s?\b|^ (?:or|and) [<\[]`)
)

func reasoningTags(text string) (tags []reasoningTag) {
	fences, counted, inChannel := 0, 0, false
	for at := range len(text) {
		if c := text[at]; c != '<' && c != '[' && c != "◁"[0] {
			continue
		}
		rest := text[at:min(len(text), at+longestTag)]
		if rest[0] != '<' && !strings.Contains(rest, "THINK]") && !strings.Contains(rest, "think") {
			continue
		}
		parts := tagForm.FindStringSubmatch(rest)
		// Other templates end a whole turn with <|end|>.
		if parts == nil || parts[0] == "<|end|>" && !inChannel || len(tags) > 0 && at < tags[len(tags)-1].end {
			continue
		}
		fences, counted, inChannel = fences+countFences(text, counted, at), at, parts[5] != ""
		tag := reasoningTag{start: at, end: at + len(parts[0]), kind: strings.ToLower(parts[2] + parts[4]), closes: parts[1]+parts[3]+parts[6] != "", fences: fences}
		tag.place(text[:at], text[tag.end:])
		tags = append(tags, tag)
	}
	next := map[string]int{}
	for i, tag := range slices.Backward(tags) {
		if !tag.closes {
			tags[i].closer = next[tag.kind]
		} else if !tag.quoted && !tag.spokenOf || next[tag.kind] == 0 {
			next[tag.kind] = i
		}
	}
	return tags
}

func (t *reasoningTag) place(before, after string) {
	lead := strings.TrimRight(before, " \t")
	t.opensSentence = lead == "" || strings.ContainsAny(lead[len(lead)-1:], "\n.!?>")
	t.spokenOf = lead != "" && namesTag.MatchString(after[:min(len(after), longestTag)])
	if before == "" || after == "" {
		return
	}
	t.quoted = before[len(before)-1] == after[0] && strings.ContainsAny(after[:1], "`\"'") && !strings.HasSuffix(before, "```")
	goesOn := strings.ContainsAny(after[:1], ".,;:)") || len(after) > 1 && after[0] == ' ' && after[1] >= 'a' && after[1] <= 'z'
	t.inSentence = !t.opensSentence && (goesOn && lead != before || t.spokenOf)
}

func countFences(text string, from, to int) int {
	if from == 0 && to > 0 && strings.HasPrefix(text, "```") {
		return 1 + strings.Count(text[:to], "\n```")
	}
	return strings.Count(text[from:to], "\n```")
}
