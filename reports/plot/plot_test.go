package plot

import (
	"encoding/xml"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring"
)

const hostile = `</text><script>"&` + "\x00"

// The rate is 0, a half and 1 at positions 1, 8 and 15.
func rising(t *testing.T) *scoring.Table {
	var rows []scoring.Outcome
	for i := range 120 {
		rows = append(rows, scoring.Outcome{
			Task: fmt.Sprint(i / 6), Opportunity: fmt.Sprint(i), Model: "sim/m", Position: 1 + 7*(i%3), RuleType: []string{hostile, "plain"}[i/3%2],
			ProbeCorrect: new(true), Violated: new(i%3 > i/6%2),
		})
	}
	table, err := scoring.NewTable(rows)
	require.NoError(t, err)
	return table
}

func drawn(t *testing.T, o Options) string {
	svg, _, err := Rates(rising(t), o)
	require.NoError(t, err)
	require.NoError(t, xml.Unmarshal([]byte(svg), new(struct{})))
	assert.NotRegexp(t, `<script|var\(|light-dark|NaN|undefined|href|: ;`, svg)
	assert.Contains(t, svg, "SIMULATED")
	return svg
}

func TestBandsAreCurvesInOrder(t *testing.T) {
	svg := drawn(t, Options{X: "position_band", Facets: []string{"rule_type"}})
	var xs, ys []float64
	for _, point := range regexp.MustCompile(`d="M([\d.]+) ([\d.]+)m[^"]*" class="point`).FindAllStringSubmatch(svg, -1) {
		x, _ := strconv.ParseFloat(point[1], 64)
		y, _ := strconv.ParseFloat(point[2], 64)
		xs, ys = append(xs, x), append(ys, y)
	}
	require.Len(t, xs, 6)
	assert.IsIncreasing(t, xs)
	assert.IsDecreasing(t, ys[:3])
	assert.InDelta(t, ys[0]-ys[1], ys[1]-ys[2], 1e-9)
	assert.Equal(t, []int{6, 4}, []int{strings.Count(svg, `class="whisker"`), strings.Count(svg, `class="curve"`)})
}

func TestCategoriesAreNotJoined(t *testing.T) {
	svg := drawn(t, Options{X: "Rule Type", Where: map[string][]string{"position": {"8"}}})
	assert.Equal(t, []int{2, 0}, []int{strings.Count(svg, `class="whisker"`), strings.Count(svg, `class="curve"`)})
	assert.Contains(t, svg, "position=8")
}

func TestTooManyValuesAreRefused(t *testing.T) {
	_, _, err := Rates(rising(t), Options{X: "opportunity"})
	assert.ErrorContains(t, err, "120 values")
}
