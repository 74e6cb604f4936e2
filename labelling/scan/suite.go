package scan

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ruleprobe/ruleprobe/sweep"
	"github.com/ruleprobe/ruleprobe/traces"
)

const suiteHeader = `# The logs and rules of a scan. This file is yours to edit: a scan sets only what its command line gives.
# Add models, with their addresses and prices, where --probe cannot tell them from the logs.`

// planSuite puts the command line into the suite, and returns the suite as it would then be read.
func (f *folder) planSuite(o Options) (*sweep.Suite, error) {
	list, wanted := f.suite.list("traces"), map[string]map[string]any{}
	for _, e := range o.Traces {
		path, keys := f.relative(e.Path), f.keysOf(e, o.Instructions)
		at := slices.IndexFunc(list.Content, func(entry *yaml.Node) bool { return pathOf(entry) == path })
		if wanted[path] = keys; at < 0 {
			at, list.Content = len(list.Content), append(list.Content, nodeOf(path))
		}
		if list.Content[at].Kind != yaml.MappingNode {
			list.Content[at] = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{nodeOf("path"), list.Content[at]}}
		}
		update(list.Content[at], f.ledger.Traces[path], keys)
	}
	list.Content = slices.DeleteFunc(list.Content, func(entry *yaml.Node) bool {
		return f.ledger.Traces[pathOf(entry)] != nil && wanted[pathOf(entry)] == nil
	})
	f.ledger.Traces = wanted
	if top := f.suite.top(); f.suite.onDisk == nil {
		set(top, "rules", nodeOf([]string{rulesFile}))
		set(top, "actions", nodeOf("recorded"))
		set(top, "from_memory", nodeOf(true))
	}
	if o.SkipBad {
		set(f.suite.top(), "skip_bad", nodeOf(true))
	}
	if o.Judge != nil {
		set(f.suite.top(), "judge", described(valueOf(f.suite.top(), "judge"), *o.Judge))
	}
	if o.Model != nil {
		models := f.suite.list("models")
		at := slices.IndexFunc(models.Content, func(entry *yaml.Node) bool { return names(entry, *o.Model) })
		if at < 0 {
			at, models.Content = len(models.Content), append(models.Content, nil)
		}
		models.Content[at] = described(models.Content[at], *o.Model)
	}
	text, err := f.suite.text()
	if err != nil {
		return nil, err
	}
	return sweep.ParseSuite(f.suite.path, text)
}

func pathOf(entry *yaml.Node) string {
	if path := valueOf(entry, "path"); path != nil {
		return path.Value
	}
	return entry.Value
}

// relative spells a path as the suite must, which reads it from its own folder.
func (f *folder) relative(path string) string {
	if path == "" || filepath.IsAbs(path) || strings.HasPrefix(path, "builtin:") {
		return path
	}
	if beside, err := filepath.Rel(absolute(f.path), absolute(path)); err == nil {
		return filepath.ToSlash(beside)
	}
	return absolute(path)
}

func (f *folder) keysOf(e sweep.TraceEntry, instructions []string) map[string]any {
	keys := map[string]any{"scaffold": e.Scaffold, "tools": f.relative(e.Tools)}
	maps.DeleteFunc(keys, func(_ string, value any) bool { return value == "" })
	var files []string
	for _, name := range instructions {
		files = append(files, f.relative(name))
	}
	if files == nil {
		keys["tags"] = map[string]string{traces.InstructionTag: traces.InstructionsLogged}
	} else {
		keys["instructions"] = files
	}
	return keys
}

// update changes only the keys for which the command line has changed.
func update(entry *yaml.Node, before, now map[string]any) {
	for _, key := range slices.Sorted(maps.Keys(before)) {
		if own := valueOf(entry, key); now[key] == nil && own != nil && digestOf(own) == digestOf(nodeOf(before[key])) {
			set(entry, key, nil)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(now)) {
		if before[key] == nil || digestOf(nodeOf(before[key])) != digestOf(nodeOf(now[key])) {
			set(entry, key, nodeOf(now[key]))
		}
	}
}

func names(entry *yaml.Node, wanted sweep.ModelEntry) bool {
	var kept sweep.ModelEntry
	return entry != nil && entry.Load(&kept) == nil && kept.String() == wanted.String()
}

// described is the entry of a model, with what the user has added to an earlier one of the same name.
func described(entry *yaml.Node, m sweep.ModelEntry) *yaml.Node {
	if !names(entry, m) || entry.Kind != yaml.MappingNode {
		entry = &yaml.Node{Kind: yaml.MappingNode}
		set(entry, "model", nodeOf(m.String()))
	}
	given := map[string]any{"base_url": m.BaseURL, "api_key_env": m.APIKeyEnv, "api": m.API, "params": m.Params}
	if m.Price != nil {
		given["price"] = map[string]*float64{"input": m.Price.Input, "output": m.Price.Output}
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if value := nodeOf(given[key]); value != nil {
			set(entry, key, value)
		}
	}
	return entry
}
