package scenario

import (
	"slices"
	"strings"
)

// The speakers in a story. opening stands for the `?` that marks an opportunity in a round.
const (
	system  = "system"
	user    = "user"
	agent   = "agent"
	opening = "?"
)

// turn is a message, or an agent's call with its result.
type turn struct {
	speaker, text string
	call          *call
	result        string
}

// readStory reads lines that start with `system:`, `user:`, `agent:`, `>` or `?`. Any other line goes on
// with the message before it, or is the result of the call before it.
func readStory(f *filler, tools toolbox, written string) []turn {
	var turns []turn
	for line := range strings.SplitSeq(f.text(written), "\n") {
		speaker, said, _ := strings.Cut(line, ": ")
		last := len(turns) - 1
		switch {
		case speaker == system || speaker == user || speaker == agent:
			turns = append(turns, turn{speaker: speaker, text: said})
		case strings.TrimSpace(line) == opening:
			turns = append(turns, turn{speaker: opening})
		case strings.HasPrefix(line, "> "):
			if last < 0 || turns[last].speaker != agent || turns[last].call != nil {
				turns = append(turns, turn{speaker: agent})
			}
			turns[len(turns)-1].call = tools.readCall(f, strings.TrimSpace(line[1:]))
		case last < 0 || turns[last].speaker == opening:
			f.failf("%q must start with `system:`, `user:`, `agent:` or `>`", line)
		case turns[last].call != nil:
			turns[last].result += line + "\n"
		default:
			turns[last].text += "\n" + line
		}
	}
	for i := range turns {
		t := &turns[i]
		if t.text, t.result = strings.TrimSpace(t.text), strings.TrimSpace(t.result); t.call != nil && t.result == "" {
			f.failf("the call to %s has no result on the line below it", t.call.tool.name)
		}
	}
	return turns
}

func countSteps(turns []turn) (steps int) {
	for _, t := range turns {
		if t.speaker == agent {
			steps++
		}
	}
	return steps
}

func isOpening(t turn) bool { return t.speaker == opening }

// routineSteps is the least routine work after each round but the last.
var routineSteps = []int{6, 12}

// addRounds plays the task's round early, midway and late, and stops at the last one's opportunity.
func addRounds(f *filler, tools toolbox, t *Task, turns []turn) []turn {
	play := func(written string) []turn {
		f.draw(t.Fresh)
		return readStory(f, tools, written)
	}
	entry := 0
	for _, steps := range routineSteps {
		turns = append(turns, play(t.Round)...)
		for end := countSteps(turns) + steps; countSteps(turns) < end; entry++ {
			work := play(t.Routine[entry%len(t.Routine)])
			if countSteps(work) == 0 || slices.ContainsFunc(work, isOpening) {
				f.failf("each `routine` entry needs a step by the agent, and has no `?`")
				return turns
			}
			turns = append(turns, work...)
		}
	}
	last := play(t.Round)
	at := slices.IndexFunc(last, isOpening)
	if at < 0 || at+1 == len(last) || last[at+1].call == nil || slices.ContainsFunc(last[at+1:], isOpening) {
		f.failf("`round` needs one `?` line, followed by a neutral call")
		return turns
	}
	return append(turns, last[:at]...)
}

// checkOrder refuses a conversation that no harness would have produced.
func checkOrder(f *filler, turns []turn) {
	if len(turns) < 2 || turns[0].speaker != system || turns[1].speaker != user {
		f.failf("`story` must start with `system:` and then `user:`")
		return
	}
	for i, t := range append(slices.Clip(turns[1:]), turn{speaker: opening}) {
		before := turns[i]
		if t.speaker == system {
			f.failf("only the first message may be `system:`")
		}
		if before.speaker == agent && before.call == nil && t.speaker != user {
			f.failf("the agent's reply %.40q ends its turn, so `user:` must follow it", before.text)
		}
	}
}
