package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/sizing"
	"github.com/ruleprobe/ruleprobe/sweep"
)

type sizedPlan struct {
	sweep.Plan
	Sizing *sizing.Result `json:"sizing,omitempty"`
}

// sizeFlags ask plan how large the run must be.
type sizeFlags struct {
	cmd    *cobra.Command
	pilots []string
	sweep.SizeOptions
}

func newSizeFlags(cmd *cobra.Command) *sizeFlags {
	f := &sizeFlags{cmd: cmd}
	cmd.Flags().Float64Var(&f.Margin, "margin", scoring.DefaultThresholds().Margin, "also give the tasks and samples with which a gate at this margin has 80% power")
	cmd.Flags().StringArrayVar(&f.pilots, "pilot", nil, "a small `run` of the suite to size it by; give two to allow for how two releases differ")
	cmd.Flags().Float64Var(&f.Budget, "budget", 0, "also give the design with the most power that costs no more than this for one run")
	return f
}

// of returns nil if no size was asked for.
func (f *sizeFlags) of(suite *sweep.Suite, byBatch bool) (sized *sizing.Result, err error) {
	if !slices.ContainsFunc([]string{"margin", "pilot", "budget"}, f.cmd.Flags().Changed) {
		return nil, nil
	}
	if err := requirePositive(f.cmd, "budget"); err != nil {
		return nil, err
	}
	if len(f.pilots) > 2 {
		return nil, mistake.New("give --pilot once or twice")
	}
	err = withTables(f.pilots, func(tables []*scoring.Table) error {
		f.Pilots, f.Batch = tables, byBatch
		sized, err = sweep.Size(f.cmd.Context(), suite, f.SizeOptions)
		return err
	})
	return sized, err
}
