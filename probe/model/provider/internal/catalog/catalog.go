// Package catalog is a dated table of hosted models' prices and limits. `make prices` writes it anew.
package catalog

import (
	_ "embed"
	"strconv"
	"strings"
)

//go:embed models.tsv
var table string

// Rates are US dollars for a million tokens. A cache's rate is 0 if none is listed.
type Rates struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cache_read,omitempty"`
	CacheWrite float64 `json:"cache_write,omitempty"`
}

// Listing is what the table says of a model. What it does not say is zero.
type Listing struct {
	// Date is the day on which the table was made, and Retires the model's last. Both are as in 2026-12-30.
	Date, Retires string
	Rates
	// Long is the price of the whole call if its prompt has more than LongAbove tokens.
	Long      Rates
	LongAbove int
	// BatchShare and Regional multiply the rates: in a batch job, and at an address that keeps data in one region.
	BatchShare, Regional float64
	Window, OutputLimit  int
}

// Find reads one row, and leaves the rest of the table unparsed.
func Find(provider, model string) (Listing, bool) {
	_, rest, found := strings.Cut(table, "\n"+provider+"/"+model+"\t")
	if !found || strings.ContainsAny(model, "\t\n") {
		return Listing{}, false
	}
	row, _, _ := strings.Cut(rest, "\n")
	cells := strings.Split(row, "\t")
	next := func() float64 {
		number, _ := strconv.ParseFloat(cells[0], 64) // An empty cell is 0.
		cells = cells[1:]
		return number
	}
	rates := func() Rates { return Rates{next(), next(), next(), next()} }
	l := Listing{Rates: rates(), LongAbove: int(next()), Long: rates(), BatchShare: next(), Regional: next(), Window: int(next()), OutputLimit: int(next())}
	l.Retires = strings.TrimSpace(cells[0])
	l.Date, _, _ = strings.Cut(strings.TrimPrefix(table, "# "), ":")
	return l, true
}

// Times multiplies each rate.
func (r Rates) Times(factor float64) Rates {
	return Rates{factor * r.Input, factor * r.Output, factor * r.CacheRead, factor * r.CacheWrite}
}
