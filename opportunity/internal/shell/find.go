package shell

import (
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
