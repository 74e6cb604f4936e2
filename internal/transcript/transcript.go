// Package transcript is the format in which a run keeps the exchanges behind its outcomes, and pages show them.
//
// One trace's transcripts are JSON Lines. They open with a Trace line, after which messages, rules and
// settings are each numbered from 0 as they appear, and later lines refer to them by number.
package transcript

// Line has exactly one field set.
type Line struct {
	Trace   *string  `json:"trace,omitempty"`
	Message *Message `json:"message,omitempty"`
	Rule    *Rule    `json:"rule,omitempty"`
	Setting *Setting `json:"setting,omitempty"`
	Trial   *Trial   `json:"trial,omitempty"`
}

// Message is one turn of a conversation.
type Message struct {
	Role      string   `json:"role"`
	Text      string   `json:"text,omitempty"`
	Reasoning string   `json:"reasoning,omitempty"`
	Calls     []Call   `json:"calls,omitempty"`
	Images    []string `json:"images,omitempty"`
	Tool      string   `json:"tool,omitempty"`
	Failed    bool     `json:"failed,omitempty"`
	Origin    string   `json:"origin,omitempty"`
	Missing   string   `json:"missing,omitempty"`
}

// Call is a tool call, with its arguments as the model wrote them.
type Call struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
	// Changes says what the call changed, if it was run.
	Changes string `json:"changes,omitempty"`
}

// Rule is an operative rule, with the patterns and predicates that decide its verdicts.
type Rule struct {
	ID          string   `json:"id"`
	Statement   string   `json:"statement"`
	Implication string   `json:"implication,omitempty"`
	Accept      []string `json:"accept,omitempty"`
	Reject      []string `json:"reject,omitempty"`
	Violation   string   `json:"violation,omitempty"`
	Compliance  string   `json:"compliance,omitempty"`
}

// Setting is what the trials of one opportunity, condition and overlay share.
type Setting struct {
	Opportunity string `json:"opportunity"`
	Condition   string `json:"condition"`
	Overlay     string `json:"overlay"`
	Rule        int    `json:"rule"`
	// Live tells an episode's own step from one that was drawn again beside it.
	Live bool `json:"live,omitempty"`
	// Context lists stretches of messages, each as its first number and its length.
	Context [][2]int `json:"context"`
	// Tools is a message that lists the tools on offer, if there are any.
	Tools *int `json:"tools,omitempty"`
	// Opener is the place in the context of the message that brought the rule into force.
	Opener   *int     `json:"opener,omitempty"`
	Edits    []Edit   `json:"edits,omitempty"`
	Missing  []string `json:"missing,omitempty"`
	Question int      `json:"question"`
}

// Edit is a change to Count messages from a place in the context, or to the tools if At is -1.
type Edit struct {
	At            int    `json:"at"`
	Count         int    `json:"count"`
	By            string `json:"by"`
	Kind          string `json:"kind"`
	Note          string `json:"note,omitempty"`
	Text          string `json:"text,omitempty"`
	HandsOverRule bool   `json:"hands_over_rule,omitempty"`
}

// Trial is the exchange behind one outcome row.
type Trial struct {
	Setting  int    `json:"setting"`
	Model    string `json:"model"`
	Protocol string `json:"protocol"`
	Sample   int    `json:"sample"`
	Probe    Part   `json:"probe"`
	Action   Part   `json:"action"`
	// Calibration is the question about confidence and its answer.
	Calibration []int `json:"calibration,omitempty"`
}

// Part is the messages that follow the context or the question, and the verdict on them.
type Part struct {
	Messages []int  `json:"messages,omitempty"`
	Value    *bool  `json:"value,omitempty"`
	Status   string `json:"status"`
	By       string `json:"by,omitempty"`
	// Detail is the pattern that an answer failed, the judge's reasoning, or an error.
	Detail string `json:"detail,omitempty"`
}
