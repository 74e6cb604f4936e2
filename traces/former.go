package traces

import (
	"slices"

	"github.com/ruleprobe/ruleprobe/traces/internal/draft"
)

// FormerReading is a trace as the first release read it. Labels of that time name its id, steps and digests.
type FormerReading struct {
	Trace *Trace
	// Steps holds today's number for each of its steps, or 0 where that was no step at all.
	Steps []int
}

// FormerReadings is empty if the first release read the trace as it is read today.
func (t *Trace) FormerReadings() []FormerReading { return t.former }

func formerFromDraft(d *draft.Trace, file string) []FormerReading {
	if d.Former == nil {
		return nil
	}
	numbers := map[*draft.Message]int{}
	for _, m := range d.Messages {
		if m.IsStep() {
			numbers[m] = len(numbers) + 1
		}
	}
	return mapped(d.Former, func(former *draft.Trace) FormerReading {
		steps := slices.DeleteFunc(slices.Clone(former.Messages), func(m *draft.Message) bool { return !m.IsStep() })
		return FormerReading{Trace: fromDraft(former, file), Steps: mapped(steps, func(m *draft.Message) int { return numbers[m.Now] })}
	})
}

// finishFormer counts the former ids too, so that no other trace of the file takes one over.
func (f *finisher) finishFormer(t *Trace, stem, madeID string) {
	for _, reading := range t.former {
		former := reading.Trace
		link(former.Messages)
		nameModels(former)
		if former.ID == "" {
			if former.ID = contentID(former, stem); former.ID == madeID {
				former.ID = t.ID
			} else {
				former.ID = f.numbered(former.ID)
			}
		}
		f.supplySystem(former)
	}
}
