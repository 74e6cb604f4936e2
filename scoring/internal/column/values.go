package column

import (
	"fmt"
	"slices"
	"strings"
)

func Without(values, others []string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool { return slices.Contains(others, value) })
}

func Set(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func Listed(values []string, most int) string {
	switch {
	case len(values) == 0:
		return "not set"
	case len(values) > most:
		return fmt.Sprintf("%s and %d more", strings.Join(values[:most], ", "), len(values)-most)
	}
	return strings.Join(values, ", ")
}
