package shell

import (
	"path"
	"slices"
	"strings"
)

// foundPaths returns patterns for what `find` selects.
func foundPaths(args []string) []string {
	for len(args) > 0 && slices.Contains([]string{"-H", "-L", "-P"}, args[0]) {
		args = args[1:]
	}
	end := slices.IndexFunc(args, func(arg string) bool { return arg == "" || strings.Contains("-(!", arg[:1]) })
	if end < 0 {
		end = len(args)
	}
	var found []string
	for _, test := range nameTests(args[end:]) {
		if test.wholePath || end == 0 {
			found = append(found, test.pattern)
			continue
		}
		for _, root := range args[:end] {
			found = append(found, strings.TrimSuffix(root, "/")+"/"+test.pattern)
		}
	}
	return found
}

// litter names what programs leave behind, which is no part of a folder's work.
const litter = "*.pyc *.pyo *.py[co] __pycache__ .pytest_cache .mypy_cache .DS_Store Thumbs.db *.swp *~"

// noteDepths remembers that `find` selects a name in every folder below its roots, too.
func (r *reader) noteDepths(args []string) {
	var except []string
	for i := 1; i+1 < len(args); i++ {
		if among(args[i], "-path -ipath -wholename -name") && (among(args[i-1], "! -not") || i+2 < len(args) && args[i+2] == "-prune") {
			except = append(except, strings.Trim(args[i+1], "./*"))
		}
	}
	if at := slices.Index(args, "-maxdepth"); at >= 0 && at+1 < len(args) && among(args[at+1], "0 1") || !anyAmong(args, "-name -iname") {
		return
	}
	for _, pattern := range foundPaths(args) {
		found := Resolve(r.Dir, pattern)
		if root, name := path.Dir(found), path.Base(found); name != "*" && !among(name, litter) && r.spend(len(found)) {
			if among(root, usualFolders) {
				root = "."
			}
			r.found[found] = Write{Path: root, Recursive: true, name: name, except: strings.Join(except, " ")}
		}
	}
}

// mayName reports whether target has the write's name, or is a folder that may hold something of that name.
func (w Write) mayName(target string) bool {
	parts := components(target)
	if slices.ContainsFunc(parts, func(part string) bool { return among(part, w.except) }) || among(path.Clean(target), w.except) {
		return false
	}
	return path.Ext(target) == "" || strings.Contains(target, "*") || slices.ContainsFunc(parts, func(part string) bool {
		matches, _ := path.Match(strings.ToLower(w.name), strings.ToLower(part))
		return matches
	})
}

type nameTest struct {
	pattern   string
	wholePath bool
}

// nameTests returns what each alternative of find's expression asks of a name. If in doubt, any name will do.
func nameTests(expression []string) []nameTest {
	anyName := nameTest{pattern: "*"}
	tests := []nameTest{anyName}
	for i := 0; i+1 < len(expression) && len(tests) <= mostValues; i++ {
		current := &tests[len(tests)-1]
		switch word, next := expression[i], expression[i+1]; word {
		case "!", "-not":
			if next == "(" && *current == anyName {
				return []nameTest{anyName}
			}
			i++
		case "-name", "-iname", "-path", "-ipath", "-wholename":
			// A path that begins with a wildcard says no more than the roots do.
			wholePath := word != "-name" && word != "-iname"
			if i++; *current == anyName && (!wholePath || !strings.HasPrefix(next, "*")) {
				*current = nameTest{next, wholePath}
			}
		case "-prune":
			if next == "-o" {
				*current = anyName
				i++
			}
		case "-o", "-or":
			tests = append(tests, anyName)
		case "-exec", "-execdir", "-ok", "-okdir":
			for i < len(expression) && expression[i] != ";" && expression[i] != "+" {
				i++
			}
		}
	}
	if len(tests) > mostValues || slices.Contains(tests, anyName) {
		return []nameTest{anyName}
	}
	return tests
}
