package query

import (
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
)

// armKey is equal for all spellings of one value of a column: b+a is the same condition or overlay as a+b.
func armKey(name, value string) string {
	if !IsIntervention(name) || !strings.Contains(value, "+") {
		return value
	}
	parts := strings.Split(value, "+")
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	slices.Sort(parts)
	return strings.Join(parts, "+")
}

// Spelt gives a value as the list spells it, or as it is if the list lacks it.
func Spelt(name, value string, among []string) string {
	key := armKey(name, value)
	if i := slices.IndexFunc(among, func(other string) bool { return armKey(name, other) == key }); i >= 0 {
		return among[i]
	}
	return value
}

// oneSpelling gives each combination the spelling of the first row that has it.
func oneSpelling(name string, text *column.Text, rows int) *column.Text {
	first := map[string]string{}
	for _, value := range text.Values() {
		first[armKey(name, value)] = value
	}
	if len(first) == len(text.Values()) {
		return text
	}
	met := make([]bool, len(text.Values()))
	clear(first)
	for row := range int32(rows) {
		if code := text.Code(row); !met[code] {
			met[code] = true
			if key := armKey(name, text.At(row)); first[key] == "" {
				first[key] = text.At(row)
			}
		}
	}
	return text.Map(rows, func(value string) string { return first[armKey(name, value)] })
}

// Key is the same for groups that agree.
func Key(g estimate.Group, on []string) string {
	var key strings.Builder
	for _, name := range on {
		key.WriteString(name + "\x00" + armKey(name, g[name]) + "\x00")
	}
	return key.String()
}

func Agrees(g estimate.Group, other estimate.Group, on []string) bool {
	return !slices.ContainsFunc(on, func(name string) bool { return armKey(name, g[name]) != armKey(name, other[name]) })
}

func Label(g estimate.Group, by []string) string {
	parts := make([]string, len(by))
	for i, name := range by {
		parts[i] = name + "=" + g[name]
	}
	return strings.Join(parts, " ")
}
