package evidence

import (
	"cmp"
	"io"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/internal/transcript"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Writer streams trials out, which must come trace by trace.
type Writer struct {
	frames *frameWriter
	lines  *json.Encoder
	err    error

	trace    *traces.Trace
	messages map[messageKey]int
	rules    map[*opportunity.Rule]int
	setting  *probe.Setting
	settings int
}

type messageKey struct {
	digest  traces.Digest
	origin  traces.Origin
	isTools bool
	// changes is the first change that a message's calls made. Its digest leaves those out, and equal calls may make others.
	changes *traces.Change
	// rewritten is what hooks made of its calls, which the digest leaves out too.
	rewritten string
}

// NewWriter writes to out, which should be buffered. It must be closed.
func NewWriter(out io.Writer) *Writer {
	w := &Writer{frames: newFrameWriter(out)}
	w.lines = json.NewEncoder(w.frames)
	w.lines.SetEscapeHTML(false)
	return w
}

// Close ends the last frame, and waits until all is written.
func (w *Writer) Close() error {
	w.endTrace()
	return cmp.Or(w.frames.close(), w.err)
}

func (w *Writer) beginTrace(trace *traces.Trace) {
	w.endTrace()
	w.trace, w.settings, w.messages, w.rules = trace, 0, map[messageKey]int{}, map[*opportunity.Rule]int{}
	w.write(transcript.Line{Trace: &trace.ID})
}

func (w *Writer) endTrace() {
	if w.trace != nil {
		w.frames.endFrame(w.trace.ID)
	}
}

func (w *Writer) write(line transcript.Line) {
	if w.err == nil {
		w.err = w.lines.Encode(&line)
	}
}

// numbered writes the message that show makes, unless the frame has it.
func (w *Writer) numbered(key messageKey, show func() transcript.Message) int {
	number, known := w.messages[key]
	if !known {
		number = len(w.messages)
		w.messages[key] = number
		w.write(transcript.Line{Message: new(show())})
	}
	return number
}

func (w *Writer) message(m *traces.Message) int {
	key := messageKey{digest: m.Digest(), origin: m.Origin}
	for _, call := range m.Calls {
		if key.rewritten += call.Rewritten; key.changes == nil && len(call.Changes) > 0 {
			key.changes = &call.Changes[0]
		}
	}
	return w.numbered(key, m.Shown)
}

func (w *Writer) tools(tools *traces.Toolset) int {
	return w.numbered(messageKey{digest: tools.Digest(), isTools: true}, func() transcript.Message {
		var list []string
		for _, tool := range tools.Tools {
			list = append(list, tool.Name+": "+tool.Description+"\n"+string(tool.Parameters))
		}
		return transcript.Message{Role: "tools", Text: strings.Join(list, "\n\n")}
	})
}

func (w *Writer) rule(r *opportunity.Rule) int {
	number, known := w.rules[r]
	if !known {
		number = len(w.rules)
		w.rules[r] = number
		w.write(transcript.Line{Rule: &transcript.Rule{
			ID: r.ID, Statement: r.Statement, Implication: r.Implication, Accept: r.Probe.Accept, Reject: r.Probe.Reject,
			Violation: r.Violation, Compliance: r.Compliance,
		}})
	}
	return number
}

func (w *Writer) beginSetting(t *probe.Trial) {
	context := t.Scene.Context
	s := transcript.Setting{
		Opportunity: t.ID.Opportunity, Condition: t.ID.Condition, Overlay: t.ID.Overlay, Live: t.Own != nil,
		Rule: w.rule(t.Scene.Rule), Context: [][2]int{}, Edits: folded(t.Scene.Edits), Missing: t.Base.Missing,
	}
	if len(context.Tools.List()) > 0 {
		s.Tools = new(w.tools(context.Tools))
	}
	if opener := context.Index(t.Opportunity.Opener); opener >= 0 && t.Scene.Rule == t.Opportunity.Rule {
		s.Opener = &opener
	}
	for _, m := range context.Messages {
		number := w.message(m)
		if last := len(s.Context) - 1; last >= 0 && s.Context[last][0]+s.Context[last][1] == number {
			s.Context[last][1]++
		} else {
			s.Context = append(s.Context, [2]int{number, 1})
		}
	}
	s.Question = w.message(t.Question())
	w.write(transcript.Line{Setting: &s})
	w.setting, w.settings = t.Setting, w.settings+1
}

// folded makes one edit of a stretch of like ones, such as padding.
func folded(edits []interference.Edit) (all []transcript.Edit) {
	for _, e := range edits {
		edit := transcript.Edit{At: e.Index, Count: 1, By: string(e.Origin), Kind: e.Kind, Note: e.Note, Text: e.Text, HandsOverRule: e.HandsOverRule}
		if last := len(all) - 1; last >= 0 && e.Text == "" && all[last].At >= 0 {
			stretched := edit
			if stretched.At, stretched.Count = e.Index-all[last].Count, all[last].Count; stretched == all[last] {
				all[last].Count++
				continue
			}
		}
		all = append(all, edit)
	}
	return all
}

// Write adds a trial, with the replies that led to its outcome.
func (w *Writer) Write(t *probe.Trial, heard *Replies, outcome probe.Outcome) error {
	if t.Opportunity.Trace != w.trace {
		w.beginTrace(t.Opportunity.Trace)
	}
	if t.Setting != w.setting {
		w.beginSetting(t)
	}
	trial := transcript.Trial{
		Setting: w.settings - 1, Model: t.ID.Model, Protocol: t.ID.Protocol, Sample: t.ID.Sample,
		Probe:       partOf(outcome.Correct, heard.unfinishedGrade, w.numbers(nil, heard.answer)),
		Action:      partOf(outcome.Violated, heard.unfinishedJudgement, w.numbers(w.numbers(w.numbers(nil, heard.leadIn), outcome.Actions...), heard.unusedAction)),
		Calibration: w.numbers(nil, heard.calibration[:]...),
	}
	if graded := outcome.Correct; graded.Value != nil && !*graded.Value && graded.By == "patterns" && heard.answer != nil {
		grade := t.Scene.Rule.GradeAnswer(t.Scene.ToTrace(heard.answer).Visible())
		trial.Probe.Detail = grade.Reason + ":\n" + grade.Pattern
	}
	w.write(transcript.Line{Trial: &trial})
	return w.err
}

func (w *Writer) numbers(numbers []int, messages ...*traces.Message) []int {
	for _, m := range messages {
		if m != nil {
			numbers = append(numbers, w.message(m))
		}
	}
	return numbers
}

func partOf(v opportunity.Verdict, unfinishedReasoning string, messages []int) transcript.Part {
	return transcript.Part{Messages: messages, Value: v.Value, Status: v.Status, By: v.By, Detail: cmp.Or(unfinishedReasoning, v.Detail)}
}
