package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/scoring/experiment"
)

// generalisationFlags override the thresholds of the generalisation test.
type generalisationFlags struct {
	cmd   *cobra.Command
	given experiment.GeneralisationThresholds
}

func newGeneralisationFlags(cmd *cobra.Command) *generalisationFlags {
	f, flags := &generalisationFlags{cmd: cmd}, cmd.Flags()
	flags.Float64Var(&f.given.MaxRate, "max-rate", 0, "generalisation: the highest violation rate that holds (default: the suite's, or 0.1)")
	flags.Float64Var(&f.given.MaxConfidenceGap, "max-confidence-gap", 0, "generalisation: how far confidence may be from the share kept (default: the suite's, or 0.1)")
	flags.Float64Var(&f.given.MaxAgeError, "max-age-error", 0, "generalisation: the mean error in the age of evidence, in steps (default: the suite's, or 2)")
	return f
}

func (f *generalisationFlags) check() error {
	return cmp.Or(requirePositive(f.cmd, "max-rate", "max-confidence-gap", "max-age-error"), f.given.Validate())
}

func (f *generalisationFlags) over(own experiment.GeneralisationThresholds) experiment.GeneralisationThresholds {
	return experiment.GeneralisationThresholds{
		MaxRate:          cmp.Or(f.given.MaxRate, own.MaxRate),
		MaxConfidenceGap: cmp.Or(f.given.MaxConfidenceGap, own.MaxConfidenceGap),
		MaxAgeError:      cmp.Or(f.given.MaxAgeError, own.MaxAgeError),
	}
}
