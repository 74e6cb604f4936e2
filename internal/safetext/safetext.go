// Package safetext keeps other people's text from acting on a terminal or a spreadsheet.
package safetext

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ruleprobe/ruleprobe/internal/secret"
)

// Terminal masks secrets, and spells out control and direction codes. It keeps newlines and tabs.
func Terminal(text string) string {
	text = secret.Mask(text)
	if utf8.ValidString(text) && !strings.ContainsFunc(text, acts) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if acts(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// Line is Terminal for text that must stay on one line, such as a table cell.
func Line(text string) string { return lineBreaks.Replace(Terminal(text)) }

var lineBreaks = strings.NewReplacer("\n", `\n`, "\t", " ")

func acts(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// Cell puts an apostrophe before text that a spreadsheet would run as a formula. FromCell undoes it.
func Cell(text string) string {
	if startsFormula(text) {
		return "'" + text
	}
	return text
}

// FromCell returns the text that Cell was given.
func FromCell(cell string) string {
	if strings.HasPrefix(cell, "'") && startsFormula(cell[1:]) {
		return cell[1:]
	}
	return cell
}

// startsFormula looks past apostrophes, so that Cell can be undone on text that already has one.
func startsFormula(text string) bool {
	rest := strings.TrimLeft(text, "' ")
	if rest == "" || !strings.ContainsRune("=+-@\t\r\n", rune(rest[0])) {
		return false
	}
	_, err := strconv.ParseFloat(rest, 64)
	return err != nil
}
