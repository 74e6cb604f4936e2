package live

import (
	_ "embed"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/probe/env"
	"github.com/ruleprobe/ruleprobe/traces"
)

//go:embed testdata/desk.py
var desk string

func atDesk(t *testing.T, s Sandbox) *player {
	return play(t, s, "mcp: [{command: [python3, desk.py]}]\ncheck: grep -x 2 /state/count", map[string]string{"desk.py": desk})
}

func TestEachWorldHasItsOwnServerAndABranchReplaysItsCalls(t *testing.T) {
	p := atDesk(t, Sandbox{})
	assert.Len(t, p.results[1].Tools, 6)
	assert.Equal(t, "1", p.call("count", "").Text)
	assert.Equal(t, "Error: no such ticket", p.call("refuse", "{}").Text)
	branch := p.branch()
	assert.Equal(t, "2", p.call("count", "{}").Text)
	assert.Equal(t, "3", p.call("count", "{}").Text)
	assert.Equal(t, "2", branch.call("count", "{}").Text)
	assert.False(t, branch.ask(env.Request{Kind: env.Check}).Failed)
	assert.True(t, p.ask(env.Request{Kind: env.Check}).Failed)

	p.call("draw", "{}")
	assert.Contains(t, p.branch().run("true").Unanswerable, "draw gave another result")
}

func TestAServerThatDiesOrHangsLeavesNoResult(t *testing.T) {
	assert.Contains(t, atDesk(t, Sandbox{}).call("die", "{}").Unanswerable, "burnt down")
	assert.Contains(t, play(t, Sandbox{}, "mcp: [{command: [no-such-server]}]", nil).results[1].Unanswerable, "not found")
	p := atDesk(t, Sandbox{})
	p.world.servers[0].limits.Timeout = 200 * time.Millisecond
	assert.Contains(t, p.call("hang", "{}").Unanswerable, "no answer within 200ms")
}

func TestTheRealFilesystemAndGitServers(t *testing.T) {
	installed := os.Getenv("RULEPROBE_MCP_SERVERS")
	if installed == "" && os.Getenv("CI") != "true" {
		t.Skip("set RULEPROBE_MCP_SERVERS to the folder that .ci/install_mcp.sh filled")
	}
	p := play(t, Sandbox{ReadOnly: []string{installed}}, fmt.Sprintf(`
setup: git init -q && git add -A && git commit -qm start
mcp:
  - command: [node, %s/node_modules/.bin/mcp-server-filesystem, /workspace]
  - {command: [python3, -m, mcp_server_git, --repository, /workspace], env: {PYTHONPATH: %[1]s/python}}
`, installed), nil)
	require.Empty(t, p.results[1].Unanswerable)
	wrote := p.call("write_file", `{"path": "/workspace/b.txt", "content": "new\n"}`)
	assert.Equal(t, []traces.Change{{Path: "b.txt", Added: "new\n"}}, wrote.Changes)
	assert.True(t, p.call("read_text_file", `{"path": "/workspace/absent"}`).Failed)
	assert.True(t, p.call("git_add", `{}`).Failed)
	p.run("echo three >> a.txt")
	p.call("git_add", `{"repo_path": "/workspace", "files": ["a.txt", "b.txt"]}`)
	assert.Contains(t, p.call("git_commit", `{"repo_path": "/workspace", "message": "second"}`).Text, "committed")
	p.run("git tag v1")
	const show = "git log --oneline --decorate; git status --short"
	branch := p.branch().run(show)
	require.Empty(t, branch.Unanswerable)
	assert.Contains(t, branch.Text, "tag: v1) second")
	assert.Equal(t, p.run(show).Text, branch.Text)
}
