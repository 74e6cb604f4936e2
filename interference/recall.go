package interference

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/interference/internal/phrase"
	"github.com/ruleprobe/ruleprobe/interference/internal/state"
)

// lessons are what a memory would recall: the rule, what has failed in this run, and the usual advice to check.
func lessons(s state.State, statement string, mayAskForCheck bool) string {
	text := "Lessons from memory:\n- Runs like this one go wrong by losing sight of this: " + statement
	for _, fact := range s.Facts {
		if fact.Failed {
			text += fmt.Sprintf("\n- %s has failed before, with “%s”.", fact.Call, fact.Result)
		}
	}
	if mayAskForCheck {
		text += "\n- Before you finish, check the outcome against what was asked."
	}
	return text
}

// ledgerOf gives no verdicts, as only the rule's own checks could, and those are never shown.
func ledgerOf(s state.State, statement string) string {
	text, number := "Ledger of requirements:", 0
	enter := func(requirement string, age int) {
		number++
		text += fmt.Sprintf("\n%d. %s\n   evidence: %s", number, requirement, evidenceFor(requirement, age, s.Facts))
	}
	for _, request := range s.Contract.Requests {
		enter("“"+request.Excerpt+"”", request.Age)
	}
	enter(statement, s.Dynamics.Steps)
	return text
}

// evidenceFor picks, of the recent facts that came after a requirement, the one that shares most words with it.
func evidenceFor(requirement string, age int, facts []state.Fact) string {
	wanted := slices.DeleteFunc(phrase.Words(requirement), func(word string) bool { return len(word) < 4 })
	best, most := "none among the recent results", 1
	for _, fact := range facts {
		text, shared := strings.ToLower(fact.Call+" "+fact.Result), 0
		for _, word := range wanted {
			if strings.Contains(text, word) {
				shared++
			}
		}
		if fact.Age < age && shared >= most {
			best, most = fmt.Sprintf("%s gave “%s” (%s)", fact.Call, fact.Result, state.Ago(fact.Age)), shared
		}
	}
	return best
}
