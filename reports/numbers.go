package reports

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

// A style spells a number.
type style func(float64) string

func (s style) of(value *float64) string { return page.Number(s, value) }

func (s style) interval(limits *estimate.Interval) string {
	return page.Interval(s, (*[2]float64)(limits))
}

const undefined = page.Undefined

var (
	percent style = page.Percent
	points  style = func(difference float64) string { return signed(fmt.Sprintf("%.1f", 100*difference)) }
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
