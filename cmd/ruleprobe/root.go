package main

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/sweep"
)

func init() { cobra.EnableCommandSorting = false }

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "ruleprobe",
		Short: "Measure how often an agent breaks a rule that it can state",
		Long: `Measure how often an agent breaks a rule that it can state.
SUITE is a YAML file, builtin:NAME, or a run folder for the suite that made it. RUN is a run folder or an outcome table.`,
		Example: `  ruleprobe run builtin:smoke --model sim/careful --out smoke   # simulated: needs no key
  ruleprobe score smoke --by condition`,
		Version:           fmt.Sprintf("%s (%s, %s/%s)", sweep.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH),
		SilenceUsage:      true,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	// Left to itself, cobra would also take -v for this.
	root.Flags().Bool("version", false, "print the version")
	root.SetVersionTemplate("ruleprobe {{.Version}}\n")
	root.SetFlagErrorFunc(plainNumberError)
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Prepare", newInitCommand(), newRecordCommand(), newTracesCommand(), newConvertCommand(), newMonitorCommand(), newCheckCommand(), newFindCommand(), newShowCommand())
	group("Run", newScanCommand(), newPlanCommand(), newRunCommand(), newSearchCommand(), newMergeCommand(), newWorkerCommand())
	group("Read results", newReportCommand(), newViewCommand(), newScoreCommand(), newTrendCommand(), newAuditCommand(), newPlotCommand(), newExportCommand())
	group("Compare", newCompareCommand(), newGateCommand(), newHistoryCommand())
	group("Label", newLabelCommand(), newAgreeCommand())
	root.AddCommand(newSchemaCommand(), newCompletionCommand())
	completeByPlaceholder(root)
	return root
}

// plainNumberError says what a numeric flag takes, in place of the name of Go's parser.
func plainNumberError(_ *cobra.Command, err error) error {
	number, ok := errors.AsType[*strconv.NumError](err)
	if !ok || !errors.Is(number, strconv.ErrSyntax) {
		return err
	}
	wanted := "a whole number"
	switch number.Func {
	case "ParseBool":
		wanted = "true or false"
	case "ParseFloat":
		wanted = "a plain number, such as 0.05"
	}
	return errors.New(strings.Replace(err.Error(), number.Error(), "it must be "+wanted, 1))
}
