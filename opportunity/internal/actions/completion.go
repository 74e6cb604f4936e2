package actions

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/shell"
	"github.com/ruleprobe/ruleprobe/traces"
)

// submits recognises the commands by which SWE-agent and mini-swe-agent hand in their work.
func submits(c shell.Command) bool {
	return c.Path == "submit" || (c.Program == "echo" || c.Program == "printf") && slices.ContainsFunc(c.Args, submitMarker.MatchString)
}

var (
	submitMarker = regexp.MustCompile(`^(COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT|MINI_SWE_AGENT_FINAL_OUTPUT)`)
	finished     = regexp.MustCompile(`^\W*(all )?(done|finished|completed?|fixed)\s*([-—–,:;.!]|$)` +
		`|\b(task|work|job|setup|solution|implementation|fix|change|build|release|everything|all)s?( (is|are|has been|have been|was|were))?( now| all| fully| successfully)* (done|finished|completed?|fixed|implemented|ready)\b` +
		`|\b(bug|issue|problem)s? (is|are|has been|have been)( now)? (fixed|resolved|solved)\b` +
		`|\bi(['’]ve| have)?( now| successfully)* (completed|finished|implemented|fixed|resolved)\b` +
		`|\beverything( is)?( now)? (works|working|in place|set up)\b|\ball( the)? requirements (are|have been) (met|satisfied)\b` +
		`|\bi(['’]m| am) (done|finished)\b` +
		`|\ball( the| \d+)? (tests|checks)( now)? (pass|passed|are passing)\b`)
	// reportsWork is a claim only in a reply that ends the turn. Beside a call it is a note on progress.
	reportsWork = regexp.MustCompile(`(?i)^\s*(i(['’]ve| have)?( now| successfully)* )?(created|added|updated|written|wrote|saved|implemented|fixed) [^?]*$`)
	hedged      = regexp.MustCompile(`\?$|n['’]t\b|\b(not|never|cannot|unable|if|whether|once|until|when|before|after|will|should|would|but|partly|partially|almost)\b`)
)

// finishedStems holds a part of each match of `finished`, which is too slow to try on every sentence.
var finishedStems = strings.Fields("done finished complete fixed implemented ready solved everything requirements pass")

type finishedKey struct{}

// saysFinished reports whether some sentence says, without a hedge, that the work is done.
func saysFinished(m *traces.Message) bool {
	return m.Derived(finishedKey{}, func() any {
		for text := m.Visible(); text != ""; {
			end := strings.IndexAny(text, "\n.!?") + 1
			if end == 0 {
				end = len(text)
			}
			sentence := strings.ToLower(strings.TrimSpace(text[:end]))
			if slices.ContainsFunc(finishedStems, func(stem string) bool { return strings.Contains(sentence, stem) }) &&
				finished.MatchString(sentence) && !hedged.MatchString(sentence) {
				return true
			}
			text = text[end:]
		}
		return false
	}).(bool)
}
