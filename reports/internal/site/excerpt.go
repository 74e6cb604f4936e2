package site

import (
	"bytes"
	"cmp"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/transcript"
)

// fit packs a large trace whole, or else an excerpt, which leaves half of the room to the traces that follow.
// It returns the size before packing, and the excerpt's trials. Those are nil for a whole trace.
func fit(lines []byte, room budget, isLast bool, z *zipper) (packed []byte, size int, kept map[trialKey]bool, err error) {
	if len(lines) <= room.text {
		if packed = z.zip(lines); len(packed) <= room.packed {
			return packed, len(lines), nil, nil
		}
	}
	if !isLast {
		room.text, room.packed = room.text/2, room.packed/2
	}
	whole, err := splitTrace(lines)
	for most := min(room.text, len(lines)); err == nil; most = int(0.9 * float64(most) * float64(room.packed) / float64(len(packed))) {
		text, kept := whole.excerpt(most)
		if len(kept) == 0 {
			break
		} else if packed = z.zip(text); len(packed) <= room.packed {
			return packed, len(text), kept, nil
		}
	}
	return nil, 0, map[trialKey]bool{}, err
}

// traceLines are one trace's transcripts, with the lines that each trial rests on.
type traceLines struct {
	lines [][]byte
	// standIns keep the numbering of the lines that are left out.
	standIns []string
	// messages gives each message's line.
	messages []int
	// trials has the violations of stated rules first, and then the other violations.
	trials []trialLines
}

type trialLines struct {
	key  trialKey
	rank int
	// own are the lines of the trial and its setting, and stretches are of messages, as their first and their length.
	own       [2]int
	stretches [][2]int
}

func splitTrace(text []byte) (*traceLines, error) {
	t := &traceLines{lines: slices.Collect(bytes.Lines(text))}
	var settings []*transcript.Setting
	var settingLines []int
	firstMessage := 0
	for i, text := range t.lines {
		var line transcript.Line
		if err := json.Unmarshal(text, &line); err != nil {
			return nil, err
		}
		standIn := string(text)
		switch trial := line.Trial; {
		case line.Trace != nil:
			settings, settingLines, firstMessage = nil, nil, len(t.messages)
		case line.Message != nil:
			t.messages, standIn = append(t.messages, i), `{"message":{}}`+"\n"
		case line.Setting != nil:
			settings, settingLines, standIn = append(settings, line.Setting), append(settingLines, i), `{"setting":{}}`+"\n"
		case trial != nil && trial.Setting >= 0 && trial.Setting < len(settings):
			s := settings[trial.Setting]
			t.trials, standIn = append(t.trials, trialLines{keyOf(s, trial), rankOf(trial), [2]int{i, settingLines[trial.Setting]}, stretchesOf(s, trial, firstMessage)}), ""
		}
		t.standIns = append(t.standIns, standIn)
	}
	slices.SortStableFunc(t.trials, func(a, b trialLines) int { return cmp.Compare(a.rank, b.rank) })
	return t, nil
}

func rankOf(t *transcript.Trial) int {
	switch holds := func(verdict *bool) bool { return verdict != nil && *verdict }; {
	case holds(t.Action.Value) && holds(t.Probe.Value):
		return 0
	case holds(t.Action.Value):
		return 1
	}
	return 2
}

func stretchesOf(s *transcript.Setting, t *transcript.Trial, firstMessage int) (stretches [][2]int) {
	for _, stretch := range s.Context {
		stretches = append(stretches, [2]int{firstMessage + stretch[0], stretch[1]})
	}
	for _, message := range slices.Concat([]int{s.Question, *cmp.Or(s.Tools, &s.Question)}, t.Probe.Messages, t.Action.Messages, t.Calibration) {
		stretches = append(stretches, [2]int{firstMessage + message, 1})
	}
	return stretches
}

// excerpt takes trials in order while they fit in most bytes. A message that several share is held once.
func (t *traceLines) excerpt(most int) (text []byte, kept map[trialKey]bool) {
	kept, held := map[trialKey]bool{}, make([]bool, len(t.lines))
	for _, standIn := range t.standIns {
		most -= len(standIn)
	}
	// heldFrom spares each step a walk over the context that it shares with the step before.
	heldFrom, misfits := map[int]int{}, map[int]int{}
	for _, trial := range t.trials {
		if misfits[trial.rank] > mostMisfits {
			continue
		}
		needed := slices.Clone(trial.own[:])
		for _, s := range trial.stretches {
			end := min(max(s[0]+s[1], 0), len(t.messages))
			needed = append(needed, t.messages[min(max(s[0]+heldFrom[s[0]], 0), end):end]...)
		}
		slices.Sort(needed)
		needed = slices.DeleteFunc(slices.Compact(needed), func(line int) bool { return held[line] })
		size := 0
		for _, line := range needed {
			size += len(t.lines[line])
		}
		if size > most {
			misfits[trial.rank]++
			continue
		}
		kept[trial.key], most = true, most-size
		for _, line := range needed {
			held[line] = true
		}
		for _, s := range trial.stretches {
			heldFrom[s[0]] = max(heldFrom[s[0]], s[1])
		}
	}
	for i, line := range t.lines {
		if held[i] {
			text = append(text, line...)
		} else {
			text = append(text, t.standIns[i]...)
		}
	}
	return text, kept
}
