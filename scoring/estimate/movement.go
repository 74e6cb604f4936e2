package estimate

// Movement is one rule, or many together, under one condition and overlay that got worse, in a stratum that did not pass a gate.
type Movement struct {
	// Group is the stratum's, with the rule, condition and overlay.
	Group Group `json:"group"`
	// Spread lists the rules that got worse, the largest first, where none stands out and Group has no rule.
	Spread []string `json:"spread_over,omitempty"`
	// Through is "violations", "forgetting", "stalling" or "hiding". The Difference is of the share that the gate tests for it.
	Through string `json:"through"`
	Difference
	// Contribution is its part of the stratum's change for the worse.
	Contribution float64 `json:"contribution"`
	// Clear means that it stands out from chance. Where none does, the largest are given.
	Clear bool `json:"clear"`
	// Where chooses the trials under test: those of B if there are two runs, and else those of both arms.
	Where    map[string][]string `json:"where"`
	Examples []Example           `json:"examples"`
}

// Example is a trial of A that went well, and a trial of B in the same pair that did not.
type Example struct {
	Task   string `json:"task"`
	Before Trial  `json:"before"`
	After  Trial  `json:"after"`
}

// Trial names one outcome row.
type Trial struct {
	Trace       string `json:"trace"`
	Opportunity string `json:"opportunity"`
	Model       string `json:"model"`
	Condition   string `json:"condition"`
	Overlay     string `json:"overlay"`
	Protocol    string `json:"protocol"`
	Sample      int    `json:"sample"`
	// Quote is from the probe's answer for forgetting, and else from the last step. It needs the run's transcripts.
	Quote string `json:"quote,omitempty"`
}
