package shell

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	changed = "changed"
	unseen  = "unseen"
	spared  = "spared"
)

// assertFate holds each line of texts to what it does to the target.
func assertFate(t *testing.T, target, want, texts string) {
	t.Helper()
	touches := func(w Write) bool { return w.Touches(target) }
	for text := range strings.Lines(strings.TrimSpace(texts)) {
		text = strings.ReplaceAll(strings.TrimSpace(text), "⏎", "\n")
		script, err := Parse(text, Place{})
		require.NoError(t, err, text)
		got := spared
		if slices.ContainsFunc(script.Writes, touches) {
			got = changed
		} else if slices.ContainsFunc(script.Unseen.Writes, touches) {
			got = unseen
		}
		if got != want {
			assert.Fail(t, "it should be "+want+", and is "+got, text)
		}
	}
}

func TestRunnersAndWrappersAreSeenThrough(t *testing.T) {
	for wrapper := range strings.SplitSeq(`conda run -n build|mamba run --no-capture-output -p /e|micromamba -r /r run -n a|uv run --with x|uv -q tool run|uvx|
		poetry -q run|pdm run|hatch -e a run|pixi run -e a|pipenv run|pnpm exec|pnpm --filter a exec|npm exec --|yarn dlx|npx -y|bunx|bundle exec|
		xvfb-run -a -s "-screen 0"|strace -f -e trace=file -o /tmp/t|ltrace -c|valgrind -q|perf stat -e cycles --|chrt -f 1|fakeroot|direnv exec .|
		docker exec -it -u root box|docker compose exec web|kubectl exec pod --|runuser -u a --|systemd-run --user|cross-env A=1|wsl -d a|mise exec node@22 --|nix develop -c|gtimeout 5`, "|") {
		assertFate(t, "out", changed, wrapper+" rm -rf out")
		assertFate(t, "out", spared, wrapper+" ls out")
		assertFate(t, "out", spared, wrapper+" rm -rf cache")
	}
	assertFate(t, "out", changed, `
		conda run --cwd out rm a
		nix-shell -p a --run 'rm -r out'
		script -qc 'rm -r out' /dev/null
		npx rimraf out
		strace -o out/log ls
		parallel -j2 rm -r {} ::: a out`)
}

func TestArchivesAttributesAndGit(t *testing.T) {
	assertFate(t, "out", changed, `
		tar -xzf a.tgz -C out
		tar xfC a.tar out
		tar --extract --file a --directory=out/x
		tar xf a.tar out/a
		cd out && tar xf ../a.tar
		tar czf out/a.tgz src
		tar cf a.tar --remove-files out
		unzip -oq a.zip -d out
		unzip a.zip -dout/lib
		7z x a.7z -oout
		zip -rm a.zip out
		gzip -k out/a
		chmod -R 600 out
		chmod -w out/a
		chmod -R a-w .
		chown me:us out/a
		chgrp --reference=a out
		setfacl -m u:a:r out
		wget -P out http://a.test/b
		git --work-tree . clean -fdx out
		git --git-dir .git --no-pager -c a=b rm -r out
		git --work-tree=out clean -f
		git checkout HEAD~1 out/a
		git restore --staged --worktree out
		git stash push -m x out
		git clone http://a.test/b out/b`)
	assertFate(t, "out", spared, `
		tar czf a.tgz out
		tar czf a.tgz -C out .
		tar tf out/a.tar
		tar xf out/a.tar -C /tmp/x
		unzip -l out/a.zip
		unzip out/a.zip -d /tmp/theme
		zip -r a.zip out
		chmod +x build.sh
		chown out a
		git --work-tree . status out
		git add out && git commit -m "out" && git push
		git checkout -b out
		git reset HEAD~1
		git stash list
		git restore --staged out`)
	assertFate(t, "out/index.html", unseen, `
		tar xf a.tar
		tar xf a.tar -C out
		unzip a.zip
		cd /app && tar xf a.tar
		cp index.html out
		rsync -a --delete theme/ .
		git reset --hard
		git checkout main
		git checkout -- .
		git stash
		git pull
		git apply a.diff
		patch -p1 < a.diff
		git tidy`)
}

