package stats

func Ratio[T int | float64](part, whole T) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}

func Indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
