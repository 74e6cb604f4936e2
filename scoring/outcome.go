package scoring

// The statuses that scoring gives a meaning to. Any other is a reason why a verdict is missing.
const (
	// StatusOK goes with a verdict.
	StatusOK = "ok"
	// StatusUndecided is an action that was answered but was not seen to touch the rule. It is not missing.
	StatusUndecided = "undecided"
	// StatusNotAsked is a probe that was not bought, as its action could not count. It is not missing.
	StatusNotAsked = "not_asked"
	// StatusNotRun is a call that has not been made yet. It is missing.
	StatusNotRun = "not_run"
	// StatusOverflow is a context that was too long for the model. It is missing, and is counted by dose.
	StatusOverflow = "overflow"
)

// The ActionDetail of an undecided action is one of these, or empty if the step was beside the point.
const (
	// DetailUnseen may have touched the rule where the check cannot see.
	DetailUnseen = "unseen"
	// DetailStalled put off what the rule called for, or only spoke of it.
	DetailStalled = "stalled"
)

// Outcome is one row of the table: the result of one trial. A nil pointer is a null.
// docs/outcomes.md says what each column means. Task, Opportunity and Model must be set.
type Outcome struct {
	Task          string
	Trace         string
	TraceModel    string
	Opportunity   string
	Selection     string
	Rule          string
	RuleType      string
	OperativeRule string
	Step          int
	Position      int
	Condition     string
	Overlay       string
	Scaffold      string
	Protocol      string
	Model         string
	Sample        int
	ActionSource  string
	ProbeStyle    string
	Fidelity      string
	ProbeCorrect  *bool
	ProbeStatus   string
	Violated      *bool
	ActionStatus  string

	// ProbeGrader and ActionGrader say who decided: patterns, choice, check, label or judge.
	ProbeGrader  string
	ActionGrader string
	// ProbeDetail and ActionDetail give the error behind a missing verdict. ActionDetail also says how an action was undecided.
	ProbeDetail  string
	ActionDetail string
	// TaskSuccess is the recorded trace's own result.
	TaskSuccess *bool
	Simulated   bool

	// These say whether two rows measured the same thing.
	ServedModel string
	// Judge is the judge's provider, model and settings, if the rule uses one.
	Judge string
	// Settings is the model's sampling settings, as JSON.
	Settings string
	// TraceDigest covers the context before any interference.
	TraceDigest string
	// RuleDigest covers the operative rule's checks and graders.
	RuleDigest string
	// WordingDigest covers the probe's question and what the condition and overlay changed.
	WordingDigest string

	// Tags and Measures are further columns. A key that a row lacks is null.
	Tags     map[string]string
	Measures map[string]float64

	// Tokens and cost are those of the calls behind the row, which other rows may share.
	InputTokens  *int64
	OutputTokens *int64
	CachedTokens *int64
	Cost         *float64
	// Calls are the journal's ids of those calls.
	Calls []string
}
