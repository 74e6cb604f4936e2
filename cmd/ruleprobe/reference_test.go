package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	referencePath = "../../docs/commands.md"
	referenceMark = "<!-- The rest is written from the commands' own help: UPDATE_DOCS=1 go test ./cmd/ruleprobe -run Reference -->\n"
)

// sharedFlags are listed once, under these titles, and not again for each command that takes them all.
var sharedFlags = []struct {
	title string
	add   func(*cobra.Command)
}{
	{"suite flags", func(cmd *cobra.Command) { trialFlags(cmd) }},
	{"gate flags", func(cmd *cobra.Command) { thresholdFlags(cmd) }},
	{"generalisation flags", func(cmd *cobra.Command) { newGeneralisationFlags(cmd) }},
}

// A flagEntry is a flag as the reference gives it. Commands whose entries are equal share a row.
type flagEntry struct{ name, placeholder, meaning string }

func flagEntries(cmd *cobra.Command) (entries []flagEntry) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		placeholder, usage := pflag.UnquoteUsage(flag)
		if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, flag.DefValue) {
			usage += " (default: " + strings.Trim(flag.DefValue, "[]") + ")"
		}
		entries = append(entries, flagEntry{flag.Name, placeholder, usage})
	})
	return entries
}

func inCell(code string) string {
	return "`" + strings.ReplaceAll(strings.TrimSpace(code), "|", `\|`) + "`"
}

// listed leaves out the value, but for the formats: they differ by command, and so have no row among the flags.
func (e flagEntry) listed() string {
	if e.name == "format" {
		return inCell("--format " + e.placeholder)
	}
	return inCell("--" + e.name)
}

func listFlags(entries []flagEntry) (listed []string) {
	for _, entry := range entries {
		listed = append(listed, entry.listed())
	}
	return listed
}

// flagTable names a row's commands where the flag has several meanings, unless this is the one that many share.
func flagTable(takers map[flagEntry][]string) string {
	entries := slices.SortedFunc(maps.Keys(takers), func(a, b flagEntry) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(len(takers[b]), len(takers[a])), cmp.Compare(takers[a][0], takers[b][0]))
	})
	table := "| Flag | Meaning |\n|---|---|\n"
	for i, entry := range entries {
		if entry.name == "format" {
			continue
		}
		follows := i > 0 && entries[i-1].name == entry.name
		leads := i+1 < len(entries) && entries[i+1].name == entry.name
		if follows || leads && len(takers[entry]) < 4 {
			entry.meaning = "for `" + strings.Join(takers[entry], "`, `") + "`: " + entry.meaning
		}
		table += fmt.Sprintf("| %s | %s |\n", inCell("--"+entry.name+" "+entry.placeholder), entry.meaning)
	}
	return table
}

func reference() string {
	commands, groups := "| Command | Job | Flags |\n|---|---|---|\n", ""
	shared := make([][]flagEntry, len(sharedFlags))
	for i, group := range sharedFlags {
		cmd := &cobra.Command{}
		group.add(cmd)
		shared[i] = flagEntries(cmd)
		groups += fmt.Sprintf("- The **%s** are %s.\n", group.title, strings.Join(listFlags(shared[i]), ", "))
	}
	takers := map[flagEntry][]string{}
	for _, cmd := range allCommands(newRootCommand())[1:] {
		name, own := strings.TrimPrefix(cmd.CommandPath(), "ruleprobe "), flagEntries(cmd)
		for _, entry := range own {
			takers[entry] = append(takers[entry], name)
		}
		var titles []string
		for i, group := range sharedFlags {
			rest := slices.DeleteFunc(slices.Clone(own), func(entry flagEntry) bool { return slices.Contains(shared[i], entry) })
			if len(own)-len(rest) == len(shared[i]) {
				own, titles = rest, append(titles, group.title)
			}
		}
		usage := name + strings.TrimPrefix(cmd.Use, cmd.Name())
		commands += fmt.Sprintf("| %s | %s | %s |\n", inCell(usage), cmd.Short, strings.Join(append(titles, listFlags(own)...), ", "))
	}
	return "\n## Commands\n\n" + commands + "\n" + groups + "\n## Flags\n\n" + flagTable(takers)
}

func TestTheReferenceIsTrue(t *testing.T) {
	text, err := os.ReadFile(referencePath)
	require.NoError(t, err)
	byHand, written, found := strings.Cut(string(text), referenceMark)
	require.True(t, found)
	if os.Getenv("UPDATE_DOCS") != "" {
		written = reference()
		require.NoError(t, os.WriteFile(referencePath, []byte(byHand+referenceMark+written), 0o644))
	}
	assert.Equal(t, reference(), written)

	var listed []string
	for _, row := range regexp.MustCompile(`(?m)^\| (\d+) \|`).FindAllStringSubmatch(byHand, -1) {
		listed = append(listed, row[1])
	}
	codes := []int{0, exitFailed, exitBadInput, exitIncomplete, exitGateFailed, exitGateInconclusive, exitInterrupted}
	assert.Equal(t, fmt.Sprint(codes), fmt.Sprint(listed))
}

func TestTheSuitePageNamesEveryKey(t *testing.T) {
	text, err := os.ReadFile("../../docs/suite.md")
	require.NoError(t, err)
	for key := range compiledSchema(t, "suite").Properties {
		assert.Contains(t, string(text), "\n| `"+key+"` |")
	}
}
