package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/safetext"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("not known%s", mistake.Choices(value, c.allowed))
	}
	c.value = value
	return nil
}

// formatFlag adds --format. The first format is the default.
func formatFlag(cmd *cobra.Command, formats ...string) *string {
	flag := &choice{value: formats[0], allowed: formats}
	cmd.Flags().Var(flag, "format", "output format")
	return &flag.value
}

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

func warn(cmd *cobra.Command, warnings ...string) {
	for _, warning := range warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", safetext.Terminal(warning))
	}
}
