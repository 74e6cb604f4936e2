package yamlfile

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	json "github.com/go-json-experiment/json/v1"
	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v4"
)

// Schema returns the JSON Schema of the files that decode into a T. The notes are YAML, and add what Go types cannot
// say. Under each struct's name they give every key a description, or keywords that include one; "." is the struct itself.
func Schema[T any](notes string) ([]byte, error) {
	var byType map[string]map[string]any
	if err := yaml.Load([]byte(notes), &byType); err != nil {
		return nil, err
	}
	structs := map[reflect.Type]bool{}
	addStructs(structs, reflect.TypeFor[T]())
	known := map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[yaml.Node]():         {Types: []string{"string", "boolean"}},
		reflect.TypeFor[Strings]():           {Types: []string{"string", "array"}, Items: &jsonschema.Schema{Type: "string"}},
		reflect.TypeFor[map[string]string](): {Type: "object", AdditionalProperties: &jsonschema.Schema{Types: []string{"string", "number", "boolean"}}},
		reflect.TypeFor[time.Duration]():     {Type: "string", Pattern: "^([0-9.]+(ns|us|µs|ms|s|m|h))+$"},
	}
	for t := range structs {
		// Draft 7, which editors know best, ignores a description beside $ref.
		ref := &jsonschema.Schema{Ref: "#/definitions/" + t.Name()}
		known[t], known[reflect.SliceOf(t)] = &jsonschema.Schema{AllOf: []*jsonschema.Schema{ref}}, &jsonschema.Schema{Type: "array", Items: ref}
	}
	definitions := map[string]*jsonschema.Schema{}
	for t := range structs {
		others := maps.Clone(known)
		delete(others, t)
		s, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: others})
		if err == nil {
			err = describe(s, t, byType[t.Name()])
		}
		if err != nil {
			return nil, fmt.Errorf("the schema of %s: %w", t, err)
		}
		definitions[t.Name()] = s
	}
	root := definitions[reflect.TypeFor[T]().Name()]
	delete(definitions, reflect.TypeFor[T]().Name())
	root.Schema, root.Definitions = "http://json-schema.org/draft-07/schema#", definitions
	text, err := json.MarshalIndent(root, "", "  ")
	return append(text, '\n'), err
}

func addStructs(structs map[reflect.Type]bool, t reflect.Type) {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Map:
		addStructs(structs, t.Elem())
	case kind == reflect.Struct && !structs[t] && t != reflect.TypeFor[yaml.Node]():
		structs[t] = true
		for _, field := range keys(t) {
			addStructs(structs, field)
		}
	}
}

// describe gives a struct's properties their YAML keys in place of their JSON names, and adds its notes.
func describe(s *jsonschema.Schema, t reflect.Type, notes map[string]any) error {
	inferred, names := s.Properties, s.PropertyOrder
	s.Properties, s.PropertyOrder, s.Required = map[string]*jsonschema.Schema{}, nil, nil
	fields := slices.DeleteFunc(reflect.VisibleFields(t), func(field reflect.StructField) bool {
		return keyOf(field) == "" && (field.Anonymous || !field.IsExported() || field.Tag.Get("json") == "-")
	})
	if len(fields) != len(names) {
		return errors.New("JSON leaves out a field that YAML has")
	}
	for i, field := range fields {
		key, property := keyOf(field), inferred[names[i]]
		if key == "" {
			continue // It is recorded, but never written by a user.
		}
		if property.Types = slices.DeleteFunc(property.Types, func(name string) bool { return name == "null" }); len(property.Types) < 2 && property.Type == "" {
			property.Type, property.Types = append(property.Types, "")[0], nil
		}
		if err := annotate(property, notes[key]); err != nil {
			return err
		} else if property.Description == "" {
			return fmt.Errorf("the key %s has no description", key)
		}
		s.Properties[key], s.PropertyOrder = property, append(s.PropertyOrder, key)
	}
	for key := range notes {
		if key != "." && s.Properties[key] == nil {
			return fmt.Errorf("there is a note on %s, which is not a key", key)
		}
	}
	return annotate(s, notes["."])
}

func annotate(s *jsonschema.Schema, note any) error {
	keywords, several := note.(map[string]any)
	if !several {
		s.Description, _ = note.(string)
		return nil
	}
	if keywords["type"] != nil {
		s.Type, s.Types = "", nil
	}
	text, err := json.Marshal(keywords)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, s)
}
