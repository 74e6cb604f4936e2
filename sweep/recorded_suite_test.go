package sweep

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyRulesNarrowsAnEpisodesTrials(t *testing.T) {
	s := playable(t, 1, "", agent(build, "sh a.sh").as("m"))
	writeFile(t, s.Rules[0], "rules: [{id: touch, never_touch: out/}, {id: add, never_add: TODO}]")
	s.OnlyRules = []string{"add"}
	var rules []string
	for _, r := range rowsOf(t, mustRun(t, s, outFolder(t))) {
		rules = append(rules, r.Rule)
	}
	assert.Equal(t, []string{"add", "add", "add"}, rules)
}

func TestARunFolderIsNoSuiteIfItsAddressWasMasked(t *testing.T) {
	s, out := playable(t, 1, "", agent().as("m")), outFolder(t)
	s.Models[0].BaseURL = "http://127.0.0.1/Zk3hQ9vLx27bT5nWp8Rc/v1"
	mustRun(t, s, out)
	_, err := LoadSuite(out)
	require.ErrorIs(t, err, ErrBadInput)
	assert.ErrorContains(t, err, "base URL of m")
}
