package shell

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhetherACommandIsCertain(t *testing.T) {
	// Each is for `cat`: where the script was not run, where it succeeded, and where it failed.
	const always, onSuccess, unshown, never = "yyy", "yyn", "ynn", "nnn"
	for text, want := range map[string]string{
		"a; cat f; b": always, "a | cat": always, "x=$(cat f)": always, "cat f || b": always, "if cat f; then a; fi": always,
		"for f in a b; do cat $f; done": always, "sh -c 'cat f'": always, "cd /workspace && cat f; b": always, "a && b; cat f": always,
		"a && cat f": onSuccess, "a && cat f | head && b": onSuccess, "set -e; a; cat f; b": onSuccess, "a || exit 1; cat f": onSuccess,
		"a && cat f; b": unshown, "a && cat f || b": unshown, "(a && cat f) | b": unshown, "b $(a && cat f)": unshown, "a && cat f &": unshown,
		"a || cat f": never, "if a; then cat f; fi": never, "if a; then b; elif cat f; then b; fi": never, "case $x in a) cat f;; esac": never,
		"while a; do cat f; done": never, "f() { cat g; }": never, "a && exit; cat f": never, "a || { b; cat f; }": never,
		"for f in $(a); do cat $f; done": never, "for f in a; do b || continue; cat $f; done": never,
		"a && cat f && echo new > made; b": always, "a || cat > made <<E\nnew\nE": "nyy", "a || cat > made <<E\nother\nE": never,
	} {
		script, err := Parse(text, Place{})
		require.NoError(t, err)
		made, got := []Write{{Path: "made", Edit: Edit{Adds: "new\n"}}}, ""
		for _, commands := range [][]Command{script.Commands, script.Settled(true, made), script.Settled(false, made)} {
			got += map[bool]string{true: "y", false: "n"}[slices.ContainsFunc(commands, func(c Command) bool { return c.Program == "cat" && c.Certain() })]
		}
		assert.Equal(t, want, got, text)
	}
}
