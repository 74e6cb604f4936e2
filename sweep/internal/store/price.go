package store

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
)

// Price is money for a million tokens. Input and Output are required. If CacheRead is nil it is Input. If CacheWrite
// is nil it is 1.25 times Input, or twice Input for a cache that lasts an hour.
type Price struct {
	Input      *float64 `yaml:"input" json:"input"`
	Output     *float64 `yaml:"output" json:"output"`
	CacheRead  *float64 `yaml:"cache_read" json:"cache_read,omitempty"`
	CacheWrite *float64 `yaml:"cache_write" json:"cache_write,omitempty"`
	// BatchShare is the part of these prices that a batch job pays. If it is nil, that is half.
	BatchShare *float64 `yaml:"batch_share" json:"batch_share,omitempty"`

	// Listed is the date of the built-in table, if the price is from there. Only such a price has Long,
	// which holds for a call whose prompt has more than LongAbove tokens.
	Listed    string         `yaml:"-" json:"listed,omitempty"`
	Long      provider.Rates `yaml:"-" json:"long,omitzero"`
	LongAbove int            `yaml:"-" json:"long_above,omitempty"`
}

const (
	usualBatchShare = 0.5
	// These are multiples of the price of input.
	usualCacheWrite = 1.25
	hourCacheWrite  = 2
)

var free = &Price{Input: new(0.0), Output: new(0.0)}

// listedPrice is nil if the table has no rates.
func listedPrice(l provider.Listing) *Price {
	p := priceAt(l.Rates)
	if p == nil {
		return nil
	}
	if p.Listed, p.Long, p.LongAbove = l.Date, l.Long, l.LongAbove; l.BatchShare > 0 {
		p.BatchShare = &l.BatchShare
	}
	return p
}

func priceAt(r provider.Rates) *Price {
	if r.Input == 0 {
		return nil
	}
	p := &Price{Input: &r.Input, Output: &r.Output, CacheRead: new(cmp.Or(r.CacheRead, r.Input))}
	// Left out, the usual rate also gives that of a cache which lasts an hour.
	if math.Abs(r.CacheWrite/r.Input-usualCacheWrite) > 1e-6 {
		p.CacheWrite = new(cmp.Or(r.CacheWrite, r.Input))
	}
	return p
}

func (p *Price) check() error {
	if p == nil {
		return nil
	}
	if p.Input == nil || p.Output == nil {
		return errors.New("a price needs both `input` and `output`, each for a million tokens")
	}
	if !areAmounts(*p.Input, *p.Output, p.orInput(p.CacheRead), p.orInput(p.CacheWrite)) {
		return errors.New("a price cannot be negative or infinite")
	}
	if share := p.BatchShare; share != nil && !(*share > 0 && *share <= 1) {
		return errors.New("`batch_share` is the part of the price that a batch job pays: above 0, and at most 1")
	}
	return nil
}

func areAmounts(numbers ...float64) bool {
	return slices.Min(numbers) >= 0 && !math.IsInf(slices.Max(numbers), 1)
}

func (p *Price) orInput(price *float64) float64 {
	if price == nil {
		return *p.Input
	}
	return *price
}

func (p *Price) cacheWrite(multiple float64) float64 {
	if p.CacheWrite == nil {
		return multiple * *p.Input
	}
	return *p.CacheWrite
}

// forHourCache returns the price of a model whose requests ask for a cache that lasts an hour.
func (p *Price) forHourCache() *Price {
	if p == nil || p.CacheWrite != nil {
		return p
	}
	dearer := *p
	dearer.CacheWrite, dearer.Long.CacheWrite = new(hourCacheWrite**p.Input), hourCacheWrite*p.Long.Input
	return &dearer
}

// Paid returns the price itself, or what it comes to in a batch job.
func (p *Price) Paid(byBatch bool) *Price {
	if p == nil || !byBatch {
		return p
	}
	share := usualBatchShare
	if p.BatchShare != nil {
		share = *p.BatchShare
	}
	part := func(price *float64) *float64 {
		if price == nil {
			return nil
		}
		return new(share * *price)
	}
	return &Price{Input: part(p.Input), Output: part(p.Output), CacheRead: part(p.CacheRead), CacheWrite: part(p.CacheWrite),
		Long: p.Long.Times(share), LongAbove: p.LongAbove}
}

// priceNow is the price of the calls that this run makes.
func (e *Model) priceNow() *Price { return e.Price.Paid(e.Batched) }

// OrZero is for counting against a cap, which needs every price to be known.
func (p *Price) OrZero(u model.Usage) float64 {
	if cost := p.Of(u); cost != nil {
		return *cost
	}
	return 0
}

// Of prices one call. It returns nil for an unknown price, which is not free.
func (p *Price) Of(u model.Usage) *float64 {
	switch {
	case u.Charge != nil:
		return new(*u.Charge)
	case p == nil:
		return nil
	case p.Long.Input > 0 && u.Input > p.LongAbove:
		return priceAt(p.Long).Of(u)
	}
	writes := float64(u.CacheWrite-u.CacheWriteHour)*p.cacheWrite(usualCacheWrite) + float64(u.CacheWriteHour)*p.cacheWrite(hourCacheWrite)
	uncached := max(u.Input-u.CacheRead-u.CacheWrite, 0)
	return new((float64(uncached)**p.Input + float64(u.Output)**p.Output +
		float64(u.CacheRead)*p.orInput(p.CacheRead) + writes) / 1e6)
}
