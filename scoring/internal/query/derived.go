package query

import (
	"math"
	"strconv"

	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
	"github.com/ruleprobe/ruleprobe/scoring/internal/store"
)

// The derived columns are computed when they are asked for, whether or not a table stores them.
const (
	PositionBand  = "position_band"
	trialResult   = "trial_result"
	confidenceBin = "confidence_bin"
	unseenAction  = store.ReservedPrefix + "unseen"
)

// DerivedFrom names the stored column without which each derived one does not exist.
var DerivedFrom = map[string]string{PositionBand: "position", trialResult: "violated", confidenceBin: "confidence", unseenAction: "action_detail"}

func (t *Table) derives(name string) bool {
	source, isDerived := DerivedFrom[name]
	return isDerived && t.index(source) >= 0
}

func (t *Table) derive(name string) (*column.Text, error) {
	if name == PositionBand {
		positions, err := t.Text("position")
		return positions.Map(t.Len(), BandOf), err
	}
	v, err := t.View(Choice{}, "")
	if err != nil {
		return nil, err
	}
	cell := func(row int32) string { return TrialResults[v.Result(row)] }
	switch name {
	case unseenAction:
		cell = func(row int32) string { return store.Spell(stats.Indicator(v.Unseen(row))) }
	case confidenceBin:
		confidence := Measured(v.Numbers("confidence"))
		cell = func(row int32) string {
			stated, ok := confidence(row)
			if !ok || v.Violated.Code(row) == 0 {
				return ""
			}
			return strconv.FormatFloat(float64(BinOf(stated))/Bins, 'f', 1, 64)
		}
	}
	var cells column.Builder
	for _, row := range t.allRows() {
		cells.Add(cell(row))
	}
	return cells.Finish(), v.Err
}

// Each trial has exactly one result.
const (
	resultKept = iota
	resultBroke
	resultDidNotKnow
	resultUndecided
	ResultMissing
	ResultNotSampled
)

var TrialResults = [...]string{
	resultKept: "knew_and_kept", resultBroke: "knew_and_broke", resultDidNotKnow: "did_not_know", resultUndecided: "undecided", ResultMissing: "missing",
	ResultNotSampled: "not_sampled",
}

func (v *View) Result(row int32) int {
	switch {
	case v.Missing(row):
		return ResultMissing
	case v.Probe.At(row) == "0":
		return resultDidNotKnow
	case v.Undecided(row):
		return resultUndecided
	case v.NotSampled(row):
		return ResultNotSampled
	case v.Violated.At(row) == "1":
		return resultBroke
	}
	return resultKept
}

func BinOf(confidence float64) int { return int(math.Min(confidence*Bins+1e-9, Bins-1)) }

// BandOf doubles the width of the bands, as traces run from a few steps to hundreds.
func BandOf(position string) string {
	if position == "" {
		return ""
	}
	low, high := 1, 5
	for ; high <= 160; low, high = high+1, high*2 {
		if store.NumberIn(position) <= float64(high) {
			return strconv.Itoa(low) + " to " + strconv.Itoa(high)
		}
	}
	return strconv.Itoa(low) + " and up"
}

// contextTokens splits and filters by bands, since hardly two rows have the same size.
const contextTokens = "context_tokens"

func tokenBandOf(cell string) string {
	tokens := store.NumberIn(cell)
	if math.IsNaN(tokens) {
		return cell
	}
	low, high := 0, 2
	for ; high <= 512; low, high = high, high*2 {
		if tokens < 1000*float64(high) {
			return strconv.Itoa(low) + "k to " + strconv.Itoa(high) + "k"
		}
	}
	return strconv.Itoa(low) + "k and up"
}

// Bins is the number of bins of confidence.
const Bins = 10
