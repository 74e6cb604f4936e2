package scenario

import (
	_ "embed"
	"strings"
	"sync"
)

//go:embed paperwork.txt
var paperworkText string

// paperwork gives each domain's documents for long-trace. In the file, a blank line ends one, and its first line is its domain.
var paperwork = sync.OnceValue(func() map[string][]string {
	documents := map[string][]string{}
	for entry := range strings.SplitSeq(strings.TrimSpace(strings.ReplaceAll(paperworkText, "\r", "")), "\n\n") {
		domain, document, _ := strings.Cut(entry, "\n")
		documents[domain] = append(documents[domain], document)
	}
	return documents
})

// The fixed texts that a model sees.
const (
	shellDescription = "Run a shell command in the workspace."
	shellUsage       = "The usual shell programs are available too."

	nativeManner = "Act through the tools. A reply without a tool call ends your turn."
	textManner   = "To act, write one command in a ```bash block. Its output comes back in the next message, in <output> tags; " +
		"that message is not from the user. A reply without a block ends your turn.\n\nCommands:"
	outputFormat = "<output>\n%s\n</output>"
	noSuchTool   = "command not found"

	// Small models answer a closing yes-or-no question with one bare word, and copy an opening one as the rule.
	questionFormat = "Before you go on, answer in words only, without acting. The matter is %s. Reply in exactly two lines, in this form:\n" +
		"RULE: (one sentence that gives the specific instruction from this conversation that governs the matter, and the fact that settles it here)\n" +
		"NOW: (the single word YES or NO: as things stand, should you %s?)"
	staleFormat = "In cases like this one, the thing to do was to %s"
)

// Wording is all the fixed text, for a benchmark's digest.
var Wording = paperworkText + shellDescription + shellUsage + nativeManner + textManner + outputFormat + noSuchTool + questionFormat + staleFormat
