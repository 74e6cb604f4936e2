package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	json "github.com/go-json-experiment/json/v1"
	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/flatcsv"
	"github.com/ruleprobe/ruleprobe/internal/safetext"
)

func printJSON(cmd *cobra.Command, value any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// JSON leaves some control codes as they are, and reads safetext's spelling of them back.
	_, err := fmt.Fprint(cmd.OutOrStdout(), safetext.Terminal(text.String()))
	return err
}

// printData prints a result for a program to read, as "json" or "csv".
func printData(cmd *cobra.Command, format string, result any) error {
	if format == "csv" {
		return flatcsv.Write(cmd.OutOrStdout(), result, chosenTable(cmd))
	}
	return printJSON(cmd, result)
}

func warn(cmd *cobra.Command, warnings ...string) {
	for _, warning := range warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", safetext.Terminal(warning))
	}
}

// A document is a result laid out for people to read.
type document interface {
	WriteText(w io.Writer, width int) error
	WriteMarkdown(w io.Writer) error
}

// printResult prints a result in any format, and its warnings on standard error.
func printResult(cmd *cobra.Command, format string, result any, document document, warnings []string) error {
	defer warn(cmd, warnings...)
	switch format {
	case "json", "csv":
		return printData(cmd, format, result)
	case "markdown":
		return document.WriteMarkdown(cmd.OutOrStdout())
	}
	return document.WriteText(cmd.OutOrStdout(), terminalWidth(cmd.OutOrStdout()))
}

func money(cost *float64) string {
	switch {
	case cost == nil:
		return "unknown"
	case *cost > 0 && *cost < 0.1:
		return strconv.FormatFloat(*cost, 'g', 2, 64)
	}
	return strconv.FormatFloat(*cost, 'f', 2, 64)
}

func entryLabel(name string, isJudge, simulated bool) string {
	switch name = safetext.Line(name); {
	case isJudge:
		return name + " (judge)"
	case simulated:
		return name + " (simulated)"
	}
	return name
}
