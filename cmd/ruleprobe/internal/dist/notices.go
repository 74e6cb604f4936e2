package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"
)

const noticesFile = "THIRD_PARTY_NOTICES.txt"

const preamble = `Third-party notices

ruleprobe's own licence is in LICENSE. On one system or more, its binary also holds the Go standard
library and the modules below, unmodified. Their licences and notices follow.

The source code of each module, at the version listed, can be had with

    go mod download -json MODULE@VERSION

Those marked MPL-2.0 are under the Mozilla Public License 2.0. Their source code is available to you
under that licence, and nothing in ruleprobe's licence limits your rights in it.

"make notices" writes this file.

`

// component is a module, or the standard library.
type component struct {
	root string
	// folders are those of its linked packages, and all above them up to root.
	folders map[string]bool
}

// linkedComponents returns, by name, whatever any target links.
func linkedComponents() (map[string]*component, error) {
	components := map[string]*component{}
	for _, t := range targets {
		listed, err := t.goTool("list", "-deps", "-json=Dir,Root,Module", programPackage)
		if err != nil {
			return nil, err
		}
		for decoder := json.NewDecoder(bytes.NewReader(listed)); ; {
			var p struct {
				Dir, Root string
				Module    *struct {
					Path, Version, Dir string
					Main               bool
					Replace            any
				}
			}
			if err := decoder.Decode(&p); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return nil, err
			}
			switch m := p.Module; {
			case m == nil:
				// The packages that Go vendors carry Go's own licence.
				components["The Go standard library"] = newComponent(p.Root)
			case m.Replace != nil:
				return nil, fmt.Errorf("%s is replaced, so its version would not name the source that is linked", m.Path)
			case !m.Main:
				name := m.Path + "@" + m.Version
				if components[name] == nil {
					components[name] = newComponent(m.Dir)
				}
				components[name].link(p.Dir)
			}
		}
	}
	return components, nil
}

func newComponent(root string) *component {
	// gonum keeps the terms of the code that it has ported in the second.
	return &component{root: root, folders: map[string]bool{root: true, filepath.Join(root, "THIRD_PARTY_LICENSES"): true}}
}

func (c *component) link(folder string) {
	for ; len(folder) > len(c.root); folder = filepath.Dir(folder) {
		c.folders[folder] = true
	}
}

var legalName = regexp.MustCompile(`(?i)^([\w-]+-)?(licen[cs]e|notice|copying|copyright|patents)(-\w+)?(\.txt|\.md)?$`)

// legalFiles returns their texts, by their paths within the component.
func (c *component) legalFiles() (map[string]string, error) {
	texts := map[string]string{}
	for folder := range c.folders {
		entries, err := os.ReadDir(folder)
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !legalName.MatchString(entry.Name()) {
				continue
			}
			path := filepath.Join(folder, entry.Name())
			text, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			texts[filepath.ToSlash(path[len(c.root)+1:])] = strings.Trim(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n")
		}
	}
	if len(texts) == 0 {
		return nil, fmt.Errorf("%s has no licence file", c.root)
	}
	return texts, nil
}

func notices() ([]byte, error) {
	components, err := linkedComponents()
	if err != nil {
		return nil, err
	}
	return noticesOf(components)
}

// noticesOf gives each text once, under the names of all the files that hold it.
func noticesOf(components map[string]*component) ([]byte, error) {
	out := bytes.NewBufferString(preamble)
	var texts []string
	holders := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(components)) {
		files, err := components[name].legalFiles()
		if err != nil {
			return nil, err
		}
		mark := ""
		for _, path := range slices.Sorted(maps.Keys(files)) {
			text := files[path]
			if holders[text] == nil {
				texts = append(texts, text)
			}
			holders[text] = append(holders[text], name+": "+path)
			if strings.HasPrefix(text, "Mozilla Public License") {
				mark = " (MPL-2.0)"
			}
		}
		fmt.Fprintf(out, "    %s%s\n", name, mark)
	}
	rule := strings.Repeat("=", 100)
	for _, text := range texts {
		fmt.Fprintf(out, "\n%s\n%s\n%[1]s\n\n%[3]s\n", rule, strings.Join(holders[text], "\n"), text)
	}
	return out.Bytes(), nil
}
