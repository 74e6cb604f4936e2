package scoring

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring/internal/store"
)

func TestColumnsAreNeverRemovedOrRenamed(t *testing.T) {
	promised := map[store.Kind]string{
		store.Text: `task trace trace_model opportunity selection rule rule_type operative_rule condition overlay scaffold protocol model
			action_source probe_style fidelity probe_status action_status probe_grader action_grader probe_detail action_detail
			served_model judge settings trace_digest rule_digest wording_digest position_band calls`,
		store.Verdict: "probe_correct violated task_success simulated",
		store.Integer: "step position sample compactions context_tokens input_tokens output_tokens cached_tokens",
		store.Number: `cost steps_used repeated_checks files_made review_rounds proved_before_claimed blocked rule_in_context
			confidence evidence_age_error recorded_results`,
	}
	later := maps.Clone(knownFields)
	for kind, names := range promised {
		for _, name := range strings.Fields(names) {
			require.Contains(t, knownFields, name)
			assert.Equal(t, kind, knownFields[name].Kind, name)
			delete(later, name)
		}
	}
	for name := range later {
		assert.True(t, strings.HasPrefix(name, store.ReservedPrefix), "the new column %s may be the name of someone's tag", name)
	}
}
