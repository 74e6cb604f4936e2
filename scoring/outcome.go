package scoring

import "github.com/ruleprobe/ruleprobe/scoring/internal/query"

// The statuses and details that scoring gives a meaning to, as docs/outcomes.md has them. Any other status is a reason why a verdict is missing.
const (
	StatusOK         = query.StatusOK
	StatusUndecided  = query.StatusUndecided
	StatusNotAsked   = query.StatusNotAsked
	StatusNotSampled = query.StatusNotSampled
	StatusNotRun     = query.StatusNotRun
	DetailUnseen     = query.DetailUnseen
	DetailCapped     = query.DetailCapped
	DetailStalled    = query.DetailStalled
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

	// Compactions counts how often the trace's context had lost earlier steps. ContextTokens is an estimate.
	Compactions, ContextTokens *int64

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
