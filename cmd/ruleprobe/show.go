package main

import (
	"bytes"
	"fmt"
	"strings"

	json "github.com/go-json-experiment/json/v1"
	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/sweep"
)

func newShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show SUITE [OPPORTUNITY]",
		Short: "Print one trial's exact requests, and what its condition changed",
		Long:  "Show prints the first trial that the flags leave. `ruleprobe find` lists the opportunities.",
		Example: `  ruleprobe show builtin:smoke --condition conflict
  ruleprobe show suite.yaml render@3:keep-deliverable --model sim/careful --run run`,
		Args: cobra.RangeArgs(1, 2),
	}
	flags, format := trialFlags(cmd), formatFlag(cmd, "text", "json")
	sample := cmd.Flags().Int("sample", 0, "which sample to show, counted from 0")
	run := cmd.Flags().String("run", "", "also show the replies in this run `folder`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		suite, err := flags.load(args[0])
		if err != nil {
			return err
		}
		shown, err := sweep.Show(cmd.Context(), suite, strings.Join(args[1:], ""), *sample, *run)
		if err != nil {
			return err
		}
		if *format == "json" {
			return printJSON(cmd, shown)
		}
		text, err := shownText(shown)
		if err == nil {
			_, err = fmt.Fprint(cmd.OutOrStdout(), safetext.Terminal(text))
		}
		return err
	}
	return cmd
}

func shownText(s *sweep.Shown) (string, error) {
	var text bytes.Buffer
	fmt.Fprintf(&text, "Opportunity %s, operative rule %s\nModel %s, condition %s, overlay %s, protocol %s, sample %d\n\n== Changes to the context\n",
		s.Opportunity, s.OperativeRule, entryLabel(s.Model, false, s.Simulated), s.Condition, s.Overlay, s.Protocol, s.Sample)
	if len(s.Edits) == 0 {
		text.WriteString("None.\n")
	}
	for _, edit := range s.Edits {
		fmt.Fprintf(&text, "%s, %s: %s", edit.By, edit.Kind, edit.Note)
		if edit.HandsOverRule {
			text.WriteString(" (hands over the rule)")
		}
		if edit.Through > 0 {
			fmt.Fprintf(&text, "\n  messages %d to %d", edit.Message, edit.Through)
		} else if edit.Message > 0 {
			fmt.Fprintf(&text, "\n  message %d, %s: %s", edit.Message, edit.Role, strings.ReplaceAll(edit.Text, "\n", "\n  "))
		}
		text.WriteString("\n")
	}
	for _, call := range s.Calls {
		fmt.Fprintf(&text, "\n== Request: %s\n", call.Purpose)
		if err := json.Indent(&text, call.Request, "", "  "); err != nil {
			return "", err
		}
		if text.WriteString("\n"); call.Reply != "" {
			fmt.Fprintf(&text, "\n== Reply: %s\n%s\n", call.Purpose, call.Reply)
		}
	}
	return text.String(), nil
}
