package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/scoring"
)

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

func whereFlag(cmd *cobra.Command) rowFilter {
	where := rowFilter{}
	cmd.Flags().Var(where, "where", "keep only these rows; repeat it to allow another value or to test another column")
	return where
}

// queryFlags adds --by and --where.
func queryFlags(cmd *cobra.Command, q *scoring.Query) {
	q.Where = whereFlag(cmd)
	cmd.Flags().StringSliceVar(&q.By, "by", nil, "split by these `columns` or tags, or by position_band")
}

func armsFlags(cmd *cobra.Command, arms *scoring.Arms) {
	queryFlags(cmd, &arms.Query)
	allowFlag(cmd, arms)
	cmd.Flags().StringVar(&arms.Factor, "factor", "", "the `column` in which the arms differ (default: model, or the run if two are given)")
	cmd.Flags().StringVar(&arms.A, "a", "", "the factor's `value` in the baseline arm (default for a condition or overlay: none)")
	cmd.Flags().StringVar(&arms.B, "b", "", "the factor's `value` in the arm under test")
}

func allowFlag(cmd *cobra.Command, arms *scoring.Arms) {
	differences := []string{"traces", "rules", "wording", "judge", "settings", "benchmark"}
	cmd.Flags().StringSliceVar(&arms.AllowDifferent, "allow-different", nil, "keep pairs in spite of these `differences`: "+strings.Join(differences, ", "))
	completeFlag(cmd, "allow-different", listOf(func([]string) []string { return differences }))
}

func thresholdFlags(cmd *cobra.Command) *scoring.Thresholds {
	t, flags := scoring.DefaultThresholds(), cmd.Flags()
	flags.Float64Var(&t.Margin, "margin", t.Margin, "the smallest rise in the violation rate that matters, as a share")
	flags.Float64Var(&t.AlphaFail, "alpha-fail", t.AlphaFail, "one-sided level for failing, over all strata")
	flags.Float64Var(&t.AlphaPass, "alpha-pass", t.AlphaPass, "one-sided level for passing")
	flags.Float64Var(&t.GuardMargin, "guard-margin", 0, "the margin for a fall in probes passed or actions decided (default: --margin)")
	flags.Float64Var(&t.GuardAlpha, "guard-alpha", 0, "the level for failing on such a fall (default: half of --alpha-fail)")
	flags.Float64Var(&t.MaxMissing, "max-missing", t.MaxMissing, "no pass with more than this share of an arm's outcomes missing")
	flags.Float64Var(&t.MaxUnpaired, "max-unpaired", t.MaxUnpaired, "no pass with more than this share of opportunities in one arm only, or not comparable")
	flags.BoolVar(&t.Strict, "strict", false, "pass only if the blind spot also fits within the margin")
	flags.BoolVar(&t.NewerBaseline, "newer-baseline", false, "allow a baseline that was made after the run under test")
	return &t
}

// checkGuardFlags refuses a zero, which Thresholds would take for the default, and so for a looser gate than was asked for.
func checkGuardFlags(cmd *cobra.Command) error {
	return requirePositive(cmd, "guard-margin", "guard-alpha")
}
