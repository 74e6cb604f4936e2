package live

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/traces"
)

// ballast is a folder of so many files. Past a thousand, changes are found by watching and not by looking.
func ballast(files int) map[string]string {
	all := map[string]string{}
	for i := range files {
		all[fmt.Sprintf("files/ballast/%d/%d.txt", i/50, i)] = fmt.Sprintln("line", i)
	}
	return all
}

func inBrief(changes []traces.Change) string {
	var words []string
	for _, c := range changes {
		words = append(words, map[bool]string{true: "-"}[c.Deletes]+strings.TrimPrefix(c.MovedFrom+">", ">")+c.Path+strings.TrimSuffix("+"+strings.ReplaceAll(c.Added, "\n", ","), "+"))
	}
	return strings.Join(words, " ")
}

func TestChangesAreWhatReallyChanged(t *testing.T) {
	for _, files := range []int{0, 1100} {
		p := play(t, Sandbox{}, "setup: touch by-setup", ballast(files))
		for _, step := range [][2]string{
			{"cat a.txt; touch a.txt; cp a.txt t; mv t a.txt; false && rm a.txt", ""},
			{"echo two >> a.txt; sed -i s/one/1/ a.txt", "a.txt+1,two,"},
			{"cp -p a.txt /tmp/t; printf 2 | dd of=a.txt conv=notrunc; touch -r /tmp/t a.txt; rm /tmp/t", "a.txt+2,"},
			{"ln a.txt l; echo linked >> l; rm l", "a.txt+linked,"},
			{`python3 -c 'import mmap; f = open("a.txt", "r+b"); mmap.mmap(f.fileno(), 0)[0] = 51'`, "a.txt+3,"},
			{"mkdir -p d/e empty; echo x > d/e/f; printf '\\0' > /tmp/bin", "/tmp/bin d/e/f+x, empty"},
			{"mv d moved", "-d -d/e -d/e/f d/e/f>moved/e/f"},
			{"echo y >> moved/e/f; chmod 0 moved/e/f moved/e", "moved/e moved/e/f+y,"},
			{"chmod -R u+rwX moved; rm -r moved; touch moved", "-moved moved -moved/e -moved/e/f"},
			{"git init -q --template= r; cd r; git commit -q --allow-empty -m x", "r/.git/config+" + gitConfig},
			{"cd r; git status; git commit -q --allow-empty -m y; git tag v1", ""},
			{"rm -rf r/.git", "-r/.git -r/.git/config"},
		} {
			result := p.run(step[0])
			require.NotNil(t, result.Changes, step[0])
			assert.Regexp(t, "^"+strings.ReplaceAll(step[1], "+", `\+`)+"$", inBrief(result.Changes), "%d files: %s\n%s", files, step[0], result.Text)
		}
	}
}

const gitConfig = `\[core\].*`

func TestABranchStartsFromTheSameFiles(t *testing.T) {
	const describe = `chmod -R u+rX . /tmp; find . /tmp -mindepth 1 -name ballast -prune -o -type f -printf '%p %m %T@ ' -exec cat {} \; -printf '\n' -o -printf '%p %y %m %l\n' | sort`
	edits := []string{
		"echo $RANDOM >> %s", "rm -rf %s", "mkdir -p %s", "mv %s %s", "cp -r %s %s", "ln -s %s %s", "chmod 500 %s", "chmod 0 %s", "chmod 755 %s", "touch -d @$RANDOM %s", ": > %s",
	}
	names := []string{"a.txt", "b", "d", "d/a", "d/e", "d/e/f", "/tmp/x", `$'odd \n\xff*'`}
	for seed, files := range []int{0, 1100, 0} {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		p := play(t, Sandbox{}, "", ballast(files))
		for range 25 {
			script := ""
			for range 4 {
				script += edits[random.IntN(len(edits))] + "\n"
			}
			for strings.Contains(script, "%s") {
				script = strings.Replace(script, "%s", names[random.IntN(len(names))], 1)
			}
			p.run(script)
		}
		branch := p.branch()
		assert.Empty(t, branch.run("true").Changes, "what was restored is not the next command's doing")
		want, got := p.run(describe), branch.run(describe)
		assert.Equal(t, want.Text, got.Text)
		assert.Equal(t, want.Changes, got.Changes)
	}
}
