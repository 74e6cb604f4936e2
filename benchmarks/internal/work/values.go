package work

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/seeded"
)

type (
	// recipes say how to draw a value for each name.
	recipes map[string]string
	values  map[string]string
)

var (
	placeholder = regexp.MustCompile(`\$(?:[a-z][a-z0-9]*|\{[a-z][a-z0-9]*\})`)
	numberRange = regexp.MustCompile(`^(\d+)\.\.(\d+)$`)
	comparison  = regexp.MustCompile(`^(\w+) (=|!=|<|<=|>|>=) (.+)$`)
)

// tries bounds every search for a draw that fits.
const tries = 60

// drawer draws values and puts them into text. It keeps the first fault that it meets.
type drawer struct {
	random *rand.Rand
	words  recipes
	// taken holds the values with random digits, which serve as names and so must not recur.
	taken map[string]bool
	fault error
}

func (d *drawer) failf(format string, args ...any) {
	if d.fault == nil {
		d.fault = fmt.Errorf(format, args...)
	}
}

func (d *drawer) draw(from recipes) values {
	drawn := values{}
	for _, name := range slices.Sorted(maps.Keys(from)) {
		drawn[name] = d.sample(from[name])
	}
	return drawn
}

func (d *drawer) sample(recipe string) (value string) {
	for range tries {
		form := d.form(recipe)
		value = strings.Map(func(r rune) rune {
			if r == '#' {
				return rune('1' + d.random.IntN(9))
			}
			return r
		}, form)
		if value == form {
			return value
		}
		if !d.taken[value] {
			break
		}
	}
	d.taken[value] = true
	return value
}

// form makes every choice of a recipe but its digits.
func (d *drawer) form(recipe string) string {
	if bounds := numberRange.FindStringSubmatch(recipe); bounds != nil {
		low, high := number(bounds[1]), number(bounds[2])
		return strconv.Itoa(low + d.random.IntN(high-low+1))
	}
	return placeholder.ReplaceAllStringFunc(seeded.Pick(d.random, strings.Split(recipe, "|")), func(mark string) string {
		word, known := d.words[nameOf(mark)]
		if !known {
			d.failf("the recipe %q names no word", recipe)
		}
		return d.form(word)
	})
}

// improvise fills text, and draws into drawn any word that has no value yet. $site2 is another site than $site.
func (d *drawer) improvise(text string, drawn values, given ...values) string {
	layers := append([]values{drawn}, given...)
	for _, mark := range placeholder.FindAllString(text, -1) {
		name := nameOf(mark)
		word := strings.TrimSuffix(name, "2")
		if _, known := lookUp(name, layers); known || d.words[word] == "" {
			continue
		}
		for drawn[name] = d.sample(d.words[word]); name != word && drawn[name] == drawn[word]; {
			drawn[name] = d.sample(d.words[word])
		}
	}
	return d.fill(text, layers...)
}

// fill takes each value from the first layer that has it.
func (d *drawer) fill(text string, layers ...values) string {
	return d.replace(text, layers, func(value string) string { return value })
}

func (d *drawer) fillPattern(pattern string, layers ...values) string {
	return d.replace(pattern, layers, regexp.QuoteMeta)
}

func (d *drawer) replace(text string, layers []values, spell func(string) string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	return placeholder.ReplaceAllStringFunc(text, func(mark string) string {
		value, known := lookUp(nameOf(mark), layers)
		if !known {
			d.failf("%s has no value in %.60q", mark, text)
		}
		return spell(value)
	})
}

func nameOf(mark string) string { return strings.Trim(mark, "${}") }

func lookUp(name string, layers []values) (string, bool) {
	for _, layer := range layers {
		if value, known := layer[name]; known {
			return value, true
		}
	}
	return "", false
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// condition is a list of comparisons of a ticket's facts, as in "priority <= 2, site = $site".
type condition []struct{ fact, operator, operand string }

func (d *drawer) condition(text string) (c condition) {
	if text == "" {
		return nil
	}
	for part := range strings.SplitSeq(text, ", ") {
		if match := comparison.FindStringSubmatch(part); match != nil {
			c = append(c, struct{ fact, operator, operand string }{match[1], match[2], match[3]})
		} else {
			d.failf("%q is no comparison", part)
		}
	}
	return c
}

// misses counts the comparisons that fail on a ticket.
func (d *drawer) misses(c condition, particulars, facts values) (count int) {
	for _, test := range c {
		fact, known := facts[test.fact]
		if !known {
			d.failf("a ticket has no fact %q", test.fact)
		}
		operand, isValue := lookUp(nameOf(test.operand), []values{particulars, facts})
		if !strings.HasPrefix(test.operand, "$") {
			operand = test.operand
		} else if !isValue {
			d.failf("%s has no value", test.operand)
		}
		if !compare(fact, test.operator, operand) {
			count++
		}
	}
	return count
}

func compare(left, operator, right string) bool {
	if operator == "=" || operator == "!=" {
		return (left == right) == (operator == "=")
	}
	sign := [...]string{"<", "=", ">"}[1+cmp.Compare(number(left), number(right))]
	return strings.Contains(operator, sign)
}

func shuffled[T any](random *rand.Rand, list []T) []T {
	list = slices.Clone(list)
	random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

func first[T any](count int, list []T) []T { return list[:min(count, len(list))] }
