package opportunity

import (
	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
)

// sentLabels is how labels go to a fleet's workers. A fleet's database keeps it, so its keys, which are
// the names of these fields and of labelfile.Row's, must not change.
type sentLabels struct {
	Policy  labelfile.Policy
	ByTrace map[string][]labelfile.Row
}

// OnTrace returns the labels on one trace, with which Find gives the same for that trace.
func (l *Labels) OnTrace(traceID string) *Labels {
	if l == nil {
		return nil
	}
	return &Labels{policy: l.policy, byTrace: map[string][]labelfile.Row{traceID: l.byTrace[traceID]}}
}

// MarshalJSON lets labels go to another process. Only UnmarshalJSON is meant to read the result.
func (l *Labels) MarshalJSON() ([]byte, error) { return json.Marshal(sentLabels{l.policy, l.byTrace}) }

// UnmarshalJSON reads what MarshalJSON writes.
func (l *Labels) UnmarshalJSON(text []byte) error {
	var sent sentLabels
	err := json.Unmarshal(text, &sent)
	*l = Labels{policy: sent.Policy, byTrace: sent.ByTrace}
	return err
}
