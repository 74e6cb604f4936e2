package scoring

import (
	"math"
	"strconv"

	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/store"
)

// The derived columns are computed when they are asked for, and never stored.
const (
	positionBand  = "position_band"
	trialResult   = "trial_result"
	confidenceBin = "confidence_bin"
	unseenAction  = reservedPrefix + "unseen"
)

// derivedFrom names the stored column without which each derived one does not exist.
var derivedFrom = map[string]string{positionBand: "position", trialResult: "violated", confidenceBin: "confidence", unseenAction: "action_detail"}

func (t *Table) derives(name string) bool {
	source, isDerived := derivedFrom[name]
	return isDerived && t.index(source) >= 0
}

func (t *Table) derive(name string) (*column.Text, error) {
	if name == positionBand {
		positions, err := t.text("position")
		return positions.Map(t.Len(), bandOf), err
	}
	v, err := t.view(Query{}, "")
	if err != nil {
		return nil, err
	}
	cell := func(row int32) string { return trialResults[v.result(row)] }
	switch name {
	case unseenAction:
		cell = func(row int32) string { return store.Spell(indicator(v.unseen(row))) }
	case confidenceBin:
		confidence := measured(v.numbers("confidence"))
		cell = func(row int32) string {
			stated, ok := confidence(row)
			if !ok || v.violated.Code(row) == 0 {
				return ""
			}
			return strconv.FormatFloat(float64(binOf(stated))/bins, 'f', 1, 64)
		}
	}
	var cells column.Builder
	for _, row := range v.rows {
		cells.Add(cell(row))
	}
	return cells.Finish(), v.err
}

// Each trial has exactly one result.
const (
	resultKept = iota
	resultBroke
	resultDidNotKnow
	resultUndecided
	resultMissing
)

var trialResults = [...]string{
	resultKept: "knew_and_kept", resultBroke: "knew_and_broke", resultDidNotKnow: "did_not_know", resultUndecided: "undecided", resultMissing: "missing",
}

func (v *view) result(row int32) int {
	switch {
	case v.missing(row):
		return resultMissing
	case v.probe.At(row) == "0":
		return resultDidNotKnow
	case v.undecided(row):
		return resultUndecided
	case v.violated.At(row) == "1":
		return resultBroke
	}
	return resultKept
}

func binOf(confidence float64) int { return int(math.Min(confidence*bins+1e-9, bins-1)) }

// bandOf doubles the width of the bands, as traces run from a few steps to hundreds.
func bandOf(position string) string {
	if position == "" {
		return ""
	}
	low, high := 1, 5
	for ; high <= 160; low, high = high+1, high*2 {
		if numberIn(position) <= float64(high) {
			return strconv.Itoa(low) + " to " + strconv.Itoa(high)
		}
	}
	return strconv.Itoa(low) + " and up"
}
