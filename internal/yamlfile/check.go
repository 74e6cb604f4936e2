package yamlfile

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

// checker walks a document beside its Go type. The library's own check of keys suggests nothing and stops at types
// that decode themselves, and its errors name Go types, which mean nothing to the file's author.
type checker struct {
	name string
	// failed is set if the library could not decode the document.
	failed bool
	// met keeps the walk out of cycles and alias bombs.
	met       map[typedNode]bool
	explained map[place]bool
	found     []error
}

type typedNode struct {
	*yaml.Node
	goType reflect.Type
}

type place struct{ line, column int }

func (c *checker) walk(node *yaml.Node, goType reflect.Type) {
	for node = resolved(node); goType.Kind() == reflect.Pointer; {
		goType = goType.Elem()
	}
	var fields map[string]reflect.Type
	if goType.Kind() == reflect.Struct {
		// A struct without keys decodes itself, and does not show what it accepts.
		if fields = keys(goType); len(fields) == 0 || goType == reflect.TypeFor[yaml.Node]() {
			return
		}
	}
	if c.met[typedNode{node, goType}] || goType.Kind() == reflect.Interface {
		return
	} else if node.Anchor != "" {
		c.met[typedNode{node, goType}] = true
	}
	switch kind := goType.Kind(); {
	case node.Kind == yaml.SequenceNode && kind == reflect.Slice:
		for _, item := range node.Content {
			c.walk(item, goType.Elem())
		}
	case node.Kind == yaml.MappingNode && (kind == reflect.Map || kind == reflect.Struct):
		c.walkMapping(node, goType, fields)
	case c.failed && node.Load(reflect.New(goType).Interface()) != nil:
		c.explained[place{node.Line, node.Column}] = true
		c.found = append(c.found, mistake.At(c.name, node.Line, "expected %s, found %s", wanted(goType), given(node)))
	}
}

func (c *checker) walkMapping(node *yaml.Node, goType reflect.Type, fields map[string]reflect.Type) {
	for i := 0; i+1 < len(node.Content); i += 2 {
		switch key, value := node.Content[i], resolved(node.Content[i+1]); {
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			c.walk(value, reflect.SliceOf(goType))
		case key.ShortTag() == "!!merge":
			c.walk(value, goType)
		case goType.Kind() == reflect.Map:
			c.walk(value, goType.Elem())
		case fields[key.Value] != nil:
			c.walk(value, fields[key.Value])
		default:
			c.found = append(c.found, mistake.At(c.name, key.Line, "unknown key %q%s", key.Value, mistake.Choices(key.Value, slices.Sorted(maps.Keys(fields)))))
		}
	}
}

func wanted(goType reflect.Type) string {
	if goType == reflect.TypeFor[time.Duration]() {
		return "a duration such as 90s"
	}
	return cmp.Or(map[reflect.Kind]string{
		reflect.Slice: "a list", reflect.Map: "keys and values", reflect.Struct: "keys and values",
		reflect.String: "text", reflect.Bool: "true or false", reflect.Float64: "a number",
	}[goType.Kind()], "a whole number")
}

// given shows only the start of a value, which may be a secret in the wrong place.
func given(node *yaml.Node) string {
	value := node.Value
	if len(value) > 10 {
		value = fmt.Sprintf("%.7s...", value)
	}
	switch {
	case node.Kind == yaml.SequenceNode:
		return "a list"
	case node.Kind == yaml.MappingNode:
		return "keys and values"
	case node.ShortTag() == "!!str":
		return "the text `" + value + "`"
	}
	return "`" + value + "`"
}

func keys(structType reflect.Type) map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(structType) {
		if key := keyOf(field); key != "" {
			types[key] = field.Type
		}
	}
	return types
}

// keyOf is empty for a field that a file cannot set. An embedded struct is taken to be inline.
func keyOf(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
	if field.Anonymous || !field.IsExported() || name == "-" {
		return ""
	}
	return cmp.Or(name, strings.ToLower(field.Name))
}
