package traces_test

import (
	"bytes"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/traces"
)

func collect(t testing.TB, found iter.Seq2[*traces.Trace, error]) (all []*traces.Trace) {
	t.Helper()
	for trace, err := range found {
		require.NoError(t, err)
		all = append(all, trace)
	}
	return all
}

func decodeOne(t testing.TB, text string, o traces.Options) *traces.Trace {
	t.Helper()
	all := collect(t, traces.Decode("t.jsonl", strings.NewReader(text), o))
	require.Len(t, all, 1)
	return all[0]
}

func contextAt(t testing.TB, trace *traces.Trace, step int) traces.Context {
	t.Helper()
	context, err := trace.Context(step)
	require.NoError(t, err)
	return context
}

func folderOf(t testing.TB, files map[string]string) string {
	folder := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	return folder
}

// sketch spells messages briefly: a role's first letter, calls in brackets, and ! for a failed result.
func sketch(messages ...*traces.Message) string {
	var words []string
	for _, m := range messages {
		word := string(m.Role[0])
		if m.Role == traces.ToolResult {
			word += fmt.Sprintf("(%s %s)", m.CallID, m.Tool)
		}
		if m.Failed {
			word += "!"
		}
		word += ":" + strings.ReplaceAll(m.Text, "\n", "¶")
		for _, call := range m.Calls {
			word += fmt.Sprintf("(%s %s %s)", call.ID, call.Name, call.Arguments)
		}
		words = append(words, word+strings.Repeat("+image", len(m.Images))+strings.Repeat("+signed", len(m.Signed)))
	}
	return strings.Join(words, " ")
}

var contentHash = regexp.MustCompile(`-[0-9a-f]{12}$`)

// outline gives each step's context and action. An ellipsis stands for the whole of a long context before,
// and APART marks a step whose rules see its context, and not the whole history.
func outline(t testing.TB, all []*traces.Trace) string {
	var text strings.Builder
	for _, trace := range all {
		text.WriteString(trace.Source.Format)
		if trace.Task != trace.ID {
			text.WriteString(" task=" + contentHash.ReplaceAllString(trace.Task, ""))
		}
		if trace.Model != "" {
			text.WriteString(" model=" + trace.Model)
		}
		if trace.Success != nil {
			fmt.Fprint(&text, " success=", *trace.Success)
		}
		var before []*traces.Message
		for step := 1; step <= trace.Steps(); step++ {
			context := contextAt(t, trace, step)
			fmt.Fprintf(&text, "\n%d %s", step, context.Fidelity)
			if len(context.Missing) > 0 {
				fmt.Fprintf(&text, "[%s]", strings.Join(context.Missing, ", "))
			}
			if model := trace.ModelAt(step); model != trace.Model {
				text.WriteString(" by " + model)
			}
			shown := sketch(context.Messages...)
			if rest, ok := strings.CutPrefix(shown, sketch(before...)); ok && len(before) > 3 {
				shown = "…" + rest
			}
			fmt.Fprintf(&text, ": %s => %s", shown, sketch(trace.Action(step)))
			if action := trace.Action(step); action.Repeated {
				text.WriteString(" REPEATED")
			} else if action.Unfinished == "unreadable" {
				text.WriteString(" UNREADABLE")
			}
			if own := trace.Lineage(step); !slices.Equal(own, trace.History(step)) && sketch(own...) != sketch(context.Messages...) {
				text.WriteString("\n  rules see " + sketch(own...))
			} else if len(own) != len(trace.History(step)) {
				text.WriteString(" APART")
			}
			before = context.Messages
		}
		text.WriteString("\n")
	}
	return text.String()
}

// requireSound holds a trace to what every reader promises: valid contexts, none with its own
// action or anything later, and the same again after conversion.
func requireSound(t testing.TB, trace *traces.Trace) {
	t.Helper()
	var line, again bytes.Buffer
	require.NoError(t, traces.Write(&line, trace))
	back := decodeOne(t, line.String(), traces.Options{})
	require.NoError(t, traces.Write(&again, back))
	if line.String() != again.String() {
		require.Equal(t, line.String(), again.String())
	}
	places := map[*traces.Message]int{}
	for i, m := range trace.Messages {
		places[m] = i
	}
	sameMessage := func(a, b *traces.Message) bool { return a.Digest() == b.Digest() }
	for step := 1; step <= trace.Steps()+1; step++ {
		where := fmt.Sprint(trace.Source.File, " ", trace.ID, " step ", step)
		context, converted := contextAt(t, trace, step), contextAt(t, back, step)
		require.NoError(t, context.Validate(), where)
		require.True(t, slices.EqualFunc(context.Messages, converted.Messages, sameMessage), where)
		require.Equal(t, context.Tools.Digest(), converted.Tools.Digest(), where)
		require.Equal(t, fmt.Sprint(context.Fidelity, context.Missing), fmt.Sprint(converted.Fidelity, converted.Missing), where)
		require.True(t, slices.EqualFunc(trace.Lineage(step), back.Lineage(step), sameMessage), where)
		require.False(t, slices.ContainsFunc(slices.Concat(context.Messages, trace.Lineage(step)), func(m *traces.Message) bool {
			place, happened := places[m]
			return happened && place >= len(trace.History(step))
		}), "look-ahead in "+where)
	}
}
