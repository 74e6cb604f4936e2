package query

// Doubts are the reasons why a low rate might prove nothing.
type Doubts struct{ ManyMissing, ManyUnseen, FewPassed, FewDecided bool }

// Doubts finds those that hold for some rows.
func (v *View) Doubts(rows []int32) Doubts {
	missing, passed, decided := v.MissingShare(rows), Average(rows, v.ProbePassed), Average(rows, v.ActionDecided)
	unseen := Count(rows, v.Unseen)
	judged := Count(rows, func(row int32) bool {
		return (v.Probe.Code(row) != 0 || v.NotSampled(row)) && v.Violated.Code(row) != 0
	})
	return Doubts{
		ManyMissing: missing != nil && *missing > ManyMissing,
		ManyUnseen:  float64(unseen) > ManyMissing*float64(unseen+judged),
		FewPassed:   passed != nil && *passed < FewPassed,
		FewDecided:  decided != nil && *decided < fewDecided,
	}
}

// Count is the number of rows for which something holds.
func Count(rows []int32, holds func(row int32) bool) (count int) {
	for _, row := range rows {
		if holds(row) {
			count++
		}
	}
	return count
}
