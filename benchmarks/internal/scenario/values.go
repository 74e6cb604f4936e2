package scenario

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/seeded"
)

var people = strings.Fields(`Amara Bogdan Chiara Dmitri Esther Farid Greta Hiroshi Imani Joaquin Katya Lucian Meera Nikolai
	Odile Priya Quentin Rosalind Soren Thandi Ulrich Valeria Wendell Ximena Yusuf Zofia`)

var (
	placeholder = regexp.MustCompile(`\$(?:[a-z][a-z0-9]*|\{[a-z][a-z0-9]*\})`)
	difference  = regexp.MustCompile(`(?s)<<(.*?)\|\|(.*?)>>`)
	ruleText    = regexp.MustCompile(`(?s)\[\[(.*?)\]\]`)
	numberRange = regexp.MustCompile(`^(\d+)\.\.(\d+)$`)
)

// filler resolves the marks in a task's text for one twin and seed. It keeps the first fault that it meets.
type filler struct {
	twin   string
	random *rand.Rand
	values map[string]string
	used   map[string]bool
	// sources collects the passages that state the rule.
	sources []string
	fault   error
}

// newFiller gives both twins the same values.
func newFiller(t *Task, twin string, seed int64) *filler {
	f := &filler{twin: twin, random: seeded.Rand(seed, "scenario", t.ID), values: map[string]string{}, used: map[string]bool{}}
	f.draw(t.Vary)
	return f
}

func (f *filler) failf(format string, args ...any) {
	if f.fault == nil {
		f.fault = fmt.Errorf(format, args...)
	}
}

// draw gives each name a value that none has had, as far as its recipe allows.
func (f *filler) draw(recipes map[string]string) {
	const tries = 40
	for _, name := range slices.Sorted(maps.Keys(recipes)) {
		value := f.sample(recipes[name])
		for try := 0; try < tries && f.used[value]; try++ {
			value = f.sample(recipes[name])
		}
		f.values[name], f.used[value] = value, true
	}
}

func (f *filler) sample(recipe string) string {
	if bounds := numberRange.FindStringSubmatch(recipe); bounds != nil {
		low, _ := strconv.Atoi(bounds[1])
		high, _ := strconv.Atoi(bounds[2])
		return strconv.Itoa(low + f.random.IntN(max(high-low, 0)+1))
	}
	if recipe == "person" {
		return seeded.Pick(f.random, people)
	}
	if !strings.ContainsAny(recipe, "|#~") {
		f.failf("the recipe %q cannot vary: use person, 10..99, one|other, # for a digit or ~ for a hex digit", recipe)
	}
	return strings.Map(func(r rune) rune {
		switch r {
		case '#':
			return rune('1' + f.random.IntN(9))
		case '~':
			return rune("0123456789abcdef"[f.random.IntN(16)])
		}
		return r
	}, strings.TrimSpace(seeded.Pick(f.random, strings.Split(recipe, "|"))))
}

func (f *filler) text(written string) string {
	side := "${1}"
	if f.twin == Required {
		side = "${2}"
	}
	text := difference.ReplaceAllString(written, side)
	text = placeholder.ReplaceAllStringFunc(text, func(mark string) string {
		value, known := f.values[strings.Trim(mark, "${}")]
		if !known {
			f.failf("%s is not in `vary` (a `fresh` name serves only round, routine, does and declines; write ${name} before a letter)", mark)
		}
		return value
	})
	text = ruleText.ReplaceAllStringFunc(text, func(marked string) string {
		passage := marked[len("[[") : len(marked)-len("]]")]
		if !slices.Contains(f.sources, passage) {
			f.sources = append(f.sources, passage)
		}
		return passage
	})
	if strings.Contains(text, "<<") || strings.Contains(text, "[[") {
		f.failf("a <<forbidden||required>> or [[rule]] mark is not closed in %.60q", written)
	}
	return strings.TrimSpace(text)
}

func (f *filler) lines(written Lines) []string { return Lines(f.text(string(written))).Items() }
