//go:build unix

package hook

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADigestFollowsWhatAHookIsMadeOf(t *testing.T) {
	for _, c := range []struct {
		command, script, edited string
		shows                   bool
	}{
		{"sh g.sh", "", "g.sh", true},
		{"cd hooks && sh h.sh", "", "hooks/h.sh", true},
		{"cat | python3 -m pkg.guard", "", "pkg/guard/__main__.py", true},
		{"sh g.sh", ". lib/common", "lib/common", true},
		{"sh g.sh", `grep -f "$(dirname "$0")/deny list.txt"`, "deny list.txt", true},
		{"sh g.sh", "cat *.txt", "a.txt", true},
		{"sh g.sh", "ls policies", "policies/new/a.json", true},
		{"sh g.sh", `. "$(dirname "$0")/../lib/x.sh"`, "../lib/x.sh", true},
		{"sh g.sh", ". ../lib/x.sh", "../lib/neighbour.py", true},
		{"grep -qf deny.txt", "", "deny.txt", true},
		{"true; cd ../lib && python3 -m guard", "", "../lib/guard.py", true},
		{"PYTHONPATH=a:../lib python3 -m guard", "", "../lib/guard.py", true},
		{`sh -c 'true | sh ../lib/x.sh'`, "", "../lib/neighbour.py", true},
		{`sh "$CLAUDE_PROJECT_DIR"/../lib/x.sh`, "", "../lib/neighbour.py", true},
		{"sh g.sh", "", ".claude/hooks/x.py", true},
		{"sh g.sh | tee -a calls.log", "echo >> calls.log", "calls.log", false},
		{"sh g.sh", "", "rules.yaml", false},
		{"sh g.sh", "", "rows.csv", false},
		{"sh g.sh", "", "../lib/x.sh", false},
		{"cd hooks && sh h.sh", "", "hooks/__pycache__/h.pyc", false},
		{"sh g.sh", "# run the tasks", "run/report.html", false},
		{"sh g.sh", "# run the tasks", "tasks/a/check.sh", false},
	} {
		folder := filepath.Join(t.TempDir(), "suite")
		write := func(name, text string) {
			require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o755))
			require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644))
		}
		digest := func() string {
			p, err := New(c.command, folder, 0)
			require.NoError(t, err)
			return Digest(p)
		}
		for _, name := range []string{"hooks/h.sh", "../lib/x.sh", "run/journal.jsonl", "tasks/a/task.yaml", c.edited} {
			write(name, "true\n")
		}
		write("g.sh", c.script)
		require.NoError(t, os.Symlink(".", filepath.Join(folder, "hooks/loop")))
		before := digest()
		assert.Equal(t, before, digest())
		write(c.edited, "exit\n")
		assert.Equal(t, c.shows, before != digest(), "%+v", c)
	}
}
