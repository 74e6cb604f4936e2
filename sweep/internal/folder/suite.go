package folder

import (
	"cmp"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/scoring/experiment"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
)

// Suite is a manifest's record of its suite. Only the keys that the folder's own work needs are decoded.
type Suite struct {
	text json.RawMessage
	suiteKeys
}

type suiteKeys struct {
	Models         []ModelEntry                        `json:"models"`
	Judge          *ModelEntry                         `json:"judge"`
	Actions        string                              `json:"actions"`
	Probes         string                              `json:"probes"`
	Conditions     []string                            `json:"conditions"`
	Overlays       []string                            `json:"overlays"`
	Protocols      []string                            `json:"protocols"`
	Samples        int                                 `json:"samples"`
	Seed           int64                               `json:"seed"`
	Calibration    bool                                `json:"calibration"`
	Generalisation experiment.GeneralisationThresholds `json:"generalisation"`
}

// ModelEntry is a model as the suite gave it.
type ModelEntry struct {
	Name string `json:"name"`
	provider.Config
	Price *store.Price `json:"price"`
}

func (s Suite) MarshalJSON() ([]byte, error) { return s.text.MarshalJSON() }

func (s *Suite) UnmarshalJSON(text []byte) error {
	s.text = slices.Clone(text)
	return json.Unmarshal(text, &s.suiteKeys)
}

// Decode gives the whole suite to a type that knows all its keys.
func (s Suite) Decode(into any) error { return json.Unmarshal(s.text, into) }

// Keys returns the suite's values by their keys.
func (s Suite) Keys() (keys map[string]any) {
	_ = s.Decode(&keys) // It has been decoded once, unless the manifest is lost and it has none.
	return keys
}

// EntryOf returns the entry of one of the manifest's models.
func (s Suite) EntryOf(u store.Usage) ModelEntry {
	if u.Judge && s.Judge != nil {
		return *s.Judge
	}
	if i := slices.IndexFunc(s.Models, func(e ModelEntry) bool { return e.Name == u.Name }); i >= 0 {
		return s.Models[i]
	}
	return ModelEntry{}
}

// rememberKeys has the credentials masked also by commands that resolve no model.
func (s Suite) rememberKeys() {
	for _, e := range append(slices.Clip(s.Models), *cmp.Or(s.Judge, &ModelEntry{})) {
		store.RememberKeys(e.Config)
	}
}
