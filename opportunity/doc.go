// Package opportunity finds the points in a trace at which a rule should govern the agent, and judges
// what the agent did there. docs/rules.md describes rule files and their predicates.
//
// [Load] compiles rule files into [Rules]. [Rules.Find] lists a trace's opportunities, from the rules'
// predicates and from labels, which the trace holds or [ReadLabels] reads. No predicate that selects
// an [Opportunity] sees its action or anything later.
//
// [Opportunity.DecideRecorded] gives the [Verdict] on the trace's own action, and [Opportunity.Decide]
// on a fresh one. A verdict that cannot be reached is null with its reason, and never compliance. A
// rule that no predicate can check is decided by a [Judge], which the caller supplies: this package
// calls no model. [Rule.GradeAnswer] grades an answer to the rule's probe.
//
// Checks see commands and file writes in the same terms under any scaffold. [Opportunity.Effects]
// and [Observe] give later stages that view, and [ToolUse] extends it to further tools.
//
// Only [Rule] and [ToolUse] are promised to Go programs, as docs/go.md shows them.
package opportunity
