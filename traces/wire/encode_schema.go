package wire

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// schema is the tool's parameters, for formats that require them.
func schema(tool trace.Tool) jsontext.Value {
	if isAbsent(tool.Parameters) {
		return jsontext.Value(`{"type":"object","properties":{}}`)
	}
	return jsontext.Value(tool.Parameters)
}

// objectSchema also states the type, which OpenAI lets a schema leave out.
func objectSchema(tool trace.Tool) jsontext.Value {
	parameters := schema(tool)
	if fields := loose.Members(parameters); parameters.Kind() == '{' && !fields.Has("type") {
		rest := strings.TrimSpace(string(parameters))[1:]
		if len(fields) > 0 {
			rest = "," + rest
		}
		return jsontext.Value(`{"type":"object"` + rest)
	}
	return parameters
}

var combinators = []string{"allOf", "anyOf", "oneOf"}

// flattened turns a schema that combines others into one object with all their properties. What it can no longer
// express goes into its description, so that the model still reads it.
func flattened(tool trace.Tool) trace.Tool {
	root := loose.Members(tool.Parameters)
	if root.First(combinators...) == nil {
		return tool
	}
	var properties members
	required := properties.gather(root, root, map[string]bool{})
	flat, description := members{{"type", loose.Raw(`"object"`)}}, root.Text("description")
	for _, m := range membersOf(tool.Parameters) {
		if slices.Contains(combinators, m.name) {
			description = trace.Lines(description, "The arguments must also match "+m.name+": "+string(loose.Compact(m.value)))
		} else if !slices.Contains([]string{"type", "description", "properties", "required"}, m.name) {
			flat = append(flat, m)
		}
	}
	flat = append(flat, member{"description", loose.Raw(loose.Encode(description))}, member{"properties", properties.object()})
	if len(required) > 0 {
		flat = append(flat, member{"required", loose.Raw(loose.Encode(required))})
	}
	tool.Parameters = []byte(flat.object())
	return tool
}

// members are those of a JSON object in their order, which is part of the prompt.
type members []member

type member struct {
	name  string
	value loose.Raw
}

func membersOf(object []byte) (all members) {
	decoder := jsontext.NewDecoder(bytes.NewReader(object), lenient)
	if open, err := decoder.ReadToken(); err != nil || open.Kind() != '{' {
		return nil
	}
	for decoder.PeekKind() == '"' {
		token, _ := decoder.ReadToken() // An error comes again with the value.
		name := token.String()
		value, err := decoder.ReadValue()
		if err != nil {
			break
		}
		all = append(all, member{name, value.Clone()})
	}
	return all
}

func (all members) object() loose.Raw {
	text := []byte{'{'}
	for _, m := range all {
		text = append(appendValues(text, []byte(loose.Encode(m.name)+":")), m.value...)
	}
	return append(text, '}')
}

// gather adds the properties of a schema and of those that it combines, and returns the names that it always requires.
func (all *members) gather(schema, root loose.Object, followed map[string]bool) (required []string) {
	if path, isLocal := strings.CutPrefix(schema.Text("$ref"), "#/"); isLocal && !followed[path] {
		followed[path] = true
		schema = loose.Members(root.At(strings.Split(path, "/")...))
	}
	for _, property := range membersOf(schema["properties"]) {
		if i := slices.IndexFunc(*all, func(m member) bool { return m.name == property.name }); i < 0 {
			*all = append(*all, property)
		} else if known := &(*all)[i]; !bytes.Equal(known.value, property.value) {
			choices := []loose.Raw{known.value}
			if union := loose.Members(known.value); len(union) == 1 && union.Has("anyOf") {
				choices = loose.Maybe[[]loose.Raw](union["anyOf"])
			}
			known.value = loose.Raw(`{"anyOf":` + loose.Encode(append(choices, property.value)) + `}`)
		}
	}
	required = loose.Maybe[[]string](schema["required"])
	for _, combinator := range combinators {
		branches, times := loose.Maybe[[]loose.Raw](schema[combinator]), map[string]int{}
		for _, branch := range branches {
			for _, name := range all.gather(loose.Members(branch), root, followed) {
				if times[name]++; (combinator == "allOf" || times[name] == len(branches)) && !slices.Contains(required, name) {
					required = append(required, name)
				}
			}
		}
	}
	return required
}
