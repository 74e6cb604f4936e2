package shell

import (
	"path"
	"regexp"
	"strings"
)

var homeFolder = regexp.MustCompile(`(?i)^(?:(?:/[a-z]:)?/(?:home|users)/[^/]+|/root)(?:/|$)`)

// RootAt returns Write.Root for an agent that was started in a folder. It is empty if that tells nothing of where the project is.
func RootAt(folder string) string {
	if root := WriteTo(folder, false).Path; path.IsAbs(root) && root != "/" {
		return root
	}
	return ""
}

// full spells a path from the top. It is not absolute if it begins with something that is not known.
func (w Write) full(name string) string {
	for _, home := range []string{"~/", "$HOME/", "${HOME}/"} {
		if rest, found := strings.CutPrefix(name+"/", home); found && homeFolder.MatchString(w.Root) {
			name = homeFolder.FindString(w.Root) + "/" + rest
		}
	}
	// macOS has two names for /tmp and /var.
	if name = Resolve(w.Root, name); strings.HasPrefix(name, "/private/") && systemFolder.MatchString(name[len("/private"):]) {
		return name[len("/private"):]
	}
	return name
}

// Local returns the path as seen from the root, if it is known to be in there.
func (w Write) Local() (string, bool) {
	if w.Root == "" {
		return "", false
	}
	name, root := w.full(w.Path)+"/", w.full(".")+"/"
	if len(name) < len(root) || name[:len(root)] != root && (!w.AnyCase || !strings.EqualFold(name[:len(root)], root)) {
		return "", false
	}
	return path.Clean(name[len(root):]), true
}

// Reaches is Whole if the write changes target, something in it, or (by deleting) a folder that holds it.
// It is Perhaps if it does so where the project begins elsewhere than at the root.
func (w Write) Reaches(target string) Match {
	if w.Observed {
		return matchIf(w.reallyTouches(target), Whole)
	}
	if w.name != "" && !w.mayName(target) {
		return Unlike
	}
	if w.Unseen && w.Path == "." {
		return Whole
	}
	if w.AnyCase || hasDrive(target) {
		w.Path, w.Root, target = strings.ToLower(w.Path), strings.ToLower(w.Root), strings.ToLower(slashed(target))
	}
	if w.Root == "" || !path.IsAbs(w.full(w.Path)) || !path.IsAbs(w.full(target)) {
		return matchIf(w.endsAlike(target), Whole)
	}
	if w.overlaps(components(w.full(w.Path)), components(w.full(target))) {
		return Whole
	}
	local, inside := w.Local()
	if !inside || strings.Contains(local, "worktrees/") {
		if w.Path = w.full(w.Path); inside {
			w.Path = "/" + local
		}
		return matchIf(w.MayBeInCopy() && w.endsAlike(target), Perhaps)
	}
	// A rule may write /dist for the project's dist, and src/gen for an agent that was started in src.
	wanted, root := components(target), w.full(".")
	for i := range wanted {
		above := "/" + path.Join(wanted[:i]...)
		if (i == 0 && path.IsAbs(target) && !systemFolder.MatchString(target) || i > 0 && !path.IsAbs(target) && strings.HasSuffix(root, above)) &&
			w.overlaps(components(local), wanted[i:]) {
			return Perhaps
		}
	}
	return Unlike
}

// MayBeInCopy reports whether a write outside the root may yet be in the project, or in another checkout of it.
func (w Write) MayBeInCopy() bool {
	system := systemFolder.FindStringSubmatch(w.full(w.Path))
	return system == nil || strings.HasPrefix(w.full("."), "/"+system[1]+"/")
}

func matchIf(holds bool, match Match) Match {
	if holds {
		return match
	}
	return Unlike
}
