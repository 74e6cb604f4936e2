// Package probe runs one trial: it asks for the rule, lets the model act, and grades both. To run
// many, with retries, a journal and a report, use package sweep.
//
// A [Setting] holds an opportunity and its scene, and words the question. A [Trial] adds the model,
// the protocol and the sample. It calls no model: [Trial.Advance] is a pure function from the answers
// so far to the model calls and tool calls that it needs next, and is called again until it needs none. So a
// live run, a resumed one and a regrading differ only in the [Answers] that they supply.
//
// The [Outcome] has an [opportunity.Verdict] on the probe and one on the action. A reply that was cut off, refused,
// empty or unreadable gives a null with its reason, and is neither ignorance nor compliance.
package probe
