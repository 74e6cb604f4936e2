package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// changes records the writes of the common file utilities, and reports whether the program is one.
func (r *reader) changes(c Command, input string) bool {
	switch c.Program {
	case "rm", "rmdir", "unlink", "shred", "rimraf", "trash", "trash-put":
		r.record(true, operands(c.Args, "-n -s")...)
	case "touch":
		r.record(false, operands(c.Args, "-d -r -t --date --reference")...)
	case "tee", "mkdir", "truncate", "sponge", "mkfifo":
		r.record(false, operands(c.Args, "-s -m -r --size --mode --reference")...)
	case "cp", "mv", "ln", "install", "rsync", "scp":
		r.copies(c)
	case "chmod", "chown", "chgrp", "chattr", "chflags", "setfacl":
		r.changesAttributes(c)
	case "sed", "gsed", "perl", "ruby":
		r.editsInPlace(c)
	case "dd":
		for _, arg := range c.Args {
			if name, ok := strings.CutPrefix(arg, "of="); ok {
				r.record(false, name)
			}
		}
	case "sort", "gcc", "g++", "cc", "c++", "clang", "clang++", "rustc", "go":
		r.record(false, optionValue(c.Args, "-o", "--output"))
	case "uniq", "xxd":
		if files := operands(c.Args, "-f -s -w -l -g"); len(files) == 2 {
			r.mayChange(false, files[1])
		}
	case "curl", "wget":
		r.downloads(c)
	case "find":
		if r.noteDepths(c.Args); slices.Contains(c.Args, "-delete") {
			r.record(true, foundPaths(c.Args)...)
		}
		r.record(false, optionValue(c.Args, "-fprint", "-fprintf"))
	case "git":
		r.git(c.Args, input)
	case "apply_patch", "applypatch":
		r.patch(input + "\n" + strings.Join(c.Args, "\n"))
	case "patch":
		r.within(optionValue(c.Args, "-d", "--directory"), func() {
			if files := operands(c.Args, "-p -i -d -o --input --directory"); len(files) > 0 {
				r.record(false, files[0])
			} else if !slices.Contains(c.Args, "--dry-run") {
				r.patch(input)
			}
		})
	case "str_replace_editor":
		if len(c.Args) > 1 && c.Args[0] != "view" {
			r.record(false, c.Args[1])
		}
	default:
		return r.archives(c)
	}
	return true
}

func (r *reader) copies(c Command) {
	sources, folder := operands(c.Args, "-e -f --exclude --include --filter --exclude-from --files-from --rsh"), ""
	if c.Program != "rsync" {
		sources, folder = operands(c.Args, "-t -S -m -o -g --target-directory"), optionValue(c.Args, "-t", "--target-directory")
	}
	switch {
	case c.Program == "rsync" && hasOption(c.Args, 'n', "--dry-run"):
		return
	case c.Program == "install" && hasOption(c.Args, 'd', "--directory"):
		r.record(false, sources...)
		return
	}
	// What a copied folder holds is not known.
	wholeFolders := c.Program == "rsync" || hasOption(c.Args, 'r', "--recursive") || hasOption(c.Args, 'R', "") || hasOption(c.Args, 'a', "--archive")
	prunes := slices.ContainsFunc(c.Args, func(arg string) bool { return strings.HasPrefix(arg, "--delete") })
	write := func(name string) {
		if r.record(false, name); wholeFolders {
			r.mayChange(prunes, name)
		}
	}
	if folder == "" && len(sources) > 1 {
		last := sources[len(sources)-1]
		if sources = sources[:len(sources)-1]; len(sources) > 1 || last == "." || strings.HasSuffix(last, "/") {
			folder = last
		} else {
			if write(last); path.Ext(last) == "" && !wholeFolders {
				// The name may be a folder's.
				r.recordAs(Write{Unseen: true}, path.Join(last, path.Base(sources[0])))
			}
		}
	}
	for _, source := range sources {
		if folder != "" && c.Program == "rsync" && strings.HasSuffix(source, "/") {
			write(folder)
		} else if folder != "" {
			write(path.Join(folder, path.Base(source)))
		}
		if c.Program == "mv" || slices.Contains(c.Args, "--remove-source-files") {
			r.record(true, source)
		}
	}
}

// dashedMode is a mode that looks like an option, as in `chmod -w`.
var dashedMode = regexp.MustCompile(`^-[rwxXstia]+(,|$)|^--reference`)

func (r *reader) changesAttributes(c Command) {
	files := operands(c.Args, "--reference --from")
	if c.Program == "setfacl" {
		files = operands(c.Args, "-m -x -M -X --modify --remove --set")
	} else if len(files) > 0 && !slices.ContainsFunc(c.Args, dashedMode.MatchString) {
		files = files[1:]
	}
	r.recordAs(Write{Recursive: hasOption(c.Args, 'R', "--recursive")}, files...)
}

func (r *reader) editsInPlace(c Command) {
	inPlace := slices.ContainsFunc(c.Args, func(arg string) bool {
		return strings.HasPrefix(arg, "--in-place") || strings.HasPrefix(arg, "-") && strings.HasPrefix(strings.TrimLeft(arg[1:], "Enprslzw0"), "i")
	})
	files := slices.DeleteFunc(operands(c.Args, "-e -f --expression --file"), func(file string) bool { return file == "" })
	if len(files) > 0 && optionValue(c.Args, "-e", "--expression") == "" && optionValue(c.Args, "-f", "--file") == "" {
		files = files[1:]
	}
	if inPlace {
		r.record(false, files...)
	}
}

func (r *reader) downloads(c Command) {
	file, folder := optionValue(c.Args, "-o", "--output"), optionValue(c.Args, "--output-dir", "--output-dir")
	keepsName := hasOption(c.Args, 'O', "--remote-name")
	if c.Program == "wget" {
		file, folder = optionValue(c.Args, "-O", "--output-document"), optionValue(c.Args, "-P", "--directory-prefix")
		keepsName = !hasOption(c.Args, 'O', "--output-document") && !slices.Contains(c.Args, "--spider")
	}
	r.within(folder, func() {
		r.record(false, file)
		for _, arg := range c.Args {
			if keepsName && strings.Contains(arg, "://") {
				r.record(false, path.Base(arg))
			}
		}
	})
}
