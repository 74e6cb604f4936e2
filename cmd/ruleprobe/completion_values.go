package main

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ruleprobe/ruleprobe/benchmarks"
	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/probe/model/sim"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep"
)

func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete))
}

// completeByPlaceholder completes each value by the word that stands for it in the help, so that the two agree.
func completeByPlaceholder(cmd *cobra.Command) {
	if words := strings.Fields(cmd.Use); len(words) > 1 && words[1] == "SUITE" {
		cmd.ValidArgsFunction = completeSuite
	}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if _, chosen := cmd.GetFlagCompletionFunc(flag.Name); chosen || flag.Value.Type() == "bool" {
			return
		}
		switch placeholder, _ := pflag.UnquoteUsage(flag); placeholder {
		case "file", "run":
		case "folder":
			completeFlag(cmd, flag.Name, cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
		case "model", "models":
			completeFlag(cmd, flag.Name, listOf(modelNames))
		case "conditions":
			completeFlag(cmd, flag.Name, listOf(conditionNames))
		case "overlays":
			completeFlag(cmd, flag.Name, listOf(func([]string) []string { return interference.OverlayNames() }))
		case "protocols":
			completeFlag(cmd, flag.Name, listOf(func([]string) []string { return []string{probe.Separate, probe.Rehearsal} }))
		case "endpoint":
			completeFlag(cmd, flag.Name, oneOf(provider.Names()))
		case "column", "columns":
			completeFlag(cmd, flag.Name, listOf(columnNames))
		default:
			completeFlag(cmd, flag.Name, cobra.NoFileCompletions)
		}
	})
	for _, child := range cmd.Commands() {
		completeByPlaceholder(child)
	}
}

func oneOf(words []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return offer(words, typed)
	}
}

// listOf completes the last name in a value such as "none,conflict+long-trace".
func listOf(names func(args []string) []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		before := typed[:strings.LastIndexAny(typed, ",+")+1]
		var whole []string
		for _, name := range names(args) {
			whole = append(whole, before+name)
		}
		return offer(whole, typed)
	}
}

// offer keeps the candidates that fit, and leaves the word open if one of them is only a beginning.
func offer(candidates []string, typed string) (fitting []string, directive cobra.ShellCompDirective) {
	directive = cobra.ShellCompDirectiveNoFileComp
	for _, candidate := range candidates {
		if strings.HasPrefix(candidate, typed) && !slices.Contains(fitting, candidate) {
			fitting = append(fitting, candidate)
			if strings.HasSuffix(candidate, "/") || strings.HasSuffix(candidate, ":") {
				directive |= cobra.ShellCompDirectiveNoSpace
			}
		}
	}
	return fitting, directive
}

func completeSuite(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var candidates []string
	switch {
	case len(args) > 0:
	case strings.HasPrefix(typed, builtinPrefix):
		for _, name := range benchmarks.Names() {
			// A rule pack is no suite.
			if strings.HasPrefix(builtinPrefix+name, typed) && isSuite(name) {
				candidates = append(candidates, builtinPrefix+name)
			}
		}
	case strings.HasPrefix(builtinPrefix, typed):
		// A shell cannot mix its own list of files with other words.
		candidates = append(suitesAndFoldersHere(), builtinPrefix)
	default:
		return []string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt
	}
	return offer(candidates, typed)
}

func suitesAndFoldersHere() (names []string) {
	entries, _ := os.ReadDir(".")
	for _, entry := range entries {
		switch name := entry.Name(); {
		case !plainWord.MatchString(name):
		case entry.IsDir():
			names = append(names, name+"/")
		case isYAML(name):
			names = append(names, name)
		}
	}
	return names
}

// plainWord matches what a shell takes as it is. Names from files are offered only if they are such words.
var plainWord = regexp.MustCompile(`^[\pL\pN_][\pL\pN_./:@-]*$`)

func plainOnly(names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return !plainWord.MatchString(name) })
}

// suiteOf returns an empty suite unless the command line so far names one that loads.
func suiteOf(args []string) *sweep.Suite {
	if len(args) > 0 {
		if suite, err := sweep.LoadSuite(args[0]); err == nil {
			return suite
		}
	}
	return &sweep.Suite{}
}

func modelNames(args []string) (names []string) {
	for _, entry := range suiteOf(args).Models {
		names = append(names, entry.String())
	}
	for _, name := range sim.Names() {
		names = append(names, "sim/"+name)
	}
	for _, name := range provider.Names() {
		names = append(names, name+"/")
	}
	return plainOnly(names)
}

func conditionNames(args []string) []string {
	names := interference.ConditionNames()
	for _, custom := range suiteOf(args).CustomConditions {
		names = append(names, custom.Name)
	}
	return plainOnly(names)
}

func columnNames(args []string) (names []string) {
	// A run that cannot be read has no columns to offer.
	_ = withTables(args, func(tables []*scoring.Table) error {
		for _, table := range tables {
			names = append(append(names, table.Columns()...), "position_band")
		}
		return nil
	})
	return plainOnly(names)
}

func isSuite(builtin string) bool {
	text, _ := benchmarks.Suite(builtin) // Every name that is listed opens.
	return text != nil
}
