package main

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/reports/plot"
	"github.com/ruleprobe/ruleprobe/scoring"
)

func newPlotCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plot RUN --x COLUMN",
		Short: "Draw violation rates with their intervals, by any columns, as SVG",
		Long: `Draw the rate at each value of a column: as a curve over numbers and bands, and otherwise as a row for each value.
Models, conditions and overlays are kept apart; choose among them with --where.`,
		Example: `  ruleprobe plot run --x position_band --facet rule_type --where condition=none --out fig.svg
  ruleprobe plot run --x condition --out conditions.svg`,
		Args: cobra.ExactArgs(1),
	}
	options := plot.Options{Where: whereFlag(cmd)}
	cmd.Flags().StringVar(&options.X, "x", "", "the `column` or tag to draw along")
	cmd.Flags().StringSliceVar(&options.Facets, "facet", nil, "give a panel to each value of these `columns` or tags")
	cmd.Flags().StringVar(&options.Title, "title", "", "a `line` above the figure")
	out := cmd.Flags().String("out", "", "the SVG `file` to write (default: standard output)")
	cobra.CheckErr(cmd.MarkFlagRequired("x"))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if kind := strings.ToLower(filepath.Ext(*out)); kind != "" && kind != ".svg" {
			return mistake.At(*out, 0, "a figure is written as SVG; name it .svg, and convert it if you need %s", kind)
		}
		if err := checkReportPath(*out, args); err != nil {
			return err
		}
		return withTables(args, func(tables []*scoring.Table) error {
			svg, warnings, err := plot.Rates(tables[0], options)
			if err != nil {
				return err
			}
			defer warn(cmd, warnings...)
			write := func(w io.Writer) error { _, err := io.WriteString(w, svg); return err }
			if *out == "" || isStandardOutput(*out) {
				return write(cmd.OutOrStdout())
			}
			if err := saveIfNamed(*out, write); err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), "Wrote", safetext.Line(*out))
			return err
		})
	}
	return cmd
}
