package traces

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/claudecode"
	"github.com/ruleprobe/ruleprobe/traces/internal/harbor"
	"github.com/ruleprobe/ruleprobe/traces/internal/openhands"
)

// Files lists the files that Read would open for a file, folder or glob, with the result of each Harbor trial.
// Side files that a trace itself names, such as images, are not among them.
func Files(pattern string) ([]string, error) {
	paths, _, err := expand(pattern)
	var files []string
	results := map[string]bool{}
	for _, path := range paths {
		if events := openhands.FolderFiles(path); events != nil {
			files = append(files, events...)
			continue
		}
		files = append(files, path)
		// Read reports a damaged result, where its trial can be skipped.
		if trial, _ := harbor.Find(path); trial != nil && !results[trial.File] {
			files, results[trial.File] = append(files, trial.File), true
		}
	}
	return files, err
}

// expand also reports whether the pattern names a single file outright.
func expand(pattern string) (paths []string, named bool, err error) {
	matches := []string{pattern}
	info, err := os.Stat(pattern)
	switch {
	case err == nil && !info.IsDir():
		return matches, true, nil
	case err != nil && !strings.ContainsAny(pattern, "*?["):
		return nil, false, missingFile(pattern, err)
	case err != nil:
		if matches, err = glob(pattern); err != nil {
			return nil, false, mistake.At(pattern, 0, "%w", err)
		}
		if len(matches) == 0 {
			return nil, false, mistake.At(pattern, 0, "no file matches")
		}
	}
	w := walk{visited: map[string]bool{}}
	for _, match := range parentsFirst(matches) {
		if match != pattern && isHidden(filepath.Base(match)) && !isHidden(filepath.Base(pattern)) {
			continue
		}
		if err := w.visit(match); err != nil {
			return nil, false, err
		}
	}
	return w.paths, false, nil
}

func missingFile(path string, err error) error {
	entries, _ := os.ReadDir(filepath.Dir(path))
	if near := mistake.Suggest(filepath.Base(path), mapped(entries, fs.DirEntry.Name)); near != "" && os.IsNotExist(err) {
		return mistake.At(path, 0, "no such file or directory%s", near)
	}
	return textfile.Mistake(path, err)
}

// glob is filepath.Glob, with ** for any number of folders.
func glob(pattern string) ([]string, error) {
	before, after, deep := strings.Cut(pattern, "**")
	if !deep {
		return filepath.Glob(pattern)
	}
	roots, err := filepath.Glob(filepath.Clean(before))
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(filepath.ToSlash(after), "/") {
		after = "*" + after
	}
	var matches []string
	for _, root := range roots {
		err := fs.WalkDir(os.DirFS(root), ".", func(folder string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.IsDir() {
				return err
			}
			if folder != "." && isHidden(entry.Name()) {
				return fs.SkipDir
			}
			found, err := glob(filepath.Join(globEscaper.Replace(filepath.Join(root, folder)), after))
			matches = append(matches, found...)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(matches)
	return matches, nil
}

var globEscaper = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

func isHidden(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" }

// walk follows links, and lists each file once.
type walk struct {
	paths   []string
	visited map[string]bool
}

func (w *walk) visit(path string) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		// Reading reports a broken link, if its name says that it may have led to traces.
		if promisesTraces(path) {
			w.paths = append(w.paths, path)
		}
		return nil //nolint:nilerr // See above.
	}
	if absolute, err := filepath.Abs(target); err == nil {
		target = absolute
	}
	if w.visited[target] {
		return nil
	}
	w.visited[target] = true
	info, err := os.Stat(path)
	if err != nil {
		return textfile.Mistake(path, err)
	}
	if !info.IsDir() {
		if info.Mode().IsRegular() {
			w.paths = append(w.paths, path)
		}
		return nil
	}
	if openhands.FolderFiles(path) != nil {
		w.paths = append(w.paths, path)
		return nil
	}
	children, isTrial := harbor.TraceFiles(path)
	if !isTrial {
		if children, err = visibleChildren(path); err != nil {
			return textfile.Mistake(path, err)
		}
		children = parentsFirst(sessionsFirst(openhands.WithoutCallLogs(children)))
	}
	for _, child := range children {
		if err := w.visit(child); err != nil {
			return err
		}
	}
	return nil
}

func visibleChildren(folder string) (paths []string, _ error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if !isHidden(entry.Name()) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths, err
}

// sessionsFirst puts a folder of subagents after the file of their session, whose task they share.
func sessionsFirst(paths []string) []string {
	for i := 1; i < len(paths); i++ {
		if paths[i] == paths[i-1]+".jsonl" {
			if _, err := os.Stat(filepath.Join(paths[i-1], "subagents")); err == nil {
				paths[i-1], paths[i] = paths[i], paths[i-1]
			}
		}
	}
	return paths
}

// parentsFirst puts a session before its forks, so that the steps that they share count where they were made.
func parentsFirst(paths []string) (ordered []string) {
	waiting := map[string]string{}
	for _, path := range paths {
		waiting[filepath.Clean(path)] = path
	}
	var place func(clean string)
	place = func(clean string) {
		if path, waits := waiting[clean]; waits {
			if delete(waiting, clean); len(waiting) > 0 {
				place(claudecode.FirstSession(clean))
			}
			ordered = append(ordered, path)
		}
	}
	for _, path := range paths {
		place(filepath.Clean(path))
	}
	return ordered
}
