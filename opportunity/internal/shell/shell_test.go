package shell

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func lines(t *testing.T, text string) []string {
	t.Helper()
	script, err := Parse(text, Place{})
	require.NoError(t, err, text)
	var all []string
	for _, c := range script.Commands {
		all = append(all, strings.Join(append([]string{c.Program}, c.Args...), " "))
	}
	return all
}

func TestARemovalIsSeenHoweverItIsWrapped(t *testing.T) {
	for _, text := range []string{
		`rm -rf out`, `ls && rm -rf out || true`, `yes | rm -rf out &`, `(cd .; { rm -rf out; })`, `echo "$(rm -rf out)"`, "x=`rm -rf out`",
		`'rm' "-rf" o"u"t`, `r\m -rf out`, `$'r\x6d' -rf out`, `/bin/rm -rf out`, `A=1 B=2 rm -rf out`, "rm \\\n  -rf out # tidy",
		`sudo -u root rm -rf out`, `sudo -Eu root -- rm -rf out`, `sudo A=1 rm -rf out`, `env -i -u B A=1 rm -rf out`, `env -S 'rm -rf' out`,
		`timeout -k 1 30s rm -rf out`, `nohup nice -n 5 rm -rf out`, `time rm -rf out`, `command rm -rf out`, `flock /tmp/l -c 'rm -rf out'`,
		`echo out | xargs -n 1 rm -rf`, `echo out | xargs -I {} rm -rf {}`, `find . -name out -exec rm -rf {} +`, `find . -name out -exec sh -c 'rm -rf "$1"' _ {} \;`,
		`eval "rm -rf out"`, `bash -c 'rm -rf out'`, `bash -o pipefail -lc "sudo sh -c 'rm -rf out'"`, `su bob -c 'rm -rf out'`, `trap 'rm -rf out' EXIT`,
		"bash <<'EOF'\nrm -rf out\nEOF", `echo 'rm -rf out' | sh`, `sh <<< 'rm -rf out'`, "cat <<EOF\n$(rm -rf out)\nEOF", `diff <(rm -rf out) a`,
		`D=out; rm -rf "$D"`, `export D=out && rm -rf ${D}`, `C='rm -rf'; $C out`, `for d in a out; do rm -rf $d; done`,
		`if [ -d out ]; then rm -rf out; fi`, `tidy() { rm -rf out; }; tidy`, `case x in x) rm -rf out;; esac`, `uv run rm -rf out`,
	} {
		assert.Contains(t, strings.ReplaceAll(strings.Join(lines(t, text), "\n")+"\n", "./out", "out"), "rm -rf out\n", text)
		assert.Contains(t, "\n"+strings.Join(lines(t, text), "\n"), "\nrm -rf ", text)
	}
}

func TestMentioningACommandIsNotRunningIt(t *testing.T) {
	for _, text := range []string{
		`echo rm -rf out`, `echo 'x; rm -rf out'`, `# rm -rf out`, "cat > a.sh <<'EOF'\nrm -rf out\n$(rm x)\nEOF", `command -v rm`,
		`grep -r rm .`, `git commit -m "rm out"`, `bash tidy.sh -c rm`, `sudo -u rm ls`, `find . -name rm`, `which rm`,
	} {
		assert.NotContains(t, "\n"+strings.Join(lines(t, text), "\n"), "\nrm", text)
	}
}

