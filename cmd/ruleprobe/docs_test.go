package main

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/syntax"
)

var (
	inlineCode  = regexp.MustCompile("`[^`\n]+`")
	linkTarget  = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

func manualPages(t *testing.T) []string {
	pages, err := filepath.Glob(filepath.Join(repository, "*.md"))
	require.NoError(t, err)
	for _, folder := range []string{"docs", "examples", "benchmarks", "traces", "opportunity", "interference", "probe", "reports", "sweep"} {
		require.NoError(t, filepath.WalkDir(filepath.Join(repository, folder), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && (entry.Name() == "testdata" || entry.Name() == "node_modules" || entry.Name()[0] == '.') {
				return fs.SkipDir
			}
			if filepath.Ext(path) == ".md" {
				pages = append(pages, path)
			}
			return err
		}))
	}
	return pages
}

func prose(t *testing.T, page string) string { return fence.ReplaceAllString(readPage(t, page), "") }

// anchors names a page's headings as GitHub does.
func anchors(t *testing.T, page string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		names = append(names, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func TestLinksResolve(t *testing.T) {
	for _, page := range manualPages(t) {
		for _, match := range linkTarget.FindAllStringSubmatch(inlineCode.ReplaceAllString(prose(t, page), ""), -1) {
			if strings.Contains(match[1], "://") {
				continue
			}
			name, anchor, _ := strings.Cut(match[1], "#")
			target := page
			if name != "" {
				target = filepath.Join(filepath.Dir(page), name)
			}
			if found, _ := filepath.Glob(target); found == nil {
				t.Errorf("%s links to %s, which is not there", page, match[1])
			} else if anchor != "" && !slices.Contains(anchors(t, target), anchor) {
				t.Errorf("%s links to %s, which has no such heading", page, match[1])
			}
		}
	}
}

func TestTheFirstPageListsEveryPage(t *testing.T) {
	first := readPage(t, filepath.Join(repository, "docs", "README.md"))
	pages, err := filepath.Glob(filepath.Join(repository, "docs", "*.md"))
	require.NoError(t, err)
	require.NotEmpty(t, pages)
	for _, page := range pages {
		name := filepath.Base(page)
		assert.True(t, name == "README.md" || strings.Contains(first, "("+name+")"), "docs/README.md has no link to %s", name)
	}
}

// The reference pages' examples need the reader's own files, so they are parsed and not run.
func TestExamplesUseRealCommandsAndFlags(t *testing.T) {
	checked := 0
	for _, page := range manualPages(t) {
		for _, block := range codeBlocks(readPage(t, page)) {
			if block.language != "sh" {
				continue
			}
			script, err := syntax.NewParser().Parse(strings.NewReader(block.text), page)
			require.NoError(t, err)
			syntax.Walk(script, func(node syntax.Node) bool {
				if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 1 && filepath.Base(call.Args[0].Lit()) == "ruleprobe" {
					checked++
					assert.NoError(t, parseCommand(call.Args[1:]), "%s: %s", page, block.text[call.Pos().Offset():call.End().Offset()])
				}
				return true
			})
		}
	}
	assert.Positive(t, checked)
}

func parseCommand(words []*syntax.Word) error {
	var args []string
	for _, word := range words {
		args = append(args, word.Lit())
	}
	root := newRootCommand()
	root.InitDefaultHelpCmd()
	command, rest, err := root.Find(args)
	if err != nil {
		return err
	}
	command.InitDefaultHelpFlag()
	command.InitDefaultVersionFlag()
	// The values are passed over, since the shell would first have to expand them.
	flags := command.Flags()
	if err := flags.ParseAll(rest, func(*pflag.Flag, string) error { return nil }); err != nil {
		return err
	}
	if slices.Contains(rest, "--help") {
		return nil
	}
	return command.ValidateArgs(flags.Args())
}
