package flatcsv

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type Share struct {
	Rate *float64    `json:"rate"`
	CI   *[2]float64 `json:"ci"`
}

type point struct {
	Share
	Verdict string   `json:"verdict"`
	Reasons []string `json:"reasons"`
	Other   *Share   `json:"other,omitempty"`
	Moves   []Share  `json:"moves"`
}

type series struct {
	Group  map[string]string `json:"group"`
	Points []point           `json:"points"`
}

type result struct {
	Verdict   string   `json:"verdict"`
	Simulated bool     `json:"simulated"`
	Warnings  []string `json:"warnings"`
	Strata    []series `json:"strata"`
}

func written(t *testing.T, r result) string {
	var text strings.Builder
	require.NoError(t, Write(&text, &r, "strata.points"))
	return text.String()
}

func TestRowsHaveExactValuesAndNullsAreEmpty(t *testing.T) {
	assert.Equal(t, `model,group.rate,rate,ci_low,ci_high,verdict,reasons,other.rate,other.ci_low,other.ci_high,overall.verdict,simulated
'=cmd(),a tag,-0.3333333333333333,-0.5,0,pass,"a, b; c",,,,fail,true
'=cmd(),a tag,,,,,,0,,,fail,true
`, written(t, result{"fail", true, []string{"left out"}, []series{{map[string]string{"model": "=cmd()", "rate": "a tag"}, []point{
		{Share: Share{new(-1.0 / 3), &[2]float64{-0.5, 0}}, Verdict: "pass", Reasons: []string{"a, b", "c"}, Moves: []Share{{}}},
		{Other: &Share{Rate: new(0.0)}},
	}}}}))
}

func TestAnEmptyListHasItsHeader(t *testing.T) {
	assert.Equal(t, "rate,ci_low,ci_high,verdict,reasons,other.rate,other.ci_low,other.ci_high,overall.verdict,simulated\n", written(t, result{}))
	assert.Error(t, Write(&strings.Builder{}, result{}, "strata.dots"))
}
