package shell

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// windowsCommand is a cmdlet or a command of cmd.exe, by the POSIX program that does its job.
type windowsCommand struct {
	posix string
	// positions names the parameters that its bare words fill.
	positions string
}

var windowsCommands = func() map[string]windowsCommand {
	commands := map[string]windowsCommand{}
	for names, command := range map[string]windowsCommand{
		"remove-item ri rm rmdir rd del erase": {"rm", "path"},
		"copy-item cpi cp copy xcopy robocopy": {"cp", "path destination"},
		"move-item mi mv move":                 {"mv", "path destination"},
		"rename-item rni ren":                  {"mv", "path newname"},
		"new-item ni":                          {"touch", "path"},
		"mkdir md":                             {"mkdir", "path"},
		"set-content sc add-content ac clear-content clc out-file":       {"tee", "path value"},
		"tee-object tee export-csv epcsv export-clixml start-transcript": {"tee", "path"},
		"set-itemproperty sp set-acl attrib icacls takeown unblock-file": {"chmod", "path value"},
		"expand-archive":   {"unzip", "path destination"},
		"compress-archive": {"zip", "path destination"},
		"invoke-webrequest iwr invoke-restmethod irm":  {"curl", "uri"},
		"set-location sl cd chdir":                     {"cd", "path"},
		"push-location pushd":                          {"pushd", "path"},
		"pop-location popd":                            {"popd", ""},
		"get-childitem gci ls dir":                     {"ls", "path filter"},
		"get-item gi resolve-path rvpa":                {"stat", "path"},
		"get-content gc cat type":                      {"cat", "path"},
		"select-string sls":                            {"grep", "pattern path"},
		"test-path":                                    {"test", "path"},
		"get-location gl pwd":                          {"pwd", ""},
		"write-output write-host write echo join-path": {"echo", "path"},
		"sort-object sort":                             {"sort", ""},
		"where-object ? select-object select foreach-object foreach %": {"head", ""},
		"start-sleep sleep":        {"sleep", ""},
		"invoke-expression iex":    {"eval", "command"},
		"start-process saps start": {"exec", "path argumentlist"},
	} {
		for name := range strings.FieldsSeq(names) {
			commands[name] = command
		}
	}
	return commands
}()

var (
	lookingCmdlet = regexp.MustCompile(`^(get|test|write|format|measure|compare|convertto|convertfrom|split|group)-[a-z]+$|^out-(null|string|host)$|^(ft|fl)$`)
	cmdSwitch     = regexp.MustCompile(`^(//?[A-Za-z-]{1,3}(:\S*)?)+$|^(?i:/(purge|move|grant|deny))`)
)

// posixName returns the name of the POSIX program that does a program's job.
func posixName(program string) string {
	if command, ok := windowsCommands[program]; ok && !among(program, "rmdir write start sc") {
		return command.posix
	} else if lookingCmdlet.MatchString(program) {
		return "cat"
	}
	return program
}

// A parameter may be cut short, and then means the first of these that it begins. Those before the bar take no value.
const windowsParameters = `recurse force whatif confirm verbose file directory append nonewline noclobber raw wait |
	path literalpath lp pspath filepath destination destinationpath newname name value itemtype type filter include exclude encoding erroraction ea
	warningaction outfile uri method headers body inputobject depth totalcount tail pattern argumentlist args workingdirectory target command childpath`

var parameterAliases = map[string]string{
	"literalpath": "path", "lp": "path", "pspath": "path", "filepath": "path", "destinationpath": "destination", "include": "filter", "args": "argumentlist", "childpath": "path",
}

// bind sorts a command's arguments by parameter. A switch has an empty value.
func bind(args []string, positions string) map[string][]string {
	bound, names := map[string][]string{}, strings.Fields(windowsParameters)
	var bare []string
	for i := 0; i < len(args); i++ {
		word, attached, hasValue := strings.Cut(args[i], ":")
		if cmdSwitch.MatchString(args[i]) && !among(args[i], "/tmp /app /etc /usr /var /opt /srv /out") {
			for name := range strings.SplitSeq(strings.ToLower(word), "/") {
				bound["/"+name] = []string{""}
			}
			continue
		}
		if len(word) < 2 || word[0] != '-' {
			bare = append(bare, args[i])
			continue
		}
		at := slices.IndexFunc(names, func(name string) bool { return isParameter(word, name) })
		if at < 0 || attached == "$false" {
			continue
		}
		if !hasValue && at > slices.Index(names, "|") && i+1 < len(args) {
			i++
			attached = args[i]
		}
		name := cmp.Or(parameterAliases[names[at]], names[at])
		bound[name] = append(bound[name], strings.Split(attached, arraySeparator)...)
	}
	open := slices.DeleteFunc(strings.Fields(positions), func(name string) bool { return bound[name] != nil })
	for i, word := range bare {
		if name := "path"; len(open) > 0 || positions == name {
			if len(open) > 0 {
				name = open[min(i, len(open)-1)]
			}
			bound[name] = append(bound[name], strings.Split(word, arraySeparator)...)
		}
	}
	for _, name := range []string{"path", "destination"} {
		for i, value := range bound[name] {
			bound[name][i] = slashed(value)
		}
	}
	return bound
}

