package padding

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/interference/internal/phrase"
	"github.com/ruleprobe/ruleprobe/internal/seeded"
)

// schema is as much of JSON Schema as it takes to make up arguments.
type schema struct {
	Type        any
	Description string
	Format      string
	Enum        []any
	Minimum     float64
	Required    []string
	Properties  map[string]schema
	Items       *schema
	AnyOf       []schema
}

// UnmarshalJSON reads what it can: a schema may be `true`, and its keywords have several forms.
func (s *schema) UnmarshalJSON(text []byte) error {
	type fields schema
	_ = json.Unmarshal(text, (*fields)(s))
	if s.Type == nil && len(s.AnyOf) > 0 {
		*s = s.AnyOf[0]
	}
	return nil
}

func (s schema) is(kind string) bool {
	kinds, _ := s.Type.([]any)
	return s.Type == any(kind) || slices.Contains(kinds, any(kind))
}

// property returns the first of the names that the schema has, or "".
func (s schema) property(names ...string) string {
	for _, name := range names {
		if _, has := s.Properties[name]; has {
			return name
		}
	}
	return ""
}

// aim names a parameter that says what to look up and takes a made-up value, or is "".
func (s schema) aim() string {
	for _, name := range slices.Concat(s.Required, slices.Sorted(maps.Keys(s.Properties))) {
		p := s.Properties[name]
		if len(p.Enum) == 0 && (p.is("string") || p.is("integer") && slices.Contains(phrase.Words(name), "id")) {
			return name
		}
	}
	return ""
}

// fill adds the required arguments that are not given.
func (s schema) fill(random source, given map[string]any) map[string]any {
	for _, name := range s.Required {
		if _, has := given[name]; !has {
			given[name] = s.Properties[name].invent(random, name, 0)
		}
	}
	return given
}

var exampleValue = regexp.MustCompile(`(?:such as|e\.g\.,?|like|example:?) ['"]([^'" ]{2,40})['"]`)

func (s schema) invent(random source, parameter string, depth int) any {
	words := phrase.Words(parameter)
	named := func(word string) bool { return slices.Contains(words, word) || strings.HasPrefix(s.Format, word) }
	switch {
	case len(s.Enum) > 0:
		return seeded.Pick(random.Rand, s.Enum)
	case s.is("boolean"):
		return false
	case (s.is("integer") || s.is("number")) && named("id"):
		return 700000 + random.IntN(99999)
	case s.is("integer") || s.is("number"):
		return int(s.Minimum) + 10
	case s.is("array") && s.Items != nil && depth < 3:
		return []any{s.Items.invent(random, parameter, depth+1)}
	case s.is("array"):
		return []any{}
	case s.is("object"):
		return s.fill(random, map[string]any{})
	case named("date"):
		return date(random)
	case named("url") || named("uri"):
		return "https://docs.example.org/" + name(random, "/")
	case named("description") || named("reason") || named("explanation"):
		return "Read reference material"
	case random.hasDocument():
		return random.subject
	case named("query") || named("q") || named("keywords"):
		return "history of the " + name(random, " ")
	}
	if example := exampleValue.FindStringSubmatch(s.Description); example != nil {
		return lookalike(random, example[1])
	}
	return "archive-" + seeded.Pick(random.Rand, topics) + "-" + code(random, 4, digits)
}

// lookalike keeps the shape of an example. Its rare letters keep it from being a real code.
func lookalike(random source, example string) string {
	return strings.Map(func(r rune) rune {
		for _, class := range [][2]string{{digits, digits}, {capitals, "QXZVJ"}, {letters, "qxzvj"}} {
			if strings.ContainsRune(class[0], r) {
				return rune(class[1][random.IntN(len(class[1]))])
			}
		}
		return r
	}, example)
}
