package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/probe/model/provider"
)

func TestTheManualNamesOnlyCurrentModels(t *testing.T) {
	named := regexp.MustCompile(`\b(openai|anthropic|gemini|bedrock|vertex|openrouter)(?:/|,?\s+model: )([\w./-]*(?:gpt|claude|gemini)-[\w.-]*\w)`)
	pages, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	text := exampleModel
	for _, path := range append(pages, "../../README.md", "starter/suite.yaml") {
		page, err := os.ReadFile(path)
		require.NoError(t, err)
		text += "\n" + string(page)
	}
	matches := named.FindAllStringSubmatch(text, -1)
	require.Greater(t, len(matches), 10)
	for _, match := range matches {
		listing, found := provider.Config{Provider: match[1], Model: match[2]}.Listing()
		assert.True(t, found, "%s is not listed", match[0])
		assert.Empty(t, listing.Retires, match[0])
	}
}
