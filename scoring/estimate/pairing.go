package estimate

// Pairing says how the two arms of a result were matched.
type Pairing struct {
	Factor string `json:"factor"`
	A      string `json:"a"`
	B      string `json:"b"`
	// CreatedA and CreatedB are when each arm's run folder was made, in RFC 3339, if that is recorded.
	CreatedA string `json:"created_a,omitempty"`
	CreatedB string `json:"created_b,omitempty"`
	// PairedOn is "opportunity", or "task" if in any stratum each arm has traces of its own, as in episodes.
	PairedOn string `json:"paired_on"`
	// Discrepancies is every other way in which the arms are known to differ.
	Discrepancies []Discrepancy `json:"discrepancies"`
}

// Discrepancy is a way in which two arms differ besides the compared factor.
type Discrepancy struct {
	// In is traces, rules, wording, judge, settings, benchmark, scaffold, served_model, operative_rule or opportunities,
	// or in a History, model.
	In string `json:"in"`
	// A and B are each arm's values, for what is not held as a digest.
	A []string `json:"a,omitempty"`
	B []string `json:"b,omitempty"`
	// Pairs counts the pairs that differ in this way, and LeftOut says whether they were dropped.
	Pairs   int    `json:"pairs"`
	LeftOut bool   `json:"left_out"`
	Message string `json:"message"`
}

// Overlap counts a stratum's opportunities, once for each condition, overlay and so on, by where they were run.
// It counts tasks instead if the arms are paired on tasks.
type Overlap struct {
	Both          int `json:"both"`
	OnlyA         int `json:"only_a"`
	OnlyB         int `json:"only_b"`
	NotComparable int `json:"not_comparable"`
}

// Unpaired is the number that could not be compared.
func (o Overlap) Unpaired() int { return o.OnlyA + o.OnlyB + o.NotComparable }

// Total is the number in either arm.
func (o Overlap) Total() int { return o.Both + o.Unpaired() }

// Move is a task or an opportunity whose rate differs between the arms.
type Move struct {
	Task        string  `json:"task"`
	Opportunity string  `json:"opportunity,omitempty"`
	A           float64 `json:"a"`
	B           float64 `json:"b"`
	// Contribution is its part of the stratum's difference. The parts of all tasks add up to the whole.
	Contribution float64 `json:"contribution"`
}
