// Package yamlfile decodes YAML strictly, and remembers the lines so that later checks can name them.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"

	"go.yaml.in/yaml/v4"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

// Document is a decoded file. A nil Document stands for values that came from no file.
type Document struct {
	name string
	root *yaml.Node
}

// Decode fills into from one YAML document. An unknown key is a mistake.
func Decode(name string, text []byte, into any) (*Document, error) {
	document := &Document{name: name}
	loader, err := yaml.NewLoader(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	for {
		var node yaml.Node
		if err := loader.Load(&node); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%w%s", document.located(err, nil), pasteHint(text))
		}
		root := resolved(&node)
		if root.ShortTag() == "!!null" {
			continue
		}
		if document.root != nil {
			return nil, mistake.At(name, root.Line, "a second YAML document begins here; the file may hold only one")
		}
		document.root = root
	}
	if document.root == nil {
		return nil, mistake.At(name, 0, "the file is empty")
	}
	undecodable := document.root.Load(into)
	check := &checker{name: name, failed: undecodable != nil, met: map[typedNode]bool{}, explained: map[place]bool{}}
	check.walk(document.root, reflect.TypeOf(into))
	if err := errors.Join(append(check.found, document.located(undecodable, check.explained))...); err != nil && check.failed {
		return nil, fmt.Errorf("%w%s", err, pasteHint(text))
	} else if err != nil {
		return nil, err
	}
	return document, nil
}

// Line returns the line of the value at a path of keys and indexes, or of the nearest one that encloses it.
func (d *Document) Line(path ...any) int {
	if d == nil {
		return 0
	}
	node, line := d.root, d.root.Line
	for _, step := range path {
		next, nextLine := child(node, step)
		if next == nil {
			break
		}
		node, line = resolved(next), nextLine
	}
	return line
}

// Mistake returns a mistake at the line of path.
func (d *Document) Mistake(path []any, format string, args ...any) error {
	return d.MistakeAtLine(d.Line(path...), format, args...)
}

// MistakeAtLine returns a mistake at a line. Line 0 means that the value did not come from the file.
func (d *Document) MistakeAtLine(line int, format string, args ...any) error {
	if d == nil || line == 0 {
		return mistake.New(format, args...)
	}
	return mistake.At(d.name, line, format, args...)
}

func child(node *yaml.Node, step any) (*yaml.Node, int) {
	if index, ok := step.(int); ok && node.Kind == yaml.SequenceNode && index < len(node.Content) {
		return node.Content[index], node.Content[index].Line
	}
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		if node.Content[i].Value == step {
			return node.Content[i+1], node.Content[i].Line
		}
	}
	return nil, 0
}

func resolved(node *yaml.Node) *yaml.Node {
	switch {
	case node.Kind == yaml.DocumentNode && len(node.Content) == 1:
		return resolved(node.Content[0])
	case node.Kind == yaml.AliasNode:
		return node.Alias
	}
	return node
}

// located gives the library's errors their file and line, and leaves out those at places that are explained already.
func (d *Document) located(err error, explained map[place]bool) error {
	if several, ok := errors.AsType[*yaml.LoadErrors](err); ok {
		var all []error
		for _, one := range several.Errors {
			if !explained[place{one.Mark.Line, one.Mark.Column}] {
				all = append(all, d.located(one, nil))
			}
		}
		return errors.Join(all...)
	} else if one, ok := errors.AsType[*yaml.LoadError](err); ok {
		return mistake.At(d.name, one.Mark.Line, "%s", one.Message)
	} else if err != nil {
		return mistake.At(d.name, 0, "%w", err)
	}
	return nil
}

// pasteHint names what an editor, or a paste from a web page, leaves behind, since the parser's own message does not.
func pasteHint(text []byte) string {
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("```")) {
		return "; remove the Markdown fence around the file"
	}
	if before, _, found := bytes.Cut(text, []byte("\u00a0")); found {
		return fmt.Sprintf("; line %d has a no-break space, which YAML does not take for a space", 1+bytes.Count(before, []byte("\n")))
	}
	if at := tabIndent.FindIndex(text); at != nil {
		return fmt.Sprintf("; line %d is indented with a tab, and YAML takes only spaces", 1+bytes.Count(text[:at[0]], []byte("\n")))
	}
	return ""
}

var tabIndent = regexp.MustCompile(`(?m)^\t`)

// Strings is a list of strings that may be written as a single one.
type Strings []string

// UnmarshalYAML accepts a scalar or a list.
func (s *Strings) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*s = Strings{node.Value}
		return nil
	}
	return node.Load((*[]string)(s))
}
