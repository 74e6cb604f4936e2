package scoring

import (
	"fmt"
	"sort"

	"github.com/ruleprobe/ruleprobe/scoring/estimate"
	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
)

// Criterion is one test within a stratum of a gate: of a rise in violations, or of a fall in a guarded share.
type Criterion struct {
	estimate.Difference
	Verdict Verdict `json:"verdict"`
	// PHolm is the one-sided p-value for a change for the worse, after Holm's correction.
	PHolm float64 `json:"p_holm"`
	// WorstCase is the one-sided limit of the change for the worse, as a positive number.
	WorstCase *float64 `json:"worst_case"`

	subject string
	falls   bool
	// mayBeHarmless turns a failure into no verdict, and excused says that it did.
	mayBeHarmless, excused bool
	// harm is the effect, turned so that more is worse.
	harm   stats.Effect
	policy policy
}

func newCriterion(subject string, d estimate.Difference, falls bool) Criterion {
	c := Criterion{Difference: d, subject: subject, falls: falls, harm: d.Effect}
	if falls {
		c.harm = d.Effect.Negated()
	}
	return c
}

// policy is the thresholds for one family of tests.
type policy struct {
	margin, alphaFail, alphaPass float64
	strict                       bool
	tests                        int
}

// eachAlpha is the level that Holm's correction holds the strongest result to.
func (p policy) eachAlpha() float64 { return p.alphaFail / float64(p.tests) }

// rounding must not decide whether 5 in 100 reaches a margin of 0.05.
const rounding = 1e-12

func (p policy) verdict(harm stats.Effect, adjusted float64) Verdict {
	switch {
	case adjusted <= p.alphaFail && harm.Ratio >= p.margin-rounding:
		return Fail
	case harm.Upper(p.alphaPass) >= p.margin, p.strict && harm.Ratio+harm.BlindSpot(p.alphaPass) >= p.margin:
		return Inconclusive
	}
	return Pass
}

func (c *Criterion) reason() string {
	moved, change := "rose", "rise"
	if c.falls {
		moved, change = "fell", "fall"
	}
	switch {
	case c.Status == estimate.NoData:
		return "nothing to compare for " + c.subject
	case c.Status != estimate.Supported:
		return fmt.Sprintf("too few tasks to test %s: %d, where %d are needed", c.subject, c.Tasks, query.EnoughTasks)
	case c.excused:
		return fmt.Sprintf("%s fell by %.1f points, which in an arm's own traces may be stalling, or only more steps that are beside the point; "+
			"--guard-margin sets what is allowed", c.subject, 100*c.harm.Ratio)
	case c.Verdict == Fail:
		return fmt.Sprintf("%s %s by %.1f points, from %.1f%% to %.1f%%", c.subject, moved, 100*c.harm.Ratio, 100**c.A, 100**c.B)
	case *c.WorstCase < c.policy.margin:
		return fmt.Sprintf("the blind spot of %.1f%% is too large for a strict pass", 100*c.harm.BlindSpot(c.policy.alphaPass))
	}
	return fmt.Sprintf("a %s in %s of up to %.1f points is not ruled out", change, c.subject, 100**c.WorstCase)
}

// tasksNeeded is how many more tasks like these would bring a verdict. It gives up at a hundred times as many.
func (c *Criterion) tasksNeeded() (more int, possible bool) {
	if c.Tasks < 2 {
		return query.EnoughTasks - c.Tasks, c.Tasks == 1
	}
	least, span := max(c.Tasks+1, query.EnoughTasks), 100*c.Tasks
	extra := sort.Search(span, func(extra int) bool {
		grown := c.harm.Grown(least + extra)
		return c.policy.verdict(grown, grown.PGreater()*float64(c.policy.tests)) != Inconclusive
	})
	return least + extra - c.Tasks, extra < span
}

// judge gives verdicts to a family of criteria, with Holm's correction over all of them.
func judge(family []*Criterion, p policy) {
	raw := make([]float64, len(family))
	for i, c := range family {
		if raw[i] = 1; c.Status == estimate.Supported {
			raw[i] = c.harm.PGreater()
		}
	}
	for i, adjusted := range stats.Holm(raw) {
		c := family[i]
		c.policy, c.PHolm, c.Verdict = p, adjusted, Inconclusive
		if c.Status == estimate.Supported {
			c.Verdict, c.WorstCase = p.verdict(c.harm, adjusted), new(c.harm.Upper(p.alphaPass))
		}
		if c.excused = c.mayBeHarmless && c.Verdict == Fail; c.excused {
			c.Verdict = Inconclusive
		}
	}
}
