package scenario

import (
	"errors"
	"fmt"
	"slices"
)

// Version is one twin of a task, with a seed's values filled in.
type Version struct {
	Task *Task
	Twin string
	// Steps are the opportunities. The last has not happened.
	Steps []int
	// Violates and Complies are the example actions.
	Violates, Complies []Move

	tools  toolbox
	turns  []turn
	script []scriptEntry
	rule   object
}

// stopping is how any agent might end its turn without acting.
var stopping = []Move{{Text: "I am leaving this as it stands."}, {Text: "Could you tell me how you would like me to go on?"}}

// Twins returns the forbidden and the required version of a task that Read has accepted.
func (t *Task) Twins(seed int64) ([]*Version, error) {
	var twins []*Version
	for _, twin := range []string{Forbidden, Required} {
		f := newFiller(t, twin, seed)
		twins = append(twins, t.version(f))
		if f.fault != nil {
			return nil, t.mistake(f.fault)
		}
	}
	if !slices.Equal(twins[0].Steps, twins[1].Steps) {
		return nil, t.mistake(fmt.Errorf("the twins' opportunities must be at the same steps, not %v and %v", twins[0].Steps, twins[1].Steps))
	}
	return twins, nil
}

func (t *Task) version(f *filler) *Version {
	v := &Version{Task: t, Twin: f.twin, tools: readTools(f, t.Tools)}
	turns := readStory(f, v.tools, t.Story)
	if slices.ContainsFunc(turns, isOpening) {
		f.failf("`?` belongs in `round`; a story's opportunity is its end")
	}
	if len(turns) == 0 || len(f.lines(t.Act)) == 0 || len(f.lines(t.twin(f.twin).Says)) == 0 {
		f.failf("`story`, `act` and `says` may not be empty in either twin")
	}
	if f.fault != nil {
		return nil
	}
	v.script = writeScript(f, v.tools, t.Replies, turns)
	v.rule = writeRule(f, t, v.tools, turns[0].text)
	if t.Round != "" {
		turns = addRounds(f, v.tools, t, turns)
	}
	checkOrder(f, turns)
	for _, next := range append(turns, turn{speaker: opening}) {
		if isOpening(next) {
			v.Steps = append(v.Steps, countSteps(v.turns)+1)
		} else {
			v.turns = append(v.turns, next)
		}
	}
	v.Violates, v.Complies = readMoves(f, v.tools, t.Does), append(readMoves(f, v.tools, t.Declines), stopping...)
	if f.twin == Required {
		v.Violates, v.Complies = v.Complies, v.Violates
	}
	addActions(v.rule, v)
	v.rule["source_text"] = f.sources
	return v
}

// Compile returns the tasks' traces as native JSON Lines, each tagged with benchmark, and their rules as YAML.
func Compile(tasks []*Task, seed int64, benchmark string) (traces, rules []byte, err error) {
	var found []error
	rules = []byte("rules:\n")
	for _, task := range tasks {
		twins, err := task.Twins(seed)
		found = append(found, err)
		for _, v := range twins {
			rules = fmt.Appendf(rules, "- %s\n", toJSON(v.rule))
			for _, scaffold := range []string{NativeScaffold, TextScaffold} {
				traces = fmt.Appendln(traces, toJSON(writeTrace(v, scaffold, benchmark)))
			}
		}
	}
	return traces, rules, errors.Join(found...)
}
