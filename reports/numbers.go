package reports

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ruleprobe/ruleprobe/scoring"
)

// undefined stands where a figure has no value. It is never shown as zero.
const undefined = "-"

// A style spells a number.
type style func(float64) string

func (s style) of(value *float64) string {
	if value == nil {
		return undefined
	}
	return s(*value)
}

func (s style) interval(limits *scoring.Interval) string {
	if limits == nil {
		return undefined
	}
	return "[" + strings.TrimSuffix(s(limits[0]), "%") + ", " + strings.TrimSuffix(s(limits[1]), "%") + "]"
}

var (
	// percent never rounds a share to none or all, since those say more than "nearly".
	percent style = func(share float64) string {
		switch {
		case share > 0 && share < 0.0005:
			return "<0.1%"
		case share < 1 && share >= 0.9995:
			return ">99.9%"
		}
		return fmt.Sprintf("%.1f%%", 100*share)
	}
	points style = func(difference float64) string { return signed(fmt.Sprintf("%.1f", 100*difference)) }
	// amount has three significant digits at least, and no exponent.
	amount style = func(value float64) string {
		if math.Abs(value) < 1e-12 {
			return "0"
		}
		return strconv.FormatFloat(value, 'f', max(0, 2-int(math.Floor(math.Log10(math.Abs(value))))), 64)
	}
	change style = func(value float64) string { return signed(amount(value)) }
	slope  style = func(value float64) string { return change(100 * value) }
	fixed  style = func(value float64) string { return fmt.Sprintf("%.3f", value) }
	pValue style = func(p float64) string {
		if p < 0.001 {
			return "<0.001"
		}
		return fixed(p)
	}
)

func signed(number string) string {
	if strings.Trim(number, "-0.") == "" {
		return strings.TrimPrefix(number, "-")
	}
	if strings.HasPrefix(number, "-") {
		return number
	}
	return "+" + number
}

func count(n int) string { return strconv.Itoa(n) }

// tasks marks a count that is too small to trust.
func tasks(n int) string {
	if n > 0 && n < 5 {
		return count(n) + "!"
	}
	return count(n)
}
