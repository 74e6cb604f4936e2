package opportunity

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Digest changes whenever the rule's checks or graders do. The same rule keeps its digest from one
// release to the next unless its verdicts may differ, so that outcomes are compared only where they can be.
func (r *Rule) Digest() string { return r.digest }

func (b *builder) digest(constants map[string]any, o Options) string {
	r, sources, used := b.rule, map[string]string{}, map[string]any{}
	for key, node := range b.entry.predicates() {
		sources[key] = sourceOf(node)
		for name, value := range constants {
			if strings.Contains(node.Value, name) {
				used[name] = value
			}
		}
	}
	if r.together {
		sources["judged"] = "together"
	}
	if r.form != nil {
		sources["short"] = r.Violation + "; " + r.Compliance
	}
	// A judge and the choice style grade against the statement and the implication. Maps print in the order of their keys.
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %q %q %v %s%s",
		sources, used, r.Probe.Accept, r.Probe.Reject, r.Statement, r.Implication, r.AtHorizon, r.Judge, spellTools(o.Tools), revision(sources)))
	return hex.EncodeToString(sum[:16])
}

var (
	literal = regexp.MustCompile(`r"[^"]*"|r'[^']*'|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`)
	// readsEffects matches what depends on the reading of shell text and of arguments.
	readsEffects = regexp.MustCompile(`\.\??\s*(commands|writes|shell|args|readable|passed|claims_completion|answers|ran|results_for)\b|\bmonitors\b`)
	readsText    = regexp.MustCompile(`\baction\s*\.\s*(text|json|json_list)\b`)
	readsCalls   = regexp.MustCompile(`\.\s*(calls|stops)\b`)
)

// revision marks the rules whose checks give other verdicts than they did in the first release: those that read
// effects, and those which any reply with no call used to keep.
func revision(sources map[string]string) string {
	code := func(key string) string { return literal.ReplaceAllString(sources[key], `""`) }
	violation := code("violation")
	onlyText := readsText.MatchString(violation) && !readsCalls.MatchString(violation)
	if violation != "" && sources["compliance"] == "" && !onlyText ||
		slices.ContainsFunc(slices.Collect(maps.Keys(sources)), func(key string) bool { return readsEffects.MatchString(code(key)) }) {
		return " revision 2"
	}
	return ""
}

// spellTools writes each name out, so that no later field of ToolUse can change a digest unasked.
func spellTools(tools map[string]ToolUse) string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(tools)) {
		use := tools[name]
		entries = append(entries, fmt.Sprintf("%q:opportunity.ToolUse{Shell:%q, Writes:%q, Deletes:%q, Patch:%q, Completes:%t}",
			name, use.Shell, use.Writes, use.Deletes, use.Patch, use.Completes))
	}
	return "map[string]opportunity.ToolUse{" + strings.Join(entries, ", ") + "}"
}
