package stats

import (
	"math"

	"github.com/ruleprobe/ruleprobe/internal/wilson"
)

// Checked is the rows that a judge gave one verdict, of which a random part was labelled. Each list has an entry for each task.
type Checked struct {
	Rows []float64
	// Labels counts the labelled rows, and the violations among them. It must not be empty in every task.
	Labels []Total
}

// Corrected estimates a rate by post-stratifying on a judge's verdict. known has each task's rows that need no correction.
// The interval is the envelope of two, as neither covers alone: one on pseudo-outcomes, which sees the errors cluster by task,
// and one that adds each stratum's Wilson limits, which allows for errors that the labels happened to miss.
func Corrected(known []Total, strata []Checked) (rate, low, high float64) {
	pseudo, filled := append([]Total{}, known...), append([]Total{}, known...)
	var below, above float64
	for _, s := range strata {
		labels, rows := Core(s.Labels), 0.0
		for _, n := range s.Rows {
			rows += n
		}
		for task, n := range s.Rows {
			surplus := s.Labels[task].Sum - labels.Ratio*s.Labels[task].Size
			pseudo[task] = Total{pseudo[task].Sum + n*labels.Ratio + surplus*rows/labels.Size, pseudo[task].Size + n}
			filled[task] = Total{filled[task].Sum + n*labels.Ratio + surplus, filled[task].Size + n}
		}
		l, u := wilson.Interval(labels.Ratio, labels.Size)
		weight := (1 - labels.Size/rows) * rows * rows
		below, above = below+weight*(labels.Ratio-l)*(labels.Ratio-l), above+weight*(u-labels.Ratio)*(u-labels.Ratio)
	}
	// Here a task's total need not be whole, and shows an event from half of one.
	const halfAnEvent = 0.5 - 1e-9
	_, pseudoLow, pseudoHigh := rateOver(pseudo, halfAnEvent)
	fit, filledLow, filledHigh := rateOver(filled, halfAnEvent)
	rate = fit.Ratio
	low = min(pseudoLow, rate-math.Hypot(rate-filledLow, math.Sqrt(below)/fit.Size))
	high = max(pseudoHigh, rate+math.Hypot(filledHigh-rate, math.Sqrt(above)/fit.Size))
	return rate, max(0, low), min(1, high)
}
