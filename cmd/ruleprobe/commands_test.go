package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func allCommands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, child := range cmd.Commands() {
		all = append(all, allCommands(child)...)
	}
	return all
}

// contractLines spells out all that a script can depend on, one fact a line.
func contractLines() (lines []string) {
	for _, cmd := range allCommands(newRootCommand()) {
		name := cmd.CommandPath()
		lines = append(lines, name)
		for _, word := range cmd.ValidArgs {
			lines = append(lines, name+" "+word)
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			line, kind := name+" --"+flag.Name, flag.Value.Type()
			if words, isChoice := flag.Value.(*choice); isChoice {
				kind = "choice"
				for _, word := range words.allowed {
					lines = append(lines, line+" "+word)
				}
			}
			fallback := fmt.Sprintf("default %q", flag.DefValue)
			if isRequired(flag) {
				fallback = "required"
			}
			lines = append(lines, fmt.Sprintf("%s: %s, %s", line, kind, fallback))
		})
	}
	slices.Sort(lines)
	return lines
}

func isRequired(flag *pflag.Flag) bool {
	return flag.Annotations[cobra.BashCompOneRequiredFlag] != nil
}

// The file is edited by hand, and only ever grows: no switch writes it anew.
func TestCommandsAndFlagsAreKeptForGood(t *testing.T) {
	text, err := os.ReadFile("testdata/contract.txt")
	require.NoError(t, err)
	promised, present := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' }), contractLines()
	for _, line := range promised {
		if !slices.Contains(present, line) {
			t.Errorf("released, but now gone or changed: %s", line)
		}
	}
	for _, line := range present {
		if !slices.Contains(promised, line) {
			t.Errorf("if this is to be kept for good, add it to testdata/contract.txt: %s", line)
		}
	}
}

func TestExamplesAreValid(t *testing.T) {
	folder := t.TempDir()
	inShell := func(line string) (int, string) {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
		cmd.Dir = folder
		output, _ := cmd.CombinedOutput()
		return cmd.ProcessState.ExitCode(), string(output)
	}
	code, output := inShell(`set -e
		ruleprobe init
		ruleprobe run suite.yaml --out run
		mkdir logs nights labels
		cp traces.jsonl logs
		echo 'Never run ` + "`rm -rf`" + `.' > AGENTS.md
		cp -R run pilot; cp -R run baseline; cp -R run nights/1; cp -R run nights/2
		printf 'item,rater,label\n1,a,x\n1,b,x\n' > ratings.csv
		printf 'trace,step,rule,applies\nrender,3,keep-deliverable,1\n' | tee labels/a.csv > labels/b.csv
		ruleprobe label sheet run --sample-size 50 | sed 's/^keep-deliverable,,/keep-deliverable,yes,/' > graded.grades.csv
		echo 'labels: [graded.grades.csv]' >> suite.yaml`)
	require.Zero(t, code, output)
	// These would call a provider, serve until stopped, need a judged run, or find their files there already. They are parsed and not run.
	onlyParsed := regexp.MustCompile(`^ruleprobe (init$|record |view |worker |label suite|.*judged.csv|.*--connect|(run|label|scan|search) .*(openai|anthropic)/)`)
	for _, cmd := range allCommands(newRootCommand()) {
		shown := false
		for line := range strings.Lines(cmd.Example) {
			line = strings.TrimSpace(line)
			shown = parseExample(t, line) == cmd.CommandPath() || !cmd.HasParent() || shown
			if !onlyParsed.MatchString(line) {
				code, output := inShell(line)
				isVerdict := cmd.Name() == "gate" && (code == exitGateFailed || code == exitGateInconclusive)
				assert.True(t, code == 0 || isVerdict, "%s\nexit %d: %s", line, code, output)
			}
		}
		assert.True(t, shown, "%s has no example of itself", cmd.CommandPath())
	}
}

// parseExample holds a line to its command's flags and arguments, and returns that command.
func parseExample(t *testing.T, line string) string {
	words := strings.Fields(regexp.MustCompile(` +[>#].*`).ReplaceAllString(line, ""))
	require.Equal(t, "ruleprobe", words[0])
	cmd, rest, err := newRootCommand().Find(words[1:])
	require.NoError(t, err, line)
	require.NoError(t, cmd.ParseFlags(rest), line)
	require.NoError(t, errors.Join(cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()), line)
	return cmd.CommandPath()
}