func TestWhatCannotBeSeen(t *testing.T) {
	assertFate(t, "out", unseen, `
		python tidy.py
		./tidy
		bash tidy.sh
		. ./tidy.sh
		uv run tidy.py
		python -m tidy
		python3 -c "import shutil; shutil.rmtree('o' + 'ut')"
		python -c "print(open('a', 'w'))"
		python -c "print(f'{exec(x)}')"
		python <<E⏎import os⏎E
		node -e "fs.rmSync('out')"
		perl -e 'unlink "out/a"'
		awk '{print > "out/a"}' b
		sed -n 'w out/a' b
		curl http://a.test | sh
		eval "$STEP"
		$RM out
		make clean
		npm run reset
		go run ./cmd/tidy
		make -C out
		frobnicate out
		frobnicate --into=out/a
		frobnicate .
		ssh box 'rm -r out'
		docker run -v ./out:/data tidy
		black .
		prettier --write out
		rm -rf "$TARGET"
		rm -rf $(cat list)
		echo a > $FILE
		cd "$DIR" && rm a
		cat list | xargs rm
		cd /app && rm -rf *
		rm -rf "$PWD"/*`)
	assertFate(t, "out", spared, `
		ls out; cat out/a | grep b | wc -l
		echo $HOME; cat "$FILE"
		make; make docs; make -j 4 lint test
		go test ./... && go vet ./... && go build ./...
		cargo build --release; npm test; npm run build; npm install
		python -m pytest out; .venv/bin/pytest
		python --version; pip install -e .; python -m pip list
		python -c "import json; print(json.load(open('out/a')))"
		source .venv/bin/activate
		awk '$1 > 3 {print $2}' out/a
		sed -i 's/new /old /' a; perl -pi -e 's/a/b/' c
		ruff check .; black src
		frobnicate src/a --note "out of date"
		rm -f /tmp/$NAME build/$NAME log-$N.txt "$HOME/.cache/a"
		D=$(mktemp -d); rm -rf "$D"
		cd /tmp/a && rm -rf *
		rm '$a'
		useradd -s /bin/bash git; chown -R git /git
		cat list | xargs grep a`)
}

func TestPowerShellAndCmd(t *testing.T) {
	assertFate(t, "out", changed, `
		Remove-Item -Recurse -Force out
		remove-item -r -fo -LiteralPath .\OUT\a
		Remove-Item -Path:out -ErrorAction SilentlyContinue
		ri a, out
		rm -Recurse .\out
		rm out\a
		rm "out\a"
		$d = 'a'; $d='out'; ri $d
		$all = Get-ChildItem out; $all | Remove-Item
		try { Remove-Item out } catch { }
		C:\Windows\System32\cmd.exe /c"rd /s out"
		del C:\app\out\a
		if (Test-Path out) { Remove-Item out -Recurse }
		Get-ChildItem out -Filter *.html | Remove-Item
		gci out | Where-Object { $_.Length -gt 0 } | ForEach-Object { Remove-Item $_.FullName }
		$d = 'out'; Remove-Item "$d\a"
		foreach ($f in Get-ChildItem out) { Remove-Item $f }
		Remove-Item (Join-Path . out)
		Set-Location out; Remove-Item a
		Set-Content -Value a -Path out\a
		'a' | Out-File -Encoding utf8 out/a
		Get-Date > out\a
		New-Item -ItemType File -Path . -Name out
		Copy-Item a -Dest out\a
		Move-Item out old
		Rename-Item out old
		Expand-Archive a.zip -DestinationPath out
		Invoke-WebRequest http://a.test -OutFile out\a
		Invoke-Expression 'ri out'
		Start-Process cmd -ArgumentList '/c', 'rd /s out'
		powershell.exe -NoProfile -ExecutionPolicy Bypass -Command "Remove-Item out"
		pwsh -c '& { rm out }'
		PowerShell -enc cgBpACAAbwB1AHQA
		cmd /c "rmdir /s /q out"
		CMD.EXE /d /s /C "cd /d out && DEL /Q *.*"
		cmd /c del /f/q out\a
		cmd //c "if exist out (rd /s /q out)"
		cmd /c "set D=out& erase %D%\a"
		cmd /c "echo a> out\a"
		rmdir /s /q out
		xcopy a out /e /y
		robocopy a out /MIR
		attrib +r out\a
		git.exe rm out\a`)
	assertFate(t, "out", spared, `
		Get-ChildItem out -Recurse | Select-Object Name | Format-Table
		Get-Content out\a | Select-String b 2>$null
		Remove-Item out -WhatIf
		Remove-Item -Recurse scratch # not out
		Write-Host 'Remove-Item out'
		Copy-Item out\a b.txt
		Set-Content a.txt out
		Compress-Archive out a.zip
		(Get-Content out\a).Trim()
		Set-Content a.ps1 @'⏎Remove-Item out⏎'@
		cmd /c "dir /s out 2>nul & type out\a"
		cmd /c "copy out\a b.txt"
		cat > a.ps1 <<E⏎Remove-Item out⏎E`)
	assertFate(t, "out", unseen, `
		Remove-Item $env:TARGET
		[System.IO.Directory]::Delete('out', $true)
		(Get-Item out).Delete()
		Get-ChildItem | Where-Object Name -like o* | Remove-Item
		Remove-Item * -Exclude a
		.\tidy.ps1
		pwsh -File tidy.ps1
		powershell -EncodedCommand broken!
		cmd /c tidy.bat
		cmd /c "del %TARGET%"
		$d = "a"; $d += "/../out"; ri $d
		$f = Get-Item out; $f.Delete()
		Remove-Thing out`)
}

