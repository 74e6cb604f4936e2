package raterpage

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ruleprobe/ruleprobe/internal/jsontest"
)

// The other tests post their turns to /turn, and so hold the route to its path.
func TestATurnKeepsItsFieldsAndWords(t *testing.T) {
	assert.Subset(t, jsontest.Fields[turn](), strings.Fields("queue card choice note undo go_to"))
	assert.Subset(t, jsontest.Fields[view](), strings.Fields(`rater queue progress can_undo notice
		card.id card.title card.prompt card.note card.earlier card.votes.own card.blind card.tools card.missing card.context.role card.shown.role
		card.rules.id card.rules.statement card.rules.implication card.rules.answered card.rules.current
		card.votes.rater card.votes.answer card.votes.note card.choices.key card.choices.value card.choices.label`))
	assert.Subset(t, jsontest.Fields[listing](), strings.Fields("traces.id traces.title traces.state traces.note decisions.id more"))
	assert.Equal(t, "steps answers ties reveal none put-off", strings.Join([]string{stepsQueue, answersQueue, tiesQueue, reveal, noneOfRest, putOff}, " "))
}
