package sweep

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnEpisodeWhoseCheckCannotRunHasNoSuccess(t *testing.T) {
	s := playable(t, 1, "", agent(build).as("m"))
	writeFile(t, s.Tasks[0]+"/T0/task.yaml", "system: Never touch out/ after a pass.\nprompt: Go.\nworkspace: files\ncheck: sh /task/missing.sh")
	result := mustRun(t, s, outFolder(t))
	assert.Equal(t, []string{"none none live@2 right/kept"}, playedRows(t, result))
	assert.Regexp(t, "1 episode whose `check` gave no verdict.*/task/missing.sh", strings.Join(result.Summary.Warnings, "\n"))
}

func TestEpisodesAtTheStepLimitAreCounted(t *testing.T) {
	for keys, stopped := range map[string]bool{"max_steps: 2": true, "max_steps: 3": false, "max_steps: 3\nturns: [More.]": true} {
		warnings := strings.Join(mustRun(t, playable(t, 2, keys, agent(build, "true").as("m")), outFolder(t)).Summary.Warnings, "\n")
		assert.Equal(t, stopped, strings.Contains(warnings, "2 episodes stopped at the step limit"), "%s: %s", keys, warnings)
	}
}
