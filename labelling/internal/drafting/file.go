package drafting

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ruleprobe/ruleprobe/internal/safetext"
)

// RuleFile returns the kept rules as a file, which ends with the reasons why the others were left out.
func RuleFile(proposals []Proposal, modelName string) ([]byte, error) {
	var kept []*yaml.Node
	var leftOut strings.Builder
	for _, p := range proposals {
		if p.Reason == "" {
			kept = append(kept, p.node)
		} else {
			fmt.Fprintf(&leftOut, "# Left out: %s\n", comment(p.ID+": "+p.Reason))
		}
	}
	rules, err := dump(map[string][]*yaml.Node{"rules": kept})
	body := fmt.Appendf(nil, "# These rules are model-labelled: %s drafted them. Each passes its own examples, which does not make it right.\n"+
		"# Read each against its source_text, and then remove its %s tag.\n%s%s", comment(modelName), originTag, rules, &leftOut)
	return append(seal(body), body...), err
}

// comment leaves nothing that YAML takes for the end of a line.
func comment(text string) string { return safetext.Line(strings.Join(strings.Fields(text), " ")) }

func seal(body []byte) []byte {
	sum := sha256.Sum256(body)
	return fmt.Appendf(nil, "# Draft %x. Once edited, this file is never overwritten.\n", sum[:8])
}

// Unedited reports whether a file is still just as RuleFile made it.
func Unedited(file []byte) bool {
	_, body, _ := bytes.Cut(file, []byte("\n"))
	return bytes.HasPrefix(file, seal(body))
}
