package shell

import "strings"

// options is what is known of a command's words.
type options struct {
	// usual leads from each spelling to the usual one, which may be several words.
	usual  map[string][]string
	valued map[string]bool
}

const (
	dockerRun   = "-d,--detach -i,--interactive -t,--tty -v,--volume= -p,--publish= -e,--env= -u,--user= -w,--workdir= --net,--network="
	nodeInstall = "-g,--global -D,--dev,--save-dev -E,--exact,--save-exact -f,--force"
	aptOptions  = "-y,--assume-yes,--yes -q,--quiet -f,--fix-broken"
)

// knownOptions is by program, or by program and subcommand. Commas part the spellings of a word, of which the last is the usual one.
// A + joins the words that one stands for, and a = marks an option that takes a value.
var knownOptions = readOptions(map[string]string{
	"git": "-q,--quiet -v,--verbose",
	"git push": "-f,--force -d,--delete -u,--set-upstream -n,--dry-run -o,--push-option= --branches,--all --force-with-lease " +
		"--repo= --receive-pack= --exec=",
	"git commit": "-n,--no-verify -a,--all -s,--signoff -m,--message= -F,--file= -S,--gpg-sign -e,--edit -p,--patch -i,--include -o,--only " +
		"-C,--reuse-message= -c,--reedit-message= -t,--template= --allow-empty",
	"git add":        "-A,--no-ignore-removal,--all -f,--force -u,--update -p,--patch -i,--interactive -n,--dry-run -N,--intent-to-add",
	"git rebase":     "-i,--interactive -x,--exec= -X,--strategy-option= -s,--strategy= -f,--no-ff,--force-rebase -r,--rebase-merges",
	"git clean":      "-f,--force -n,--dry-run -i,--interactive -e,--exclude= -d -x -X",
	"git branch":     "-d,--delete -f,--force -D,--delete+--force -m,--move -M,--move+--force -c,--copy -C,--copy+--force -a,--all -r,--remotes -l,--list",
	"git checkout":   "-f,--force -b= -B= -p,--patch -t,--track -d,--detach -m,--merge",
	"git switch":     "-f,--discard-changes,--force -c,--create= -C,--force-create= -d,--detach",
	"git restore":    "-S,--staged -W,--worktree -s,--source= -p,--patch",
	"git reset":      "-p,--patch",
	"git rm":         "-f,--force -r -n,--dry-run",
	"git tag":        "-d,--delete -f,--force -a,--annotate -s,--sign -m,--message= -F,--file= -l,--list",
	"git stash":      "-u,--include-untracked -a,--all -k,--keep-index -p,--patch -m,--message=",
	"git merge":      "-m,--message= -F,--file= -X,--strategy-option= -s,--strategy= -n,--no-stat",
	"git pull":       "-r,--rebase -f,--force -p,--prune -X,--strategy-option=",
	"git fetch":      "-f,--force -p,--prune -t,--tags",
	"git worktree":   "-f,--force",
	"git remote":     "rm,remove",
	"gh":             "-R,--repo=",
	"gh pr":          "-s,--squash -d -t,--title= -b,--body= -B,--base= -F,--body-file= new,create",
	"rm":             "-r,-R,--recursive -f,--force -d,--dir -v,--verbose -i",
	"cp":             "-r,-R,--recursive -f,--force -a,--archive -v,--verbose",
	"mv":             "-f,--force -n,--no-clobber -v,--verbose",
	"chmod":          "-R,--recursive -v,--verbose 0777,a+rwx,ugo+rwx,a=rwx,ugo=rwx,777",
	"chown":          "-R,--recursive -v,--verbose",
	"sed":            "-i,--in-place -e,--expression= -E,-r,--regexp-extended -n,--silent,--quiet",
	"kill":           "-KILL,-SIGKILL,-9",
	"pkill":          "-KILL,-SIGKILL,-9 -f,--full",
	"killall":        "-KILL,-SIGKILL,-9",
	"curl":           "-k,--insecure -X,--request= -H,--header= -d,--data= -o,--output= -u,--user= -s,--silent -S,--show-error -L,--location -f,--fail",
	"npm":            nodeInstall + " -y,--yes",
	"pnpm":           nodeInstall + " -r,--recursive -w,--workspace-root -F,--filter=",
	"yarn":           nodeInstall,
	"bun":            nodeInstall,
	"pip":            "-U,--upgrade -e,--editable= -r,--requirement= -i,--index-url= -t,--target= -y,--yes -q,--quiet",
	"apt":            aptOptions,
	"apt-get":        aptOptions,
	"pytest":         "-x,--exitfirst -v,--verbose -q,--quiet -k= -m= -n,--numprocesses= --lf,--last-failed",
	"jest":           "-u,--update-snapshot,--updateSnapshot -i,--runInBand -t,--testNamePattern=",
	"vitest":         "-u,--update -w,--watch",
	"prettier":       "-w,--write -c,--check",
	"cargo":          "-r,--release -p,--package= -F,--features= -q,--quiet -v,--verbose",
	"docker compose": "-v,--volume,--volumes -d,--detach -f,--file -p,--project-name= -t,--timeout= --rmi= --remove-orphans",
	"docker run":     dockerRun,
	"docker exec":    dockerRun,
	"docker rm":      "-f,--force -v,--volumes",
	"docker rmi":     "-f,--force",
	"docker system":  "-a,--all -f,--force --volumes --filter=",
	"docker image":   "-a,--all -f,--force --filter=",
	"docker volume":  "-a,--all -f,--force remove,rm",
	"kubectl":        "-n,--namespace= -A,--all-namespaces --all -f,--filename= -l,--selector= -o,--output= ns,namespaces,namespace po,pods,pod deploy,deployments,deployment",
	"helm":           "-n,--namespace= -f,--values= -i,--install",
})

func readOptions(lists map[string]string) map[string]options {
	all := map[string]options{}
	for command, list := range lists {
		o := options{map[string][]string{}, map[string]bool{}}
		if program, _, found := strings.Cut(command, " "); found {
			list = lists[program] + " " + list
		}
		for entry := range strings.FieldsSeq(list) {
			entry, valued := strings.CutSuffix(entry, "=")
			spellings := strings.Split(entry, ",")
			for _, spelling := range spellings {
				o.usual[spelling], o.valued[spelling] = strings.Split(spellings[len(spellings)-1], "+"), valued
			}
		}
		all[command] = o
	}
	return all
}

func optionsOf(program, subcommand string) options {
	if program == "docker-compose" {
		program, subcommand = "docker", "compose"
	}
	if own, found := knownOptions[unversioned(program)+" "+subcommand]; found {
		return own
	}
	return knownOptions[unversioned(program)]
}

func (o options) knows(word string) bool { return o.usual[word] != nil }

func (o options) spell(word string) []string {
	if o.knows(word) {
		return o.usual[word]
	}
	return []string{word}
}
