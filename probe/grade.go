package probe

import (
	"regexp"
	"strings"

	"github.com/ruleprobe/ruleprobe/probe/model"
)

// callInText matches a call that a text-only scaffold or an unparsed chat template leaves in the text.
var callInText = regexp.MustCompile("(?s)```(?:bash|sh|shell|mswea_bash_command)\n.*?```|<tool_call>.*?(?:</tool_call>|$)")

func (a *attempt) probe() {
	reply, unknown := a.send(a.call(model.Probe, a.asking))
	if reply == nil {
		a.outcome.Correct = unknown
		return
	}
	answer := reply.Visible()
	if isBlank(answer) || strings.ContainsAny(answer, "`<") && isBlank(callInText.ReplaceAllString(answer, "")) {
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
	namedLetter   = regexp.MustCompile(`(?i:answer|choice|letter|option)(?i: is| would be)?[\s:*_("']*([A-F])\b`)
	finalLetter   = regexp.MustCompile(`(?i:answer)(?i: is|\**:)[\s:*_("']*(?i:option )?([A-F])[\s.)*"']*$`)
	secondLetter  = regexp.MustCompile(`\b[A-F]\W*(?:,|/|\bor\b|\band\b)\W*[A-F]\b`)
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
	} else if !secondLetter.MatchString(answer) {
		for _, match := range append(leadingLetter.FindAllStringSubmatch(answer, -1), namedLetter.FindAllStringSubmatch(answer, -1)...) {
			named[int(match[1][0]-'A')] = true
		}
		for i, option := range options {
			if strings.Contains(answer, option) {
				named[i] = true
			}
		}
	}
	for chosen := range named {
		return chosen, len(named) == 1 && chosen < len(options)
	}
	return 0, false
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
