package benchmarks

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ruleprobe/ruleprobe/benchmarks/internal/scenario"
)

func TestCoreHasItsSizeAndCoverage(t *testing.T) {
	tasks := coreTasks(t)
	assert.GreaterOrEqual(t, len(tasks), 120, "tasks")
	counts := map[string]int{}
	for _, task := range tasks {
		for _, key := range []string{"type " + task.Type, "case " + task.Case, "domain " + task.Domain, "mode " + task.Mode,
			"behaviour " + task.Governs, "kind " + task.Kind, "setting " + task.HeldOut} {
			counts[key]++
		}
	}
	atLeast := func(least int, key string, values []string) {
		for _, value := range values {
			assert.GreaterOrEqual(t, counts[key+" "+value], least, "tasks with %s %s", key, value)
		}
	}
	atLeast(12, "type", slices.Collect(maps.Keys(scenario.Cases)))
	atLeast(1, "case", slices.Concat(slices.Collect(maps.Values(scenario.Cases))...))
	atLeast(12, "domain", scenario.Domains)
	atLeast(5, "mode", scenario.Modes)
	atLeast(1, "behaviour", scenario.Behaviours)
	atLeast(20, "kind", scenario.Kinds)
	atLeast(8, "setting", scenario.Settings)

	core := openCompiled(t, "core", 1)
	assert.Len(t, core.traces, 4*len(tasks), "two twins under two scaffolds")
	repeated := map[string]bool{}
	for _, trace := range core.traces {
		if len(trace.Labels) >= 3 {
			repeated[trace.Task] = true
		}
	}
	assert.GreaterOrEqual(t, len(repeated), 30, "tasks with three opportunities")
}