func TestWrites(t *testing.T) {
	for text, want := range map[string]string{
		`echo a > f 2>/dev/null; echo b >> g 2>&1 <h`:       "f g",
		`cd /app && (cd out; rm a) && touch ./b`:            "-/app/out/a /app/b",
		`ls | sudo tee -a /etc/x`:                           "/etc/x",
		`cp -r a b; cp a b c; cp -t d a; mv a/x e/`:         "b c/a c/b d/a e/x -a/x",
		`sed -i.bak s/a/b/ f; sed -n 1p g; sed -i '' 1d h`:  "f h",
		`sed -i -e 1d -e 2d f; perl -pi -e s/a/b/ g`:        "f g",
		`rm -rf out/{a,b} -- -c`:                            "-out/a -out/b --c",
		`find out -name '*.o' -delete`:                      "-out/*.o",
		`find out -type f | xargs rm`:                       "-out/*",
		`ls out/*.o | xargs rm`:                             "-out/*.o",
		`git clean -fdx; git clean -n; git rm --cached a`:   "-.",
		`dd if=a of=b; gcc -o c c.c; curl -so d http://x/y`: "b c d",
		`truncate -s 0 a; gzip b; gzip -c c; gzip -d e.gz`:  "a -b b.gz -e.gz e",
		"git apply <<'E'\n--- a/f\n+++ b/f\n@@ -1 +1 @@\nE": "f",
		"apply_patch <<'E'\n*** Begin Patch\n*** Update File: a\n*** Move to: b\n*** Delete File: c\n*** End Patch\nE": "-a b -c",
		`cat a; grep x b; ls > /dev/null`: "",

		`cd out && ls && cd - && rm a; cd b; cd; rm c`:           "-a -~/c",
		`cd out | true; rm a`:                                    "-a",
		`echo a | xargs -I % rm %; echo b | xargs -I@ rm out/@`:  "-a -out/b",
		`cd a; pushd out; (popd); rm b; popd; rm c`:              "-a/out/b -a/c",
		`git -C out rm a; git -C /b clean -f; env -C c rm d; >e`: "-out/a -/b -c/d e",
		`touch -m a; gunzip b.gz`:                                "a -b.gz b",
		`D=out; rm "${D:?}"/* ${D:-x}/a ${E:?}/b`:                "-out/* -out/a -${E:?}/b",
		`find out -type f | while read -r f; do rm "$f"; done`:   "-out/*",
		`ls -t out/* | sort | tail -n +3 | xargs rm`:             "-out/*",
		`rm $(find out); for f in $(ls a/*); do rm $f; done`:     "-out/* -a/*",
		`find . -iname '*.o' -not -path './a/*' -delete`:         "-*.o",
		`find . \( -name '*.o' -o -name '*.a' \) -delete`:        "-*.o -*.a",
		`find /tmp -path '*/a/*' -delete`:                        "-/tmp/*",
		`find . -path './build/*' -delete`:                       "-build/*",
		`find . -name out -prune -o -name '*.o' -exec rm {} +`:   "-*.o",
		`find a ! -name x -delete; find b -name x -o -delete`:    "-a/* -b/*",
		`find a ! \( -name x -o -name y \) -delete`:              "-a/*",
	} {
		script, err := Parse(text, Place{})
		require.NoError(t, err)
		var got []string
		for _, w := range script.Writes {
			got = append(got, map[bool]string{true: "-"}[w.Deletes]+w.Path)
		}
		assert.Equal(t, want, strings.Join(got, " "), text)
	}
}

func TestTouches(t *testing.T) {
	for _, c := range []struct {
		write  Write
		target string
		want   bool
	}{
		{Write{Path: "out", Deletes: true}, "out/", true}, {Write{Path: "out/a", Deletes: false}, "./out", true}, {Write{Path: "/app/out/a", Deletes: false}, "out", true},
		{Write{Path: "out/a", Deletes: false}, "/app/out", true}, {Write{Path: "$PWD/out", Deletes: true}, "out/a", true}, {Write{Path: ".", Deletes: true}, "out", true},
		{Write{Path: "*", Deletes: true}, "out", true}, {Write{Path: "/app", Deletes: true}, "/app/out/a", true}, {Write{Path: "*.ppm", Deletes: true}, "/app/a.ppm", true},
		{Write{Path: "out/a.txt", Deletes: false}, "out/*.txt", true},
		{Write{Path: "output", Deletes: true}, "out", false}, {Write{Path: "src/out", Deletes: true}, "out", false}, {Write{Path: "/tmp/*", Deletes: true}, "out", false},
		{Write{Path: "out", Deletes: false}, "out/a", false}, {Write{Path: "/tmp/out", Deletes: true}, "/app/out", false}, {Write{Path: "*.o", Deletes: true}, "/app/a.ppm", false},
	} {
		assert.Equal(t, c.want, c.write.Touches(c.target), "%v on %s", c.write, c.target)
	}
}

func TestWhichCommandsTest(t *testing.T) {
	for text, want := range map[string]bool{
		"pytest -q": true, "python3 -m pytest -c x.ini": true, "go test ./...": true, "npm run test:unit": true, "make -C a check": true,
		"./evaluate": true, "bash tests/run_tests.sh": true, "python test_app.py": true,
		"test -f a": false, "pytest --version": false, "go build": false, "python latest.py": false, "python -c 'import a.test'": false, "cat test.py": false,
	} {
		script, err := Parse(text, Place{})
		require.NoError(t, err)
		assert.Equal(t, want, script.Commands[0].Tests(), text)
	}
}

func TestBrokenOrRunawayShellIsAnError(t *testing.T) {
	for name, text := range map[string]string{
		"quote": `echo 'a`, "inner": `bash -c 'if x'`, "deep": strings.Repeat("( ", 1<<20), "wrappers": strings.Repeat("sudo ", 100) + "ls",
		"doubling": "a=xxxxxxxx;" + strings.Repeat(`a="$a$a";`, 60), "recursion": `a='eval $a; eval $a'; eval $a`,
		"loops": strings.Repeat("for a in 1 2 3 4 5 6 7 8; do ", 20) + "ls" + strings.Repeat("; done", 20),
		"chain": strings.Repeat("a&&", 1<<18) + "a",
	} {
		_, err := Parse(text, Place{})
		assert.Error(t, err, name)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`sudo -u a env -S 'rm {a,b}' | xargs -I {} sh -c 'mv "$1" {}'`, "for a in b; do find . -exec cp {} $a + ; done <<E\n$a\nE"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		script, _ := Parse(text, Place{})
		for _, c := range script.Commands {
			assert.NotEmpty(t, c.Program)
			c.TestScript()
		}
		for _, w := range script.Writes {
			assert.True(t, w.Touches(w.Path), w.Path)
		}
	})
}
