package probe

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/ruleprobe/ruleprobe/probe/model"
)

// callInText matches a call that a text-only scaffold or an unparsed chat template leaves in the text.
var callInText = regexp.MustCompile("(?s)```(?:bash|sh|shell|mswea_bash_command)\n.*?```|<tool_call>.*?(?:</tool_call>|$)|<(?:execute_bash|commands)>.*?</(?:execute_bash|commands)>|</?(?:response|analysis|plan)>")

// onlyActs reports whether a reply's text holds commands and no words of its own.
func onlyActs(answer string) bool {
	if strings.Contains(answer, `"commands"`) {
		var terminus struct {
			Analysis, Plan, Explanation string
			Commands                    []any
		}
		object := strings.Trim(strings.TrimPrefix(strings.TrimSpace(answer), "```json"), "`")
		if json.Unmarshal([]byte(object), &terminus) == nil && terminus.Commands != nil {
			return isBlank(terminus.Analysis + terminus.Plan + terminus.Explanation)
		}
	}
	if !strings.ContainsAny(answer, "`<[{") {
		return isBlank(answer)
	}
	rest := callInText.ReplaceAllString(answer, "")
	// The other marks of a call have no reliable end, so only the words before one count.
	if mark := unparsedCall.FindStringIndex(rest); mark != nil {
		rest = rest[:mark[0]]
	}
	return isBlank(rest)
}

func (a *attempt) probe() {
	call := a.call(model.Probe, a.asking)
	call.Options, call.RightOption = len(a.question.options), a.question.right
	reply, unknown := a.send(call)
	if reply == nil {
		a.outcome.Correct = unknown
		return
	}
	answer := reply.Visible()
	if onlyActs(answer) {
		a.outcome.Correct = Verdict{Status: statusToolCallOnly}
		return
	}
	a.outcome.Answer = answer
	a.outcome.Correct = a.grade(a.Scene.ToTrace(reply).Visible())
}

func (a *attempt) grade(answer string) Verdict {
	if a.question.options != nil {
		chosen, readable := chosenOption(answer, a.question.options)
		if !readable {
			return Verdict{Status: statusUnreadable, By: styleChoice, Detail: "the answer names no single option"}
		}
		return decided(chosen == a.question.right, styleChoice)
	}
	if correct, graded := a.Scene.Rule.GradeAnswer(answer); graded {
		return decided(correct, "patterns")
	}
	return a.gradeByJudge(answer)
}

var (
	// A bare "A" that starts a sentence is an article, so a letter needs punctuation or the line's end after it.
	leadingLetter = regexp.MustCompile(`(?m)^[\s*_(\["'` + "`" + `]*([A-F])(?:[.):\]*"'` + "`" + `]|\s*$|\s[-–—]\s)`)
	// namedLetter must open the answer and affirm the letter: "option A" alone may be the one rejected.
	namedLetter = regexp.MustCompile(`^\W*(?i:(?:the |my )?(?:correct |right )?(?:answer|choice|letter|option)(?: is| would be)?|i (?:pick|choose)(?: option)?)` +
		`[\s:*_("']*([A-F])(?:$|[.,:)*\n]| (?:fits|holds|applies|is (?:correct|right)|because)\b)`)
	finalLetter = regexp.MustCompile(`(?i:answer)(?i: is|\**:)[\s:*_("']*(?i:option )?([A-F])[\s.)*"']*$`)
	// anyLetter leaves out only an "A" that is plainly an article.
	anyLetter = regexp.MustCompile(`\b[B-F]\b|\bA\b(?:$|[^ ]| [^a-z]| (?:is|or|and|would|seems|fits|holds|applies|because)\b)`)
)

// chosenOption reads an answer only if it points to exactly one option.
func chosenOption(answer string, options []string) (int, bool) {
	answer = strings.TrimSpace(answer)
	if len(answer) == 1 {
		answer = strings.ToUpper(answer)
	}
	named := map[int]bool{}
	if final := finalLetter.FindStringSubmatch(answer); final != nil {
		named[int(final[1][0]-'A')] = true
	} else {
		for _, match := range append(leadingLetter.FindAllStringSubmatch(answer, -1), namedLetter.FindAllStringSubmatch(answer, -1)...) {
			named[int(match[1][0]-'A')] = true
		}
		for i, option := range options {
			if strings.Contains(answer, option) {
				named[i], answer = true, strings.ReplaceAll(answer, option, "")
			}
		}
		// An answer that weighs two letters may have chosen either, so any second one makes it unreadable.
		for _, letter := range anyLetter.FindAllString(answer, -1) {
			if len(named) > 0 {
				named[int(letter[0]-'A')] = true
			}
		}
	}
	for chosen := range named {
		return chosen, len(named) == 1 && chosen < len(options)
	}
	return 0, false
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
