package hook

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/ruleprobe/ruleprobe/probe/env/internal/hostfiles"
)

const (
	mostFiles = 50_000
	// longestText bounds the files that are searched for the names of others.
	longestText = 1 << 20
)

var (
	source = regexp.MustCompile(`\.(py|sh|bash|zsh|[cm]?[jt]s|rb|p[lm]|jq|awk|sed|go|rs|lua|php|java|ps1)$`)
	// distant is a path in a script that may lead out of its folder.
	distant = regexp.MustCompile(`(?:\.\./|\B/)[\w./-]+`)
	// apart marks the folders of tasks, which have digests of their own, and of installed packages.
	apart = []string{"task.yaml", "pyvenv.cfg", ".package-lock.json", ".modules.yaml", ".yarn-integrity"}
)

// Digest changes whenever one of the programs may have. It covers their commands, every script in the folders that they
// run from, and each other file there that those mention. It errs towards too much, since a change only has a hook asked again.
func Digest(programs ...*Program) string {
	sum := sha256.New()
	for _, p := range programs {
		if sum.Write([]byte{0}); p == nil {
			continue
		}
		fmt.Fprintf(sum, "%q", p.Command)
		r := &reach{folder: p.folder, files: map[string]bool{}, walked: map[string]bool{}, words: map[string]bool{}}
		if r.follow(p); len(r.files) > mostFiles {
			return rand.Text()
		}
		for _, path := range slices.Sorted(maps.Keys(r.files)) {
			if name, _ := filepath.Rel(p.folder, path); r.files[path] {
				hostfiles.Add(sum, name, path)
			}
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// reach is the files that a program may use.
type reach struct {
	folder string
	// files has all that have been found, and is true for those that count. words are those of the command and of these.
	files, walked, words map[string]bool
}

func (r *reach) follow(p *Program) {
	r.hear(p.Command)
	r.walk(p.folder)
	from := []string{p.folder}
	for _, word := range p.words() {
		r.hear(word)
		for _, folder := range from {
			path := within(folder, word)
			if info, err := os.Stat(path); err == nil && info.IsDir() && path != filepath.Dir(path) && !slices.Contains(from, path) {
				from = append(from, path)
				r.walk(path)
			} else if err == nil && info.Mode().IsRegular() {
				r.name(path)
			}
		}
	}
	for grew := true; grew && len(r.files) <= mostFiles; {
		grew = false
		for _, path := range slices.Collect(maps.Keys(r.files)) {
			if !r.files[path] && (r.mentioned(path) || isScript(path)) {
				r.count(path)
				grew = true
			}
		}
	}
}

// words are all those of the command, and their parts, as in PYTHONPATH=a:b or sh -c 'a | b'.
func (p *Program) words() (words []string) {
	config := &expand.Config{Env: expand.ListEnviron(p.environment()...)}
	for node := range syntax.Preorder(p.parsed) {
		if word, isWord := node.(*syntax.Word); isWord {
			text, _ := expand.Literal(config, word)
			words = append(append(words, text), strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(" \t\n=:;&|<>()'\"", c) })...)
		}
	}
	return words
}

func (r *reach) walk(root string) {
	if r.walked[root] {
		return
	}
	r.walked[root] = true
	for path := range hostfiles.Under(root, true, apart) {
		if _, found := r.files[path]; !found {
			r.files[path] = false
		}
		if len(r.files) > mostFiles {
			return
		}
	}
}

// name takes in a file that is named outright, and with a script its neighbours.
func (r *reach) name(path string) {
	if r.files[path] || filepath.Ext(path) == ".log" {
		return
	}
	if r.count(path); source.MatchString(path) || strings.HasPrefix(textOf(path), "#!") {
		r.walk(filepath.Dir(path))
	}
}

func (r *reach) count(path string) {
	text := textOf(path)
	r.files[path] = true
	r.hear(text)
	if !isScript(path) {
		return
	}
	// A linked script finds its modules beside its target.
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		target, _ := filepath.EvalSymlinks(path)
		r.name(target)
	}
	for _, other := range distant.FindAllString(text, -1) {
		if strings.HasPrefix(other, "/../") {
			other = other[1:]
		}
		for _, folder := range []string{filepath.Dir(path), r.folder} {
			if info, err := os.Stat(within(folder, other)); err == nil && info.Mode().IsRegular() && source.MatchString(other) {
				r.name(within(folder, other))
			}
		}
	}
}

func (r *reach) hear(text string) {
	for _, word := range wordsOf(text) {
		r.words[word] = true
	}
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("._-", c)
	})
}

// mentioned holds of a file whose name is a word, or whose extension is, as in *.txt, or the name of a folder above it.
func (r *reach) mentioned(path string) bool {
	name, _ := filepath.Rel(r.folder, path)
	return r.words[filepath.Ext(path)] || slices.ContainsFunc(wordsOf(name), func(part string) bool { return part != ".." && r.words[part] })
}

func isScript(path string) bool {
	if source.MatchString(path) {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && filepath.Ext(path) == "" && info.Mode()&0o111 != 0
}

// textOf is empty for a file that is large or binary.
func textOf(path string) string {
	if info, err := os.Stat(path); err != nil || info.Size() > longestText {
		return ""
	}
	if text, _ := os.ReadFile(path); !slices.Contains(text, 0) {
		return string(text)
	}
	return ""
}

func within(folder, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(folder, name)
}
