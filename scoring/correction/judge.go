package correction

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/column"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
)

// Labels are a rater's verdicts on a draw.
type Labels struct {
	Draw
	// File says where they were read, for errors.
	File string
	// Violated has them by ID, and nil for a blank.
	Violated map[string]*bool
}

// ForJudge sets each stratum's JudgeCorrected. The scores must be those of the same table and query.
func ForJudge(s *scoring.Scores, table *scoring.Table, q scoring.Query, labels Labels) error {
	t := (*query.Table)(table)
	_, pools, err := labels.pools(t, nil)
	if err != nil {
		return err
	}
	c := &checking{poolOf: make([]int32, t.Len()), drawn: map[int32]*bool{}}
	strangers := maps.Clone(labels.Violated)
	for i, p := range pools {
		for _, row := range p.rows {
			c.poolOf[row] = int32(i + 1)
		}
		for _, one := range p.drawn {
			c.drawn[one.row] = labels.Violated[one.id]
			delete(strangers, one.id)
		}
	}
	if len(strangers) > 0 {
		return mistake.At(labels.File, 0, "%d of its %d trials, such as %s, are not in this run's draw; it is of another run, or verdicts have changed since, so draw again",
			len(strangers), len(labels.Violated), slices.Min(slices.Collect(maps.Keys(strangers))))
	}
	if c.View, err = t.View(query.Choice(q), ""); err != nil {
		return err
	}
	c.Sort(c.Task)
	i := 0
	for _, rows := range c.Strata() {
		s.Strata[i].JudgeCorrected = c.correct(column.Filter(rows, c.Usable))
		i++
	}
	return c.Err
}

type checking struct {
	*query.View
	// poolOf is 0 for a row that no judge decided.
	poolOf []int32
	drawn  map[int32]*bool
}

// correct needs the rows sorted by task.
func (c *checking) correct(rows []int32) *estimate.Corrected {
	result, blank := &estimate.Corrected{}, 0
	tasks := slices.Collect(column.Runs(rows, c.Task))
	known, byPool := make([]stats.Total, len(tasks)), map[int32]*stats.Checked{}
	for task, rows := range tasks {
		for _, row := range rows {
			judged, _ := c.Violation(row)
			if c.poolOf[row] == 0 {
				known[task].Add(judged, 1)
				continue
			}
			p := byPool[c.poolOf[row]]
			if p == nil {
				p = &stats.Checked{Rows: make([]float64, len(tasks)), Labels: make([]stats.Total, len(tasks))}
				byPool[c.poolOf[row]] = p
			}
			p.Rows[task]++
			result.Judged++
			if label, drawn := c.drawn[row]; label != nil {
				p.Labels[task].Add(stats.Indicator(*label), 1)
				result.Labelled, result.Overturned = result.Labelled+1, result.Overturned+int(stats.Indicator(*label != (judged == 1)))
			} else if drawn {
				blank++
			}
		}
	}
	var strata []stats.Checked
	for _, number := range slices.Sorted(maps.Keys(byPool)) {
		strata = append(strata, *byPool[number])
	}
	switch {
	case len(rows) == 0:
		result.Why = "it has no usable trials"
	case blank > 0:
		// Those that are skipped tend to be the hard ones, on which a judge errs.
		result.Why = fmt.Sprintf("%d of its %d drawn trials have no label", blank, blank+result.Labelled)
	case slices.ContainsFunc(strata, func(s stats.Checked) bool { return stats.Core(s.Labels).Size == 0 }):
		result.Why = "none was drawn of the actions with one of the judge's verdicts; draw more, or split less"
	default:
		rate, low, high := stats.Corrected(known, strata)
		result.Rate, result.CI = &rate, &estimate.Interval{low, high}
	}
	return result
}
