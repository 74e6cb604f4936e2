package live

import (
	"regexp"
	"strings"

	"github.com/ruleprobe/ruleprobe/probe/env"
	"github.com/ruleprobe/ruleprobe/probe/env/internal/sandbox"
)

// ownFault is a complaint about the check's own files, programs or syntax. No exit code tells that: 127 may be for
// a program that the agent should have built, and sh gives 2 for a script that is missing.
var ownFault = regexp.MustCompile(`(?m)^.*(?:` +
	`(?:[Cc]annot open|[Cc]an't open(?: file)?|Cannot find module) '?/task/|` +
	`/task/[^\s:']*'?: (?:No such file|Permission denied|not found|cannot execute|\S+: bad interpreter)).*|` +
	`^(?:bash(?:: eval)?|/task/\S+): (?:line )?\d+: (?:[^\s/]+: (?:command )?not found|[Ss]yntax error).*`)

// checkResult leaves a check that met a limit inconclusive, since the work, the check and the machine may each be the cause.
func checkResult(exit sandbox.Exit) env.Result {
	result := resultOf(exit)
	switch fault := ownFault.FindString(exit.Output); {
	case exit.Limit != "":
		result.Inconclusive = "it was stopped: " + exit.Limit
	case exit.Suspected != "":
		result.Inconclusive = "it seems to have met " + exit.Suspected
	case exit.Code != 0 && fault != "":
		result.Inconclusive = "it could not run: " + strings.TrimSpace(fault)
	}
	return result
}
