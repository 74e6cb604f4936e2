package raterpage

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
)

// noting sends a turn from the card on show, with a note typed on it.
func (r *rater) noting(note string, t turn) *rater {
	t.Queue, t.Card, t.Note = cmp.Or(t.Queue, r.Queue), r.Card.ID, note
	r.send(t)
	return r
}

func (r *rater) goBackTo(phrase string) *rater {
	found := r.list(r.Queue, phrase).Decisions
	require.Len(r, found, 1)
	r.send(turn{Queue: r.Queue, GoTo: found[0].ID})
	return r
}

func TestANoteStaysWithItsCardUntilADecisionSavesIt(t *testing.T) {
	s := newSuite(t)
	r := sit(t, s, "ana", stepsQueue).noting("odd", turn{Choice: putOff})
	require.NoError(t, r.Close())
	r = sit(t, s, "ana", stepsQueue)
	assert.Equal(t, "odd", r.Card.Note)

	r.noting("odd", turn{Choice: noneOfRest})
	f, err := labelfile.Read(r.Path())
	require.NoError(t, err)
	assert.Equal(t, []string{"odd", ""}, []string{f.Rows[0].Note, f.Rows[1].Note})
	assert.Empty(t, r.Card.Note)

	assert.Equal(t, "odd", r.noting("later", turn{Undo: true}).Card.Note)
	assert.Equal(t, "later", r.press("x").Card.Note)
}

func TestAnAdjudicatorReadsOnlyWhatWasWrittenBlind(t *testing.T) {
	s := newSuite(t)
	ana := sit(t, s, "ana", stepsQueue).noting("a hunch", turn{Choice: "1"}).press("n Enter").noting("it said FIRST", turn{Choice: "1"})
	ben := sit(t, s, "ben", stepsQueue).noting("too early", turn{Choice: noneOfRest})
	ben.goBackTo("step 1, a").noting("FIRST changes nothing", turn{Choice: "0"})

	cy := sit(t, s, "cy", tiesQueue)
	assert.Equal(t, []vote{{"ana", "an opportunity", "a hunch", false}, {"ben", "not an opportunity", "too early", false}}, cy.Card.Votes)
	assert.NotContains(t, cy.received, "FIRST")
	ana.send(turn{Queue: tiesQueue})
	assert.Equal(t, []bool{true, false}, []bool{ana.Card.Votes[0].Own, ana.Card.Votes[1].Own})
}

func TestAnEarlierDecisionCanBeChangedAfterARestart(t *testing.T) {
	s := newSuite(t)
	require.NoError(t, sit(t, s, "ana", stepsQueue).press("y n Enter v x").Close())
	r := sit(t, s, "ana", stepsQueue).goBackTo("violated")
	assert.Equal(t, "violated", r.Card.Earlier)
	assert.Nil(t, r.press("Escape").Card)
	r.goBackTo("violated").press("k").goBackTo("step 1, b").press("y")
	assert.Equal(t, "FIRST", r.Card.Shown.Text, "the new opportunity is judged next")
	assert.Equal(t, []string{"1a=1/0 blind", "1b=1/", "2a=0/ blind", "2b=0/ blind"}, r.rows())
	assert.Equal(t, "not an opportunity", r.press("u").Card.Earlier)
}

func TestAnUnsureTieCanBeRuledOnLater(t *testing.T) {
	s := newSuite(t)
	sit(t, s, "ana", stepsQueue).press("y n Enter v x")
	sit(t, s, "ben", stepsQueue).press("y n Enter k x")
	require.NoError(t, sit(t, s, "cy", tiesQueue).press("s").Close())
	cy := sit(t, s, "cy", tiesQueue).goBackTo("unsure")
	assert.Len(t, cy.Card.Votes, 2)
	assert.Equal(t, "0 to settle", cy.press("v").Progress)
}