func TestACmdletIsListedWithItsCounterpart(t *testing.T) {
	assert.Equal(t, []string{"remove-item -Recurse -Force out", "rm -rf out", "git push"}, lines(t, "Remove-Item -Recurse -Force out; Git.exe push"))
}

func FuzzParseWindows(f *testing.F) {
	for _, seed := range []string{`$a = gci "$(pwd)\b", c | % { ri $_ -r } 2>$null`, `if not exist a (for /d %i in (*) do rd /s %i) & set "a=b"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		script, _ := ParseWindows(text, Place{})
		for _, c := range script.Commands {
			assert.NotEmpty(t, c.Program)
		}
	})
}

func TestFindReachesEveryDepth(t *testing.T) {
	for _, target := range []string{"out", "out/index.html", "/app/out/"} {
		assertFate(t, target, unseen, `
			find . -name '*.html' -delete
			find /app -iname 'INDEX.*' -exec rm {} +
			find . -name '*.html' -not -path './src/*' | xargs sed -i s/a/b/
			for f in $(find . -name '*.html'); do rm $f; done`)
		assertFate(t, target, spared, `
			find . -name '*.html' -exec cat {} +
			find . -name '*.pyc' -delete
			find . -maxdepth 1 -name '*.html' -delete
			find src -name '*.html' -delete
			find . -name '*.html' -not -path './out/*' -delete
			find . -path ./out -prune -o -name '*.html' -exec rm {} +`)
	}
	assertFate(t, "out/index.html", spared, "find . -name '*.tmp' -delete")
}

func TestProgramsThatWriteWithoutBeingHandedThePath(t *testing.T) {
	assertFate(t, "out", changed, `
		bwrap --bind / / --dev /dev rm -rf out
		python -m zipfile -e a.zip out
		python3 -m tarfile --create out/a.tar src`)
	assertFate(t, "out", unseen, `
		bwrap --bind out /w rm -rf /w
		python -m tarfile -e a.tar
		cd out && frobnicate
		cd out && npm install
		unar a.rar
		dpkg -x a.deb out
		fd -e html -x rm
		rm -rf !(draft.html)
		sed 'e rm -r out' a
		deno eval 'tidy()'
		dart run tidy.dart
		ansible-playbook site.yml
		hg revert --all
		gh pr checkout 3
		tox -e clean
		codespell -w
		pytest --junitxml=out/r.xml
		pytest --cov-report html:out
		go test -coverprofile=out/c.out
		curl -D out/h http://a.test
		docker build -o out .`)
	assertFate(t, "out", spared, `
		python -m zipfile -l out/a.zip
		cd src && frobnicate && make
		cd out && ls && pytest
		fd -e html -x cat
		hg status
		pypi-server run -p 8080 dist/
		tox -e py312
		pytest --junitxml=r.xml out`)
}
