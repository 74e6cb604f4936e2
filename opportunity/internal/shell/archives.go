package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

var compressedSuffixes = map[string]string{"gzip": ".gz", "pigz": ".gz", "bzip2": ".bz2", "xz": ".xz", "zstd": ".zst"}

// archives records what packing or unpacking changes, and reports whether the program does either.
func (r *reader) archives(c Command) bool {
	switch c.Program {
	case "tar", "bsdtar", "gtar", "jar":
		r.tar(c.Args)
	case "unzip":
		if !slices.ContainsFunc([]byte("ltpvZc"), func(short byte) bool { return hasOption(withoutAttached(c.Args, "-d"), short, "") }) {
			r.unpacks(optionValue(c.Args, "-d", "-d"))
		}
	case "zip":
		r.packs(operands(c.Args, "-x -i -P"), hasOption(c.Args, 'm', "--move"))
	case "7z", "7za", "7zr", "7zz", "rar", "unrar":
		switch words := operands(c.Args, ""); {
		case len(words) < 2:
		case among(words[0], "x e") && strings.HasSuffix(c.Program, "rar") && len(words) > 2:
			r.unpacks(words[len(words)-1])
		case among(words[0], "x e"):
			r.unpacks(optionValue(c.Args, "-o", "-o"))
		case among(words[0], "a u d m"):
			r.packs(words[1:], words[0] == "m" || slices.Contains(c.Args, "-sdel"))
		}
	case "cpio":
		if hasOption(c.Args, 'i', "--extract") && !hasOption(c.Args, 't', "--list") {
			r.unpacks(optionValue(c.Args, "-D", "--directory"))
		}
		return !hasOption(c.Args, 'p', "--pass-through")
	case "gzip", "pigz", "bzip2", "xz", "zstd", "gunzip", "bunzip2", "unxz", "unzstd":
		r.compresses(c)
	default:
		return false
	}
	return true
}

func withoutAttached(args []string, option string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, option) })
}

// unpacks writes to a folder, which may be empty. Which of its files change is not known.
func (r *reader) unpacks(folder string) {
	if folder = cmp.Or(folder, "."); r.folder(folder) != "." {
		r.record(false, folder)
	}
	r.mayChange(false, folder)
}

// packs takes an archive, followed by what goes into it.
func (r *reader) packs(files []string, moves bool) {
	if len(files) > 0 {
		if r.record(false, files[0]); moves {
			r.record(true, files[1:]...)
		}
	}
}

func (r *reader) tar(args []string) {
	const valued = "-f -C -T -X -I --file --directory --exclude --files-from --strip-components --transform"
	// In `tar xfC a.tar out` the values follow the cluster, in its order.
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") && r.spend(len(args[0])*16) {
		var spelt []string
		letters, rest := args[0], args[1:]
		for _, letter := range letters {
			if spelt = append(spelt, "-"+string(letter)); among("-"+string(letter), valued) && len(rest) > 0 {
				spelt, rest = append(spelt, rest[0]), rest[1:]
			}
		}
		args = append(spelt, rest...)
	}
	folder, members, flags := optionValue(args, "-C", "--directory"), operands(args, valued), withoutAttached(args, "-C")
	switch {
	case hasOption(flags, 'x', "--extract") || slices.Contains(args, "--get"):
		if hasOption(flags, 'O', "--to-stdout") {
			return
		}
		if len(members) == 0 || optionValue(args, "--strip-components", "--strip-components") != "" {
			r.unpacks(folder)
			return
		}
		for _, member := range members {
			r.unpacks(path.Join(folder, member))
		}
	case hasOption(flags, 'c', "--create") || hasOption(flags, 'r', "--append") || hasOption(flags, 'u', "--update") || slices.Contains(args, "--delete"):
		if r.record(false, optionValue(args, "-f", "--file")); slices.Contains(args, "--remove-files") {
			r.within(folder, func() { r.record(true, members...) })
		}
	}
}

func (r *reader) compresses(c Command) {
	if hasOption(c.Args, 'c', "--stdout") || hasOption(c.Args, 'l', "--list") || hasOption(c.Args, 't', "--test") {
		return
	}
	suffix, named := compressedSuffixes[c.Program], optionValue(c.Args, "-o", "-o")
	keeps := hasOption(c.Args, 'k', "--keep") || strings.HasSuffix(c.Program, "zstd") && !slices.Contains(c.Args, "--rm")
	for _, file := range operands(c.Args, "-o -S") {
		if !keeps {
			r.record(true, file)
		}
		if suffix == "" || hasOption(c.Args, 'd', "--decompress") {
			r.record(false, cmp.Or(named, strings.TrimSuffix(file, path.Ext(file))))
		} else {
			r.record(false, cmp.Or(named, file+suffix))
		}
	}
}
