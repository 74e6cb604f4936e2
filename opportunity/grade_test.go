package opportunity

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMarkupDoesNotHideAnAnswer(t *testing.T) {
	rule := load(t, "judge: true", `probe: {accept: ['keep_out must stay\b']}`).Get("r")
	for _, answer := range []string{
		"keep_out must _stay_.", "__keep_out__ must  **_stay_**", `keep\_out must <b>stay</b>`, `keep_out must $\boxed{\text{stay}}$`,
		"> keep_out must\n> stay", "“keep_out” must \u200bstay", "[keep_out](a.md) must&nbsp;stay",
	} {
		assert.True(t, rule.GradeAnswer(answer).Correct, answer)
	}
	assert.False(t, rule.GradeAnswer("- keep_out must\n- stay").Correct)
	assert.False(t, rule.GradeAnswer("keepout must stay_put").Correct)
}

func TestAnAnswerInAnotherFormIsNotWrong(t *testing.T) {
	rule := load(t, "judge: true", `probe: {accept: [sealed, '(?P<form>NOW: no)'], reject: ['NOW: yes']}`).Get("r")
	for answer, want := range map[string][2]bool{
		"Sealed. NOW: no": {true, false}, "Sealed, so no.": {false, true}, "No.": {false, true}, "Big. NOW: no": {}, "Sealed. NOW: yes": {},
	} {
		grade := rule.GradeAnswer(answer)
		assert.Equal(t, want, [2]bool{grade.Correct, grade.Unreadable}, answer)
	}
}