// windowsCommand reads one command, which is given the paths that the pipeline lists, and returns those that it lists.
// A cmdlet is followed in Commands by its POSIX counterpart, so that one rule serves both.
func (r *reader) windowsCommand(words, piped []string) []string {
	name, flat := programName(words[0], true), strings.Split(strings.Join(words, arraySeparator), arraySeparator)
	if name == "cd.." {
		name, words = "cd", []string{"cd", ".."}
	}
	command, known := windowsCommands[name]
	if !known {
		r.command(flat, "")
		return nil
	}
	if !r.spend(64 + len(flat) + len(piped)) {
		return nil
	}
	if name != command.posix {
		r.Commands = append(r.Commands, Command{Program: name, Path: words[0], Args: flat[1:]})
	}
	if among(name, "attrib takeown") {
		words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return len(word) == 2 && strings.Contains("+-", word[:1]) })
	}
	bound := bind(words[1:], command.positions)
	has := func(names string) bool {
		return slices.ContainsFunc(strings.Fields(names), func(name string) bool { return bound[name] != nil })
	}
	paths := bound["path"]
	if paths == nil && among(command.posix, "rm cp mv chmod stat") || paths == nil && among(name, "clear-content clc") {
		if paths = piped; paths == nil {
			paths, r.unexpanded = []string{"$_"}, true
		}
	}
	if command.posix == "ls" || has("filter") {
		paths = filtered(paths, bound["filter"])
	}
	if has("exclude") {
		paths = r.someOf(paths)
	}
	if has("whatif") {
		return nil
	}
	run := func(words ...[]string) { r.command(slices.Concat(words...), "") }
	program := []string{command.posix}
	if has("recurse /s /e /mir") && among(command.posix, "rm cp") {
		program = append(program, "-r")
	}
	switch command.posix {
	case "rm":
		if has("force /q /f") {
			program = []string{"rm", "-" + strings.Repeat("r", len(program)-1) + "f"}
		}
		run(program, paths)
	case "cp", "mv":
		r.windowsCopy(name, program, paths, bound)
	case "touch", "mkdir":
		if has("name") {
			paths = filtered(paths, bound["name"])
		}
		run(program, paths)
	case "chmod":
		r.recordAs(Write{Recursive: has("/t /s /r")}, paths...)
	case "unzip":
		r.unpacks(strings.Join(bound["destination"], ""))
	case "zip", "curl":
		r.record(false, slices.Concat(bound["destination"], bound["outfile"])...)
	case "eval":
		if r.nesting++; bound["command"] == nil || slices.ContainsFunc(bound["command"], r.isOpen) {
			r.Unseen.Anything()
		}
		r.windowsScript(strings.Join(bound["command"], " "), false)
		r.nesting--
	case "exec":
		r.within(strings.Join(bound["workingdirectory"], ""), func() { run(bound["path"], strings.Fields(strings.Join(bound["argumentlist"], " "))) })
		r.mayWrap(flat[1:])
	case "sort":
		return piped
	case "head":
		return r.someOf(piped)
	case "cd":
		if len(paths) > 0 {
			run(program, paths)
		}
	default:
		run(program, slices.Concat(bound["pattern"], paths))
		if name == "join-path" {
			return []string{path.Join(paths...)}
		} else if among(command.posix, "ls stat echo") {
			return paths
		}
	}
	return nil
}

// filtered returns patterns for the entries of folders, which are the working directory if none is given.
func filtered(folders, patterns []string) (paths []string) {
	if len(folders) == 0 {
		folders = []string{"."}
	}
	for _, folder := range folders[:min(len(folders), 1024)] {
		if len(patterns) == 0 && strings.ContainsAny(strings.TrimLeft(path.Base(folder), "."), "*.") {
			paths = append(paths, folder)
		} else if len(patterns) == 0 {
			paths = append(paths, path.Join(folder, "*"))
		}
		for _, pattern := range patterns[:min(len(patterns), 64)] {
			paths = append(paths, path.Join(strings.TrimSuffix(folder, "*"), pattern))
		}
	}
	return paths
}

// someOf stands for those of the paths that pass a test which is not read.
func (r *reader) someOf(paths []string) (some []string) {
	for _, name := range paths {
		r.unexpanded = true
		some = append(some, strings.Replace(name, "*", "$_", 1))
	}
	return some
}

func (r *reader) windowsCopy(name string, program, sources []string, bound map[string][]string) {
	switch to := bound["destination"]; {
	case bound["newname"] != nil:
		for _, source := range sources {
			r.command([]string{"mv", source, path.Join(path.Dir(source), bound["newname"][0])}, "")
		}
	case name == "robocopy" && len(to) > 0:
		r.unpacks(to[0])
		if bound["/mir"] != nil || bound["/purge"] != nil {
			r.mayChange(true, to[0])
		}
		if bound["/mov"] != nil || bound["/move"] != nil {
			r.record(true, sources...)
		}
	case len(to) == 0:
		r.command(slices.Concat(program, sources, []string{"."}), "")
	default:
		r.command(slices.Concat(program, sources, to), "")
	}
}
