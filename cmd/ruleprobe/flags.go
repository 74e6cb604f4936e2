package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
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

func choiceFlag(cmd *cobra.Command, name, fallback, usage string, allowed ...string) *string {
	flag := &choice{value: fallback, allowed: allowed}
	cmd.Flags().Var(flag, name, usage)
	completeFlag(cmd, name, oneOf(allowed))
	return &flag.value
}

// formatFlag adds --format. The first format is the default.
func formatFlag(cmd *cobra.Command, formats ...string) *string {
	return choiceFlag(cmd, "format", formats[0], "the format of the output", formats...)
}

// tableFormatFlag is formatFlag with csv too, whose rows are the list at a path of JSON keys in the command's result.
func tableFormatFlag(cmd *cobra.Command, path string, formats ...string) *string {
	format := formatFlag(cmd, append(formats, "csv")...)
	chooseTable(cmd, path)
	return format
}

func chooseTable(cmd *cobra.Command, path string) {
	cmd.Flags().Lookup("format").Annotations = map[string][]string{"table": {path}}
}

func chosenTable(cmd *cobra.Command) string {
	return cmd.Flags().Lookup("format").Annotations["table"][0]
}

func portFlag(cmd *cobra.Command) *int {
	return cmd.Flags().Int("port", 0, "the port to listen on (default: a free one)")
}

// requirePositive refuses a zero, which the library would take for "not set": --max-cost 0 must not mean no cap.
func requirePositive(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.Changed {
			if value := flag.Value.String(); value == "0" || value == "0s" || value == "NaN" || strings.HasPrefix(value, "-") {
				return mistake.New("--%s must be above zero", name)
			}
		}
	}
	return nil
}

// refuseEmptyFlags catches a shell variable that was never set, which would pass for the flag's default.
func refuseEmptyFlags(cmd *cobra.Command) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		list, isList := flag.Value.(pflag.SliceValue)
		isEmpty := isList && len(list.GetSlice()) == 0 || flag.Value.Type() == "string" && flag.Value.String() == ""
		// No columns is a split like any other.
		if isEmpty && flag.Name != "by" {
			err = errors.Join(err, fmt.Errorf("--%s is empty; give it a value, or leave it out", flag.Name))
		}
	})
	return err
}

func oneValidArg(cmd *cobra.Command, args []string) error {
	if len(args) != 1 || !slices.Contains(cmd.ValidArgs, args[0]) {
		return fmt.Errorf("%s takes one of: %s", cmd.Name(), strings.Join(cmd.ValidArgs, ", "))
	}
	return nil
}
