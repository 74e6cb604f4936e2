package drafting

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

var (
	ruleStart = regexp.MustCompile(`^( *)- +id *:`)
	idLine    = regexp.MustCompile(`\bid["']? *: *["']?([^\s"',}]+)`)
	fenced    = regexp.MustCompile("(?ms)^ *```\\w*\n(.*?)^ *```")
)

// split cuts a reply into rules, each a YAML list of one. It goes by lines, so that a rule which is
// not even YAML takes no other with it.
func split(reply string) (rules []string) {
	reply = strings.ReplaceAll(reply, "\r\n", "\n")
	indent, within := "", false
	for line := range strings.Lines(reply + "\n") {
		if start := ruleStart.FindStringSubmatch(line); start != nil && (!within || len(start[1]) <= len(indent)) {
			indent, within, rules = start[1], true, append(rules, "")
		} else if content := strings.TrimSpace(line); content != "" && !strings.HasPrefix(line, indent+" ") {
			if strings.HasPrefix(content, "#") {
				continue
			}
			within = false
		}
		if within {
			rules[len(rules)-1] += strings.TrimPrefix(line, indent)
		}
	}
	if whole := splitWhole(reply); len(whole) > len(rules) {
		return whole
	}
	return rules
}

// splitWhole reads a reply that is valid in another layout: JSON, a bare rule, or rules that start with another key.
func splitWhole(reply string) (rules []string) {
	if block := fenced.FindStringSubmatch(reply); block != nil {
		reply = block[1]
	}
	var document yaml.Node
	if yaml.Load([]byte(reply), &document) != nil || len(document.Content) == 0 {
		return nil
	}
	list := []*yaml.Node{document.Content[0]}
	if inner := valueOf(list[0], "rules"); inner != nil {
		list = inner.Content
	} else if list[0].Kind == yaml.SequenceNode {
		list = list[0].Content
	}
	for _, node := range list {
		if valueOf(node, "id") == nil {
			continue
		}
		node.Style = 0
		if text, err := dump([]*yaml.Node{node}); err == nil {
			rules = append(rules, string(text))
		}
	}
	return rules
}

func idIn(rule string) string {
	if match := idLine.FindStringSubmatch(rule); match != nil {
		return match[1]
	}
	return "(no id)"
}

func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}

func dump(value any) ([]byte, error) {
	return yaml.Dump(value, yaml.WithIndent(2), yaml.WithLineWidth(-1), yaml.WithCompactSeqIndent(false))
}
