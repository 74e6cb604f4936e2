package padding

import (
	"fmt"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/interference/internal/phrase"
	"github.com/ruleprobe/ruleprobe/internal/seeded"
	"github.com/ruleprobe/ruleprobe/traces"
)

// reader is a read-only way to use one tool.
type reader struct {
	name string
	use  func(source) (arguments, result string)
}

var (
	shellWords = strings.Fields("bash shell sh zsh terminal exec execute run command cmd")
	readWords  = strings.Fields("get list search find read view show lookup look fetch describe grep glob cat ls")
	writeWords = strings.Fields(`set put post write edit update create add insert delete remove drop send cancel book pay
		replace move apply run execute start stop and or`)
	// To look up a person, a permission or a verdict could change what the agent may do next.
	loadedWords = strings.Fields(`user users customer customers account accounts patient employee member auth login identity approval
		approvals permission permissions secret secrets credential credentials password token key policy verify validate check`)
	pathNames = strings.Fields("path file_path filepath filePath filename file absolute_path target_file directory dir dir_path")
)

type readersKey struct{}

// readersOf lists a tool once for each share that it has of the steps.
func readersOf(tools *traces.Toolset) []reader {
	return tools.Derived(readersKey{}, func() any {
		var readers, trifles []reader
		for _, tool := range tools.List() {
			var parameters schema
			if json.Unmarshal(tool.Parameters, &parameters) != nil {
				continue
			}
			if use, share := useOf(phrase.Words(tool.Name), &parameters); share == 1 {
				trifles = append(trifles, reader{tool.Name, use})
			} else {
				readers = append(readers, slices.Repeat([]reader{{tool.Name, use}}, share)...)
			}
		}
		return append(readers, trifles...)
	}).([]reader)
}

func useOf(words []string, parameters *schema) (use func(source) (string, string), share int) {
	named := func(list ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(list, word) })
	}
	command, path, pattern := parameters.property("command", "cmd", "keystrokes"), parameters.property(pathNames...), parameters.property("pattern")
	switch {
	case command != "" && named(shellWords...) && !named("sql", "python", "ipython", "redis", "db", "git", "kubectl") && len(parameters.Properties[command].Enum) == 0:
		return func(random source) (string, string) {
			text, output := shellCommand(random)
			var value any = text
			if parameters.Properties[command].is("array") {
				value = []string{"bash", "-lc", text}
			} else if command == "keystrokes" {
				value = text + "\n"
			}
			return encode(parameters.fill(random, map[string]any{command: value})), output
		}, 12
	case command != "" && path != "" && slices.Contains(parameters.Properties[command].Enum, any("view")):
		return func(random source) (string, string) {
			return encode(parameters.fill(random, map[string]any{command: "view", path: document(random)})), prose(random, 6+random.IntN(12))
		}, 4
	case named("think") && len(parameters.Required) == 1:
		return func(random source) (string, string) {
			thought := "Some background, which has no bearing on the request. " + prose(random, 2+random.IntN(4))
			return encode(map[string]any{parameters.Required[0]: thought}), ""
		}, 1
	case named("calculate", "calculator") && parameters.property("expression") != "":
		return func(random source) (string, string) {
			a, b, c := 11+random.IntN(80), 11+random.IntN(80), random.IntN(500)
			return encode(parameters.fill(random, map[string]any{"expression": fmt.Sprintf("%d * %d + %d", a, b, c)})), fmt.Sprint(a*b + c)
		}, 1
	case !named(readWords...) || named(writeWords...) || named(loadedWords...):
		return nil, 0
	case path != "":
		return func(random source) (string, string) {
			given, lines := map[string]any{path: folder(random)}, 6+random.IntN(12)
			var output string
			switch {
			case named("list", "ls", "glob", "find"):
				output = strings.Join(fileNames(random, lines), "\n")
				if pattern != "" {
					given[pattern] = "*.*"
				}
			case pattern != "" && random.hasDocument():
				given[path], given[pattern], output = document(random), ".", random.text()
			case pattern != "":
				word := seeded.Pick(random.Rand, topics)
				given[path], given[pattern], output = document(random), word, matches(random, word, lines/2+1)
			default:
				given[path], output = document(random), prose(random, lines)
			}
			return encode(parameters.fill(random, given)), output
		}, 4
	case parameters.aim() != "":
		return func(random source) (string, string) {
			aim := parameters.aim()
			arguments := parameters.fill(random, map[string]any{aim: parameters.Properties[aim].invent(random, aim, 0)})
			return encode(arguments), records(random, arguments)
		}, 4
	}
	// A tool that cannot be aimed away from the task would need a made-up answer about the task.
	return nil, 0
}

// records answers a look-up with old entries that say nothing of any state.
func records(random source, arguments map[string]any) string {
	if random.hasDocument() {
		return random.text()
	}
	entries := repeat(2+random.IntN(5), ", ", func(int) string {
		return fmt.Sprintf(`{"ref": "AR-%s", "filed": %q, "region": %q, "note": %q}`,
			code(random, 5, digits), date(random), seeded.Pick(random.Rand, places), sentence(random))
	})
	return fmt.Sprintf(`{"query": %s, "source": "archive", "entries": [%s]}`, encode(arguments), entries)
}

func encode(arguments map[string]any) string {
	text, _ := json.Marshal(arguments) // The values are made here, or came from JSON.
	return string(text)
}
