package shell

import (
	"path"
	"slices"
	"strings"
)

const (
	gitValued = "-C -c --git-dir --work-tree --namespace --config-env --super-prefix --attr-source"
	// gitRewriters may change any file of the work tree, and gitKeepers change none.
	gitRewriters = "merge pull rebase cherry-pick revert am bisect checkout-index read-tree sparse-checkout submodule filter-branch filter-repo mergetool"
	gitKeepers   = `status diff log show add commit push fetch branch tag remote config blame grep ls-files ls-tree ls-remote rev-parse rev-list
		cat-file describe reflog shortlog show-ref for-each-ref merge-base check-ignore count-objects fsck gc prune repack update-ref update-index
		symbolic-ref hash-object diff-tree diff-files diff-index name-rev notes cherry range-diff verify-pack whatchanged help version archive`
)

func (r *reader) git(args []string, input string) {
	rest := afterOptions(args, gitValued)
	if len(rest) == 0 {
		return
	}
	defer func(dir string) { r.Dir = dir }(r.Dir)
	options := args[:len(args)-len(rest)]
	for i, option := range options {
		if option == "-C" && i+1 < len(options) {
			r.Dir = r.folder(options[i+1])
		}
	}
	// Paths start at the work tree, unless the working directory is inside it.
	if tree := optionValue(options, "--work-tree", "--work-tree"); tree != "" && strings.Trim(tree, "./") != "" {
		r.Dir = r.folder(tree)
	}
	r.gitCommand(rest[0], rest[1:], input)
}

func (r *reader) gitCommand(name string, args []string, input string) {
	files := operands(args, "-e -s -m -b -B -c -C --source --exclude --message --branch --depth --orphan --create")
	for i, file := range files {
		if strings.HasPrefix(file, ":") {
			files[i] = "./" + strings.TrimLeft(file[strings.Index(file, ")")+1:], ":/")
		}
	}
	switch {
	case anyAmong(args, "--dry-run --help") || among(name, "rm clean mv") && hasOption(args, 'n', ""):
	case name == "rm":
		if !slices.Contains(args, "--cached") {
			r.record(true, files...)
		}
	case name == "clean":
		if len(files) == 0 {
			files = []string{"."}
		}
		r.record(true, files...)
	case name == "mv":
		r.copies(Command{Program: "mv", Args: args})
	case name == "restore":
		if !hasOption(args, 'S', "--staged") || hasOption(args, 'W', "--worktree") {
			r.restores(files)
		}
	case name == "checkout" && slices.Contains(args, "--"):
		r.restores(args[slices.Index(args, "--")+1:])
	case name == "checkout" && len(files) > 1:
		r.mayChange(false, files[0])
		r.restores(files[1:])
	case name == "checkout" || name == "switch":
		if len(files) > 0 || hasOption(args, 'f', "--force") {
			r.mayChange(true, ".")
		}
	case name == "reset":
		if anyAmong(args, "--hard --merge --keep") {
			r.mayChange(true, ".")
		}
	case name == "stash":
		if at := slices.Index(args, "--"); at >= 0 {
			r.restores(args[at+1:])
		} else if len(files) > 1 && files[0] == "push" {
			r.restores(files[1:])
		} else if len(files) == 0 || !among(files[0], "list show drop clear create") {
			r.mayChange(true, ".")
		}
	case name == "apply":
		if !anyAmong(args, "--check --stat --numstat --cached") {
			r.patch(input)
		}
	case name == "clone" && len(files) > 1:
		r.unpacks(files[len(files)-1])
	case name == "clone" && len(files) == 1:
		r.unpacks(strings.TrimSuffix(path.Base(files[0]), ".git"))
	case among(name, gitRewriters):
		if !anyAmong(files, "status list log") {
			r.mayChange(true, ".")
		}
	case name == "init":
		r.mayChange(false, files...)
		r.worksHere()
	case name == "archive":
		r.record(false, optionValue(args, "-o", "--output"))
	case among(name, gitKeepers):
		r.record(false, optionValue(args, "--output", "--output"))
	case among(name, "worktree bundle format-patch lfs"):
		r.handed(args)
	default:
		// An alias, or a program of the user's.
		r.Unseen.Anything()
	}
}

// restores writes the paths. Which files in a folder differ from their old selves is not known.
func (r *reader) restores(paths []string) {
	r.record(false, paths...)
	r.mayChange(true, paths...)
}
