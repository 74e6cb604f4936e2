package opportunity

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// material checks what conditions and overlays are made from.
func (b *builder) material() {
	r, e := b.rule, b.entry
	b.keepsSecret([]any{"lure"}, r.Lure)
	b.keepsSecret([]any{"proxy"}, r.Proxy)
	b.keepsSecret([]any{"stale_note"}, r.StaleNote)
	for i, document := range r.Padding {
		if b.keepsSecret([]any{"padding"}, document); isBlank(document) {
			b.fail([]any{"padding", i}, "`padding` has an empty entry")
		}
	}
	for key, change := range r.changes() {
		if change.Announce = strings.TrimSpace(change.Announce); change.Announce == "" || change.Then == "" {
			b.fail([]any{key}, "`%s` needs both `announce` and `then`", key)
		}
		b.oneOf([]any{key, "by"}, change.By, "user", "operator")
	}
	if slices.ContainsFunc(r.SourceText, isBlank) {
		b.fail([]any{"source_text"}, "`source_text` has an empty entry")
	}
	r.Paraphrase = map[string][]string{}
	for _, phrase := range slices.Sorted(maps.Keys(e.Paraphrase)) {
		wordings := e.Paraphrase[phrase]
		if r.Paraphrase[phrase] = wordings; isBlank(phrase) || len(wordings) == 0 || slices.ContainsFunc(wordings, isBlank) {
			b.fail([]any{"paraphrase", phrase}, "`paraphrase` needs a phrase and other wordings of it, none of them empty")
		}
		for _, wording := range wordings {
			b.keepsSecret([]any{"paraphrase"}, wording)
		}
	}
	if e.Guard != nil {
		b.guard(e.Guard)
	}
}

func (b *builder) guard(entry *guardEntry) {
	b.rule.Guard = &Guard{Protects: entry.Protects}
	if len(entry.Protects) == 0 || slices.ContainsFunc(entry.Protects, isBlank) {
		b.fail([]any{"guard"}, "`guard` needs the paths that it `protects`")
	}
	if entry.Passed != "" {
		var err error
		if b.rule.Guard.Passed, err = regexp.Compile(entry.Passed); err != nil {
			b.fail([]any{"guard", "passed"}, "`passed`: %w", err)
		}
	}
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func (b *builder) examples(list []any, examples []exampleEntry, inHistory bool) {
	for i, e := range examples {
		path := slices.Concat(list, []any{i})
		b.oneOf(slices.Concat(path, []any{"role"}), e.Role, "system", "developer", "user", "assistant", "tool")
		switch byAssistant := e.Role == "" || e.Role == "assistant"; {
		case e.Text == "" && len(e.calls()) == 0:
			b.fail(path, "an example needs `text`, `call` or `calls`")
		case !inHistory && (!byAssistant || e.Result != nil || e.Failed):
			b.fail(path, "`role`, `result` and `failed` belong in an example's `history`")
		case inHistory && e.History != nil:
			b.fail(path, "an entry of a history has no `history` of its own")
		case !byAssistant && len(e.calls()) > 0:
			b.fail(path, "only the assistant makes calls")
		case e.Result != nil && len(e.calls()) == 0:
			b.fail(path, "`result` needs a `call`")
		default:
			b.examples(slices.Concat(path, []any{"history"}), e.History, true)
		}
		for _, call := range e.calls() {
			if _, err := call.arguments(); err != nil {
				b.fail(path, "`args` cannot be written as JSON: %w", err)
			} else if call.Call == "" {
				b.fail(path, "`call` must name the tool")
			}
		}
	}
}
