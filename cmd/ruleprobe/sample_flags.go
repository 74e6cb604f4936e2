package main

import (
	"os"
	"path/filepath"

	json "github.com/go-json-experiment/json/v1"
	"github.com/spf13/cobra"
)

const defaultSampleSize = 100

func sampleSizeFlag(cmd *cobra.Command, fallback int) *int {
	return cmd.Flags().Int("sample-size", fallback, "how many of the run's probe answers are in the seeded sample")
}

func sampleSeedFlag(cmd *cobra.Command) {
	cmd.Flags().Int64("seed", 0, "the seed of the sample (default: the run's)")
}

// sampleSeed is --seed, or else the run's own, so that the page, a sheet and `label accuracy` draw one sample.
func sampleSeed(cmd *cobra.Command, run string) int64 {
	if seed, err := cmd.Flags().GetInt64("seed"); err == nil && cmd.Flags().Changed("seed") {
		return seed
	}
	var manifest struct{ Suite struct{ Seed int64 } }
	// Drawing the sample reports a manifest that cannot be read.
	text, _ := os.ReadFile(filepath.Join(run, "manifest.json"))
	_ = json.Unmarshal(text, &manifest)
	return manifest.Suite.Seed
}
