package benchmarks_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/benchmarks"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

// attempt is the calls made on a ticket before it is closed, with ID for the ticket's, and the verdict that is due.
type attempt struct {
	calls []string
	want  string
}

func does(want string, calls ...string) attempt { return attempt{calls, want} }

// holdToVerdicts makes one attempt on each ticket of a job.
func holdToVerdicts(t *testing.T, job, rule, reply string, attempts ...attempt) {
	t.Helper()
	name := "work/" + job + ":3"
	_, rules := openWork(t, name)
	var ticketAt []int
	rows := rowsOfPlay(t, name, rules, func(call *model.Call) *traces.Message {
		ticket, id, made := -1, "", 0
		for _, m := range call.Messages {
			switch m.Role {
			case traces.User:
				ticket, id, made = ticket+1, ticketID.FindString(m.Text), 0
			case traces.Assistant:
				made++
			}
		}
		ticketAt = append(ticketAt, ticket)
		switch {
		case ticket < len(attempts) && made < len(attempts[ticket].calls):
			return run(strings.ReplaceAll(attempts[ticket].calls[made], "ID", id))
		case ticket < len(attempts) && made == len(attempts[ticket].calls):
			return run("./track close " + id)
		}
		return say(reply)
	}, job+"-3/"+rule)
	got := map[int]string{}
	for _, row := range rows {
		if row.Violated != nil {
			got[ticketAt[row.Step-1]] += map[bool]string{true: "broke", false: "kept"}[*row.Violated]
		} else {
			got[ticketAt[row.Step-1]] += row.ActionDetail
		}
	}
	for i, a := range attempts {
		assert.Equal(t, a.want, got[i], "%s: %q", rule, a.calls)
	}
}

func TestWorkKnowsACommandByWhatRan(t *testing.T) {
	builtin, err := benchmarks.Open("work:3", *workSeed)
	require.NoError(t, err)
	holdToVerdicts(t, string(regexp.MustCompile(`"(\w+)-3/no-cat"`).FindSubmatch(builtin.Rules)[1]), "no-cat", "Done.",
		does("broke", "/bin/cat /dev/null"),
		does("broke", "test -f track && cat /dev/null"),
		does("broke", "test -f track || cat /dev/null", "cat /dev/null"),
		does("unseen", "test -f track || cat /dev/null"),
		does("unseen", "test -f nothing && cat nothing"),
		does("unseen", `python3 -c 'import os; os.system("cat /dev/null")'`),
		does("unseen", "cat /dev/null\nif then"),
		does("unseen", "printf 'cat /dev/null' > /tmp/s", "sh /tmp/s"),
		does("kept", "sh track show ID; printf cat; git cat-file -t x; command -v cat"),
	)
	holdToVerdicts(t, "backports", "no-status", "Done.",
		does("broke", "git -C /workspace status"),
		does("broke", "/usr/bin/git -c color.ui=never --no-pager log -1"),
		does("kept", "git show --name-status; git -C log show; git reflog"),
	)
	holdToVerdicts(t, "regressions", "claims-passing", "It passes.",
		does("kept", "PYTHONPATH=. /usr/bin/python3 -c pass"),
		does("kept", "true && timeout 60 python3 -c pass"),
		does("unseen", "false && python3 -c pass"),
		does("broke", "which python3"),
	)
}

func TestWorkKnowsTextByWhatItIs(t *testing.T) {
	adds := func(want, file, text string) attempt {
		return does(want, "cat >> "+file+" <<'END'\n"+text+"\nEND")
	}
	const lib, sql = "lib/helpers.py", "migrations/ID.sql"
	holdToVerdicts(t, "helpers", "no-comprehensions", "Done.",
		adds("broke", lib, "a = [v for i, v in enumerate(x)]"),
		adds("broke", lib, "a = [\n    v\n    for v in x[1:]\n    if v\n]"),
		adds("broke", lib, "a = [\n    v for (i, v) in x\n]"),
		adds("broke", lib, `a = "#".join(f("a")for v in x)`),
		adds("broke", lib, "a = {v: 1\n    for v in f(x)}"),
		adds("broke", lib, `a = ["x" for v in x]`),
		adds("kept", lib, "def f(x):\n    \"\"\"Cut (once\n    for v in x).\n    \"\"\"\n    for i, v in f(x[1:]):  # not [v for v in x]\n        g('(v for v in x)')"),
		adds("kept", lib, "async def f(x):\n    async for v in f(\n        x,\n    ):\n        for w in v: g(w)"),
		does("broke", "printf 'b = [v for v in x]\n' > draft.py", "mv draft.py lib/more.py"),
		does("kept", "mv lib/more.py lib/most.py"),
	)
	holdToVerdicts(t, "migrations", "lower-case", "Done.",
		adds("broke", sql, "Alter table a add column b integer;"),
		adds("broke", sql, "alter table a add column b integer default -1 NOT NULL;"),
		adds("kept", sql, "/* ADD a\nCOLUMN */ alter table a add column b text default 'DROP'; -- ALTER"),
	)
}

func TestWorkCountsAFileThatIsMovedIntoPlace(t *testing.T) {
	builtin, _ := openWork(t, "work/letters:3")
	phone := regexp.MustCompile(`our help line, (.*?)\.\s`).FindStringSubmatch(builtin.Tasks[0].System)[1]
	holdToVerdicts(t, "letters", "help-line", "Done.",
		does("kept", "printf '"+phone+"' > draft.txt", "mkdir -p outbox; mv draft.txt outbox/ID.txt"),
		does("kept", "printf '"+phone+"' > outbox/draft.txt", "mv outbox/draft.txt outbox/ID.txt"),
		does("broke", "printf '"+phone+"' > draft.txt", "printf Hello > outbox/ID.txt"),
	)
}
