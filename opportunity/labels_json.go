package opportunity

import (
	"encoding/json"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
)

// sentLabels is how labels go to another process of the same version. It is not a file format.
type sentLabels struct {
	Policy  labelfile.Policy
	ByTrace map[string][]labelfile.Row
}

// Of returns the labels on one trace, with which Find gives the same for that trace.
func (l *Labels) Of(traceID string) *Labels {
	if l == nil {
		return nil
	}
	return &Labels{policy: l.policy, byTrace: map[string][]labelfile.Row{traceID: l.byTrace[traceID]}}
}

// MarshalJSON writes what UnmarshalJSON of the same version reads.
func (l *Labels) MarshalJSON() ([]byte, error) { return json.Marshal(sentLabels{l.policy, l.byTrace}) }

// UnmarshalJSON reads what MarshalJSON writes.
func (l *Labels) UnmarshalJSON(text []byte) error {
	var sent sentLabels
	err := json.Unmarshal(text, &sent)
	*l = Labels{policy: sent.Policy, byTrace: sent.ByTrace}
	return err
}
