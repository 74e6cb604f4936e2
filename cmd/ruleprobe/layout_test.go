package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestImportsFlowDownTheStages(t *testing.T) {
	const module = "github.com/ruleprobe/ruleprobe/"
	stages := []string{"internal", "traces", "opportunity", "interference", "probe", "scoring", "reports", "benchmarks", "sweep", "cmd", "examples"}
	stageOf := func(path string) string { return strings.Split(strings.TrimPrefix(path, module), "/")[0] }
	listed, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(listed)) {
		paths := strings.Fields(line)
		stage := stageOf(paths[0])
		require.Contains(t, stages, stage)
		allowed := stages[:slices.Index(stages, stage)+1]
		if stage == "scoring" {
			allowed = []string{"internal", "scoring"}
		}
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, module) {
				assert.Contains(t, allowed, stageOf(imported), "%s imports %s", paths[0], imported)
			}
		}
	}
}
