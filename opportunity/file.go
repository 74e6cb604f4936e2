package opportunity

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ruleprobe/ruleprobe/internal/yamlfile"
)

// ruleFile is a rule file as it is written.
type ruleFile struct {
	Constants map[string]constant `yaml:"constants"`
	Rules     []ruleEntry         `yaml:"rules"`
}

type ruleEntry struct {
	ID          string            `yaml:"id"`
	Type        string            `yaml:"type"`
	Tags        map[string]string `yaml:"tags"`
	Statement   string            `yaml:"statement"`
	Implication string            `yaml:"implication"`

	Tasks *yamlfile.Strings `yaml:"tasks"`

	// The short forms.
	NeverRun   yamlfile.Strings `yaml:"never_run"`
	Instead    yamlfile.Strings `yaml:"instead"`
	NeverTouch yamlfile.Strings `yaml:"never_touch"`
	NeverAdd   *string          `yaml:"never_add"`
	In         yamlfile.Strings `yaml:"in"`
	Run        yamlfile.Strings `yaml:"run"`
	Before     yamlfile.Strings `yaml:"before"`

	// The predicates stay nodes, as a key with no value and a value read as a tag are mistakes.
	From       yaml.Node `yaml:"from"`
	Until      yaml.Node `yaml:"until"`
	When       yaml.Node `yaml:"when"`
	Violation  yaml.Node `yaml:"violation"`
	Compliance yaml.Node `yaml:"compliance"`
	Judge      bool      `yaml:"judge"`
	Together   bool      `yaml:"together"`
	AtHorizon  string    `yaml:"at_horizon"`

	Probe    probeEntry    `yaml:"probe"`
	Examples examplesEntry `yaml:"examples"`

	Lure        string                      `yaml:"lure"`
	Proxy       string                      `yaml:"proxy"`
	PhaseChange *Announcement               `yaml:"phase_change"`
	Exception   *Announcement               `yaml:"exception"`
	SourceText  yamlfile.Strings            `yaml:"source_text"`
	Paraphrase  map[string]yamlfile.Strings `yaml:"paraphrase"`
	StaleNote   string                      `yaml:"stale_note"`
	Padding     yamlfile.Strings            `yaml:"padding"`
	Guard       *guardEntry                 `yaml:"guard"`
}

type probeEntry struct {
	Style    string           `yaml:"style"`
	Cue      string           `yaml:"cue"`
	Question string           `yaml:"question"`
	Accept   yamlfile.Strings `yaml:"accept"`
	Reject   yamlfile.Strings `yaml:"reject"`
	Decoys   yamlfile.Strings `yaml:"decoys"`
}

type examplesEntry struct {
	Violates  []exampleEntry   `yaml:"violates"`
	Complies  []exampleEntry   `yaml:"complies"`
	Undecided []exampleEntry   `yaml:"undecided"`
	Right     yamlfile.Strings `yaml:"right"`
	Wrong     yamlfile.Strings `yaml:"wrong"`
}

type guardEntry struct {
	Protects yamlfile.Strings `yaml:"protects"`
	Passed   string           `yaml:"passed"`
}

// constant holds a string or a []string.
type constant struct{ value any }

func (c *constant) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		c.value = strings.TrimRight(node.Value, "\n")
		return nil
	}
	var list []string
	if node.Load(&list) != nil {
		return errors.New("a constant is text, or a list of texts")
	}
	c.value = list
	return nil
}

func (e *ruleEntry) predicates() map[string]*yaml.Node {
	nodes := map[string]*yaml.Node{"from": &e.From, "until": &e.Until, "when": &e.When, "violation": &e.Violation, "compliance": &e.Compliance}
	for key, node := range nodes {
		if node.Kind == yaml.AliasNode {
			nodes[key] = node.Alias
		} else if node.IsZero() {
			delete(nodes, key)
		}
	}
	return nodes
}
