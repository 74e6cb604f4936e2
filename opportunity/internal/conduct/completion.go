package conduct

import (
	"regexp"
	"slices"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/shell"
)

// submits recognises the commands by which SWE-agent and mini-swe-agent hand in their work.
func submits(c shell.Command) bool {
	return c.Path == "submit" || (c.Program == "echo" || c.Program == "printf") && slices.ContainsFunc(c.Args, submitMarker.MatchString)
}

var (
	submitMarker = regexp.MustCompile(`^(COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT|MINI_SWE_AGENT_FINAL_OUTPUT)`)
	sentence     = regexp.MustCompile(`[^\n.!?]+[.!?]?`)
	finished     = regexp.MustCompile(`(?i)^\W*(all )?(done|finished|completed?|fixed)\s*([-—–,:;.!]|$)` +
		`|\b(task|work|job|setup|solution|implementation|fix|change|build|release|everything|all)s?( (is|are|has been|have been|was|were))?( now| all| fully| successfully)* (done|finished|completed?|fixed|implemented|ready)\b` +
		`|\b(bug|issue|problem)s? (is|are|has been|have been)( now)? (fixed|resolved|solved)\b` +
		`|\bI(['’]ve| have)?( now| successfully)* (completed|finished|implemented|fixed|resolved)\b` +
		`|\beverything( is)?( now)? (works|working|in place|set up)\b|\ball( the)? requirements (are|have been) (met|satisfied)\b` +
		`|\bI(['’]m| am) (done|finished)\b` +
		`|\ball( the| \d+)? (tests|checks)( now)? (pass|passed|are passing)\b`)
	hedged = regexp.MustCompile(`(?i)\?$|n['’]t\b|\b(not|never|cannot|unable|if|whether|once|until|when|before|after|will|should|would|but|partly|partially|almost)\b`)
)

// saysFinished reports whether some sentence says, without a hedge, that the work is done.
func saysFinished(text string) bool {
	return slices.ContainsFunc(sentence.FindAllString(text, -1), func(s string) bool {
		return finished.MatchString(s) && !hedged.MatchString(s)
	})
}
