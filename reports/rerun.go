package reports

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

// rerunCommands has one command for each model, condition and overlay, since one for all would also run every other combination of them.
func rerunCommands(moved []estimate.Movement, tested Run) (commands []string) {
	var arms []string
	rules, allRules := map[string][]string{}, map[string]bool{}
	for _, m := range moved {
		var flags string
		for _, name := range []string{"model", "condition", "overlay", "protocol"} {
			flags += listFlag(name, m.Where[name])
		}
		if !slices.Contains(arms, flags) {
			arms = append(arms, flags)
		}
		rules[flags], allRules[flags] = append(rules[flags], m.Where["rule"]...), allRules[flags] || m.Where["rule"] == nil
	}
	// Only a run folder knows its suite.
	suite, out := "SUITE", "rerun"
	if tested.Evidence != nil {
		if suite, out = tested.Name, "rerun-"+filepath.Base(tested.Name); strings.HasPrefix(suite, "-") {
			suite = "./" + suite
		}
	}
	for i, flags := range arms {
		folder := out
		if len(arms) > 1 {
			folder += fmt.Sprint("-", i+1)
		}
		if !allRules[flags] {
			flags += listFlag("rule", slices.Compact(slices.Sorted(slices.Values(rules[flags]))))
		}
		commands = append(commands, "ruleprobe run "+shellWord(suite)+flags+" --out "+shellWord(folder))
	}
	return commands
}

// listFlag spells values as the command line reads a list, which is as a line of CSV.
func listFlag(name string, values []string) string {
	if len(values) == 0 {
		return ""
	}
	var line strings.Builder
	_ = csv.NewWriter(&line).WriteAll([][]string{values}) // A strings.Builder cannot fail.
	return " --" + name + " " + shellWord(strings.TrimSuffix(line.String(), "\n"))
}

var plainWord = regexp.MustCompile(`^[\w./:,+@%-]+$`)

func shellWord(text string) string {
	return cmp.Or(plainWord.FindString(text), "'"+strings.ReplaceAll(text, "'", `'\''`)+"'")
}
