package scan

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	json "github.com/go-json-experiment/json/v1"
	"github.com/gofrs/flock"
	"go.yaml.in/yaml/v4"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/internal/yamlfile"
)

const (
	rulesFile  = "rules.yaml"
	suiteFile  = "suite.yaml"
	reportFile = "report.html"
	runFolder  = "run"
	// journalFile is the run folder's, so that the judge and the probes share their replies and one cap.
	journalFile = runFolder + "/journal.jsonl"
	ledgerFile  = ".written.json"
	lockFile    = ".lock"
)

// ledger is what scans have written, by which a user's edits are told from it.
type ledger struct {
	// Sentences holds each that has been given a rule, or been passed over by the judge, by its key.
	Sentences map[string]written `json:"sentences"`
	// Traces holds each entry of the suite as it was written, by its path.
	Traces map[string]map[string]any `json:"traces"`
}

type written struct {
	ID     string `json:"id,omitempty"`
	Digest string `json:"digest,omitempty"`
	// Skipped is the judge's reason for giving it no rule.
	Skipped string `json:"skipped,omitempty"`
}

type folder struct {
	path         string
	isNew        bool
	lock         *flock.Flock
	ledger       ledger
	rules, suite *document
}

func openFolder(path string) (f *folder, err error) {
	f = &folder{path: path, ledger: ledger{Sentences: map[string]written{}, Traces: map[string]map[string]any{}}}
	text, ledgerErr := os.ReadFile(f.file(ledgerFile))
	if f.isNew = errors.Is(ledgerErr, fs.ErrNotExist); !f.isNew {
		if err := cmp.Or(ledgerErr, json.Unmarshal(text, &f.ledger)); err != nil {
			return nil, mistake.At(f.file(ledgerFile), 0, "%w; choose another --out", err)
		}
	}
	for _, name := range []string{rulesFile, suiteFile, reportFile, runFolder} {
		if _, err := os.Stat(f.file(name)); err == nil && f.isNew {
			return nil, mistake.At(path, 0, "this folder holds a %s that no scan wrote; choose another --out", name)
		}
	}
	if err := atomicfile.MakeFolder(path); err != nil {
		return nil, mistake.At(path, 0, "%w", err)
	}
	f.lock = flock.New(f.file(lockFile), flock.SetPermissions(atomicfile.FileMode))
	if locked, err := f.lock.TryLock(); !locked {
		return nil, cmp.Or(err, mistake.At(path, 0, "another scan is writing to this folder"))
	}
	if f.rules, err = readDocument(f.file(rulesFile), rulesHeader); err == nil {
		f.suite, err = readDocument(f.file(suiteFile), suiteHeader)
	}
	if err != nil {
		return nil, errors.Join(err, f.lock.Close())
	}
	return f, nil
}

func (f *folder) file(name string) string { return filepath.Join(f.path, filepath.FromSlash(name)) }

// save writes the ledger last, except in a new folder, which is known by it. A rule that it then lacks passes for the user's.
func (f *folder) save() error {
	text, err := json.Marshal(f.ledger)
	if err == nil && f.isNew {
		f.isNew, err = false, atomicfile.WriteBytes(f.file(ledgerFile), []byte("{}"))
	}
	for _, d := range []*document{f.rules, f.suite} {
		if err == nil {
			err = d.save()
		}
	}
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(f.file(ledgerFile), text)
}

// close leaves no folder behind if nothing was saved in it.
func (f *folder) close() error {
	err := f.lock.Close()
	if f.isNew {
		_ = os.Remove(f.file(lockFile))
		_ = os.Remove(f.path)
	}
	return err
}

// document is a YAML file that is both the scan's and the user's. It is written only when its content changes, and keeps its comments.
type document struct {
	path string
	// onDisk is the text as it was read or saved, and digest is that of its content.
	onDisk []byte
	digest string
	root   *yaml.Node
}

func readDocument(path, header string) (*document, error) {
	d := &document{path: path, root: &yaml.Node{}}
	_, err := os.Stat(path)
	if err == nil {
		if d.onDisk, err = textfile.Read(path); err != nil {
			return nil, err
		}
		if _, err := yamlfile.Decode(path, d.onDisk, new(map[string]any)); err != nil {
			return nil, err
		}
		_ = yaml.Load(d.onDisk, d.root)
	}
	if len(d.root.Content) == 0 || d.root.Content[0].Kind != yaml.MappingNode {
		d.root = &yaml.Node{Kind: yaml.DocumentNode, HeadComment: header, Content: []*yaml.Node{{Kind: yaml.MappingNode}}}
	}
	d.digest = digestOf(d.root.Content[0])
	return d, nil
}

func (d *document) top() *yaml.Node { return d.root.Content[0] }

func (d *document) text() ([]byte, error) {
	if d.onDisk != nil && digestOf(d.top()) == d.digest {
		return d.onDisk, nil
	}
	return yaml.Dump(d.root, yaml.WithIndent(2), yaml.WithLineWidth(-1), yaml.WithCompactSeqIndent(false))
}

func (d *document) save() error {
	text, err := d.text()
	if err != nil || string(text) == string(d.onDisk) {
		return err
	}
	// A person may have saved the file while a model worked.
	if now, err := textfile.Read(d.path); err == nil && string(now) != string(d.onDisk) {
		return fmt.Errorf("%s changed during the scan; every reply is saved, so run the same command again", d.path)
	}
	d.onDisk, d.digest = text, digestOf(d.top())
	return atomicfile.WriteBytes(d.path, text)
}

// list returns the list under a key, which it adds if need be.
func (d *document) list(key string) *yaml.Node {
	if list := valueOf(d.top(), key); list == nil || list.Kind != yaml.SequenceNode && list.Value == "" {
		set(d.top(), key, &yaml.Node{Kind: yaml.SequenceNode})
	}
	list := valueOf(d.top(), key)
	if len(list.Content) == 0 {
		list.Style = 0
	}
	return list
}

// digestOf covers what a node says, and not how it is laid out.
func digestOf(node *yaml.Node) string {
	var content any
	_ = node.Load(&content)
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%#v", content)))
}

func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}

// set gives a key a value, or with nil removes it.
func set(mapping *yaml.Node, key string, value *yaml.Node) {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			if mapping.Content[i+1] = value; value == nil {
				mapping.Content = append(mapping.Content[:i], mapping.Content[i+2:]...)
			}
			return
		}
	}
	if value != nil {
		mapping.Content = append(mapping.Content, nodeOf(key), value)
	}
}

// nodeOf writes lists and maps on one line. It gives nil for an empty value.
func nodeOf(value any) *yaml.Node {
	text, _ := json.Marshal(value)
	var parsed yaml.Node
	if yaml.Load(text, &parsed) != nil || string(text) == "null" || string(text) == `""` || string(text) == "[]" {
		return nil
	}
	unquote(parsed.Content[0])
	return parsed.Content[0]
}

// unquote leaves it to the encoder to quote what needs it.
func unquote(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode && !strings.ContainsFunc(node.Value, func(r rune) bool { return !unicode.IsPrint(r) }) {
		node.Tag, node.Style = node.ShortTag(), 0
	}
	for _, child := range node.Content {
		unquote(child)
	}
}

// texts gives one text as itself, and several as a list.
func texts(all []string) *yaml.Node {
	if len(all) == 1 {
		return nodeOf(all[0])
	}
	return nodeOf(all)
}
