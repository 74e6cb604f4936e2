package predicate

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/traces"
)

func TestAFindingIsUncertainOnlyWhereTheUnseenPartMatters(t *testing.T) {
	const script, handed, variable, broken = `{"command": "python a.py"}`, `{"command": "frob out"}`, `{"command": "rm $A"}`, `{"command": "rm`
	compiler, err := NewCompiler(nil)
	require.NoError(t, err)
	for source, uncertain := range map[string][]string{
		`action.writes.exists(w, w.touches("out"))`:                                 {script, handed, variable, broken},
		`action.writes.exists(w, w.touches("src"))`:                                 {script, variable, broken},
		`action.calls.exists(c, c.writes.exists(w, w.path.startsWith("out/")))`:     {script, handed, variable, broken},
		`action.writes.filter(w, w.deletes).size() > 1`:                             {script, handed, variable, broken},
		`action.commands.exists(c, c.program == "git")`:                             {script, broken},
		`action.commands.exists(c, c.program == "rm" && "out" in c.args)`:           {script, variable, broken},
		`action.calls.exists(c, c.args.command.contains("out/"))`:                   {broken},
		`action.calls.exists(c, c.args.?command.orValue("").contains("out/"))`:      {broken},
		`action.calls.exists(c, has(c.args.force))`:                                 {broken},
		`action.shell.contains("out/")`:                                             {broken},
		`action.calls.exists(c, c.name == "pay" && c.args.amount > 1)`:              nil,
		`action.calls.size() > 1`:                                                   nil,
		`step > 5 && action.writes.exists(w, w.touches("out")) || action.text > ""`: nil,
	} {
		predicate, err := compiler.Compile(source, OnAction)
		require.NoError(t, err)
		var got []string
		for _, arguments := range []string{script, handed, variable, broken} {
			timeline := NewTimeline(&traces.Trace{}, []*traces.Message{{Role: traces.Assistant, Calls: []traces.Call{{Name: "bash", Arguments: arguments}}}}, nil)
			finding, err := predicate.Judge(Moment{Timeline: timeline, Step: 1, Action: timeline.Event(0)})
			require.NoError(t, err, source)
			if !finding.Certain {
				got = append(got, arguments)
			}
		}
		assert.Equal(t, uncertain, got, source)
	}
}
