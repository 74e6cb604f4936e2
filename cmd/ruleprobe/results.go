package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/ruleprobe/ruleprobe/reports"
	"github.com/ruleprobe/ruleprobe/scoring"
)

// withTables opens each run for as long as use takes.
func withTables(runs []string, use func([]*scoring.Table) error) error {
	var tables []*scoring.Table
	for _, run := range runs {
		table, err := scoring.Load(run)
		if err != nil {
			return err
		}
		defer func() { _ = table.Close() }()
		tables = append(tables, table)
	}
	return use(tables)
}

// rowFilter is the --where flag.
type rowFilter map[string][]string

func (f rowFilter) String() string { return "" }
func (f rowFilter) Type() string   { return "column=value" }

func (f rowFilter) Set(text string) error {
	name, value, ok := strings.Cut(text, "=")
	if !ok {
		return fmt.Errorf("write it as column=value, such as condition=none")
	}
	name = strings.ToLower(strings.TrimSpace(name))
	f[name] = append(f[name], strings.TrimSpace(value))
	return nil
}

// queryFlags adds --by and --where.
func queryFlags(cmd *cobra.Command, q *scoring.Query) {
	q.Where = map[string][]string{}
	cmd.Flags().StringSliceVar(&q.By, "by", nil, "split by these `columns` or tags, or by position_band")
	cmd.Flags().Var(rowFilter(q.Where), "where", "keep only these rows; repeat it to allow another value or to test another column")
}

// printResult prints a result as JSON, Markdown or text, and its warnings on standard error.
func printResult(cmd *cobra.Command, format string, result any, document *reports.Document, warnings []string) error {
	defer warn(cmd, warnings...)
	switch format {
	case "json":
		return printJSON(cmd, result)
	case "markdown":
		return document.WriteMarkdown(cmd.OutOrStdout())
	}
	return document.WriteText(cmd.OutOrStdout(), resultWidth(cmd))
}

// resultWidth is the terminal's width, or 0 if results go elsewhere.
func resultWidth(cmd *cobra.Command) int {
	if file, ok := cmd.OutOrStdout().(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			return width
		}
	}
	return 0
}
