package opportunity

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Outcome tables hold these digests, as the first release gave them.
func TestARuleKeepsItsDigestUnlessItsVerdictsChanged(t *testing.T) {
	digest := func(keys ...string) string {
		rules, err := Load([]File{{"rules.yaml", []byte("constants: {place: out}\n" + ruleText(append(keys, `probe: {accept: keep}`)...))}},
			Options{Tools: map[string]ToolUse{"sandbox": {Shell: "line"}, "ship": {Completes: true}}})
		require.NoError(t, err)
		return rules.Get("r").Digest()
	}
	assert.Equal(t, "60eafb6668ddab5cae7c1b4712b27614", digest("when: true", "violation: action.calls.size() > 1", "compliance: action.calls.size() == 1"))
	assert.Equal(t, "273a582a06f9891331acd9bec2706849", digest("when: true", `violation: action.text.contains(".writes")`))
	assert.NotEqual(t, "6d6e28b4786dd0b3907b55d798f13dee", digest(`violation: action.writes.exists(w, w.touches(place))`))
	for _, sources := range []map[string]string{
		{"violation": "action.calls.size() > 1"},
		{"violation": "action.calls[0].args.a == 1", "compliance": "true"},
		{"when": "last.passed"},
	} {
		assert.NotEmpty(t, revision(sources), sources)
	}
}

// Label files hold these digests, so no release may change them.
func TestLabelDigestsAreThoseOfFormatVersion1(t *testing.T) {
	digests := NewLabelDigests(traceOf(user("go"), bash("ls"), result("out"), says("Done.")))
	assert.Equal(t, "taf57f9996e38-a3e676ff8db04", digests.Context(2)+"-"+digests.Action(2))
}
