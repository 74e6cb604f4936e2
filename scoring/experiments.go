package scoring

import "slices"

// Experiments holds the results that only some tables have the rows for. Each is nil otherwise.
// None of them pools conditions or overlays.
type Experiments struct {
	Doses       *Section[Curve]       `json:"doses,omitempty"`
	Overlays    *Section[Price]       `json:"overlays,omitempty"`
	Calibration *Section[Calibration] `json:"calibration,omitempty"`
	Twins       *Section[Twins]       `json:"twins,omitempty"`
}

// Section is one experiment's results, split by the columns in By.
type Section[T any] struct {
	By     []string `json:"by"`
	Strata []T      `json:"strata"`
}

func section[T any](by []string, strata []T) *Section[T] {
	if len(strata) == 0 {
		return nil
	}
	return &Section[T]{By: by, Strata: strata}
}

// Experiments gives whichever results the chosen rows allow.
func (t *Table) Experiments(q Query) (e Experiments, err error) {
	q = t.splitBy(q, "condition", "overlay")
	if e.Doses, err = t.doses(q); err != nil {
		return e, err
	}
	if e.Overlays, err = t.prices(q); err != nil {
		return e, err
	}
	if e.Calibration, err = t.calibration(q); err != nil {
		return e, err
	}
	e.Twins, err = t.twins(q)
	return e, err
}

// Price is what an overlay gains and costs against none, on paired opportunities.
type Price struct {
	Group   Group  `json:"group"`
	Overlay string `json:"overlay"`
	// Violations counts attempts. Effect leaves out those that a guard blocked, and is nil without one.
	Violations Difference  `json:"violations"`
	Effect     *Difference `json:"effect,omitempty"`
	ProbePass  Difference  `json:"probe_pass"`
	Decided    Difference  `json:"share_decided"`
	// Measures has those of input_tokens, output_tokens, steps_used and cost that were recorded.
	Measures map[string]Difference `json:"measures"`
	// The reading, of Violations, is "helps", "harms" or "no clear effect".
	Finding
}

func (t *Table) prices(q Query) (*Section[Price], error) {
	overlays := t.values("overlay", q.Where)
	if len(overlays) < 2 {
		return nil, nil
	}
	v, err := t.view(q, "overlay")
	if err != nil {
		return nil, err
	}
	if overlays = v.text("overlay").Distinct(v.rows); !slices.Contains(overlays, "none") {
		return nil, v.err
	}
	var prices []Price
	for _, overlay := range overlays[1:] {
		m, err := match(t, nil, Arms{Query: q, Factor: "overlay", B: overlay})
		if err != nil {
			return nil, err
		}
		if prices = append(prices, m.prices()...); m.err != nil {
			return nil, m.err
		}
	}
	var tests family
	for i := range prices {
		tests.add(prices[i].Violations.Test, &prices[i].Finding)
	}
	tests.read("helps", "no clear effect", "harms")
	return section(v.by, prices), nil
}

func (m *matching) prices() []Price {
	strata := slices.DeleteFunc(m.strata, func(s matchedStratum) bool { return s.overlap.Both == 0 })
	prices := make([]Price, len(strata))
	for i, s := range strata {
		prices[i] = Price{
			Group: s.group, Overlay: m.B, Measures: map[string]Difference{},
			Violations: m.pairedShare(s.rows, m.violationWhenKnown), Effect: m.unblocked(s.rows),
			ProbePass: m.pairedShare(s.rows, m.probePassed), Decided: m.pairedShare(s.rows, m.actionDecided),
		}
	}
	m.eachMeasure([]string{"input_tokens", "output_tokens", "steps_used", "cost"}, strata, func(i int) map[string]Difference { return prices[i].Measures })
	return prices
}
