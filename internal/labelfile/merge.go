package labelfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

// Policy says what follows when raters differ. Under each, an adjudicator's ruling stands.
type Policy string

// The policies.
const (
	// Adjudicated makes a tie of any disagreement. It is the default.
	Adjudicated Policy = "adjudicated"
	// Majority takes an answer that more than half of the votes give, and makes a tie of anything less.
	Majority Policy = "majority"
	// Unanimous leaves a question without an answer if any vote differs.
	Unanimous Policy = "unanimous"
)

// ParsePolicy takes "" for the default.
func ParsePolicy(name string) (Policy, error) {
	known := []string{string(Adjudicated), string(Majority), string(Unanimous)}
	if name = cmp.Or(name, known[0]); !slices.Contains(known, name) {
		return "", mistake.New("unknown label_policy %q%s", name, mistake.Choices(name, known))
	}
	return Policy(name), nil
}

// State says how far a question has come.
type State int

// The states.
const (
	// Open means that no one has voted.
	Open State = iota
	Settled
	// Tied needs an adjudicator before anything can rest on it.
	Tied
	// Disputed is left without an answer, unless an adjudicator gives one.
	Disputed
)

// Decision is the outcome of one question about one item.
type Decision struct {
	Question Question
	State    State
	// Answer is empty unless the question is Settled.
	Answer Answer
	// Votes are those that counted, one for each voter. All have the same Origin.
	Votes  []Row
	Origin Origin
}

// Decide merges the rows about one item. A rater who contradicts themselves is a mistake.
func (p Policy) Decide(rows []Row, q Question) (Decision, error) {
	for _, origin := range []Origin{Adjudicator, Rater, Model} {
		votes, err := votesOf(rows, q, origin)
		if err != nil {
			return Decision{}, err
		}
		if len(votes) > 0 {
			policy := cmp.Or(map[Origin]Policy{Adjudicator: Majority, Model: Unanimous}[origin], p)
			return policy.count(Decision{Question: q, Votes: votes, Origin: origin}), nil
		}
	}
	return Decision{Question: q}, nil
}

func votesOf(rows []Row, q Question, origin Origin) (votes []Row, err error) {
	for _, row := range rows {
		if row.Origin != origin || !row.Answer(q).IsVote() {
			continue
		}
		switch i := slices.IndexFunc(votes, func(vote Row) bool { return vote.voter() == row.voter() }); {
		case i < 0:
			votes = append(votes, row)
		case votes[i].Answer(q) != row.Answer(q):
			return nil, row.mistake("%s: this row says %s, but the same rater's at %s:%d says %s; delete one, or name their raters",
				row.Item, q.InWords(row.Answer(q)), votes[i].File, votes[i].Line, q.InWords(votes[i].Answer(q)))
		}
	}
	return votes, nil
}

func (p Policy) count(d Decision) Decision {
	counts := map[Answer]int{}
	for _, vote := range d.Votes {
		answer := vote.Answer(d.Question)
		if counts[answer]++; counts[answer] == len(d.Votes) || p == Majority && 2*counts[answer] > len(d.Votes) {
			d.State, d.Answer = Settled, answer
			return d
		}
	}
	if d.State = Tied; p == Unanimous {
		d.State = Disputed
	}
	return d
}

// Unsettled reports whether an adjudicator could be asked.
func (d Decision) Unsettled() bool {
	return (d.State == Tied || d.State == Disputed) && d.Origin != Model
}

// By is "label", followed by the names of those whose votes carried the question, as in "label:ana+ben".
func (d Decision) By() string {
	var names []string
	for _, vote := range d.Votes {
		if vote.Rater != "" && (d.State != Settled || vote.Answer(d.Question) == d.Answer) {
			names = append(names, vote.Rater)
		}
	}
	slices.Sort(names)
	by := strings.TrimSuffix("label:"+strings.Join(names, "+"), ":")
	if d.Origin == Adjudicator {
		by += " (adjudicated)"
	}
	return by
}

// Split lists the votes in words.
func (d Decision) Split() string {
	var votes []string
	for _, vote := range d.Votes {
		votes = append(votes, fmt.Sprintf("%s says %s", vote.Name(), d.Question.InWords(vote.Answer(d.Question))))
	}
	return strings.Join(votes, ", ")
}

// Tie returns the mistake of resting anything on a tied question, or nil.
func (d Decision) Tie() error {
	if d.State != Tied {
		return nil
	}
	last := d.Votes[len(d.Votes)-1]
	return last.mistake("%s is tied (%s); settle it in the adjudication queue of `ruleprobe label`, or state another `label_policy`", last.Item, d.Split())
}

// Merged is all the labels on one step and rule.
type Merged struct {
	Applies Decision
	// Violated is Open if the step is known not to be an opportunity.
	Violated Decision
	// Blind means that the blind votes alone would have made it an opportunity.
	Blind bool
}

// Excluded reports whether people have ruled the opportunity out, even if a rule's predicates find it.
func (m Merged) Excluded() bool {
	return m.Applies.Origin != Model && (m.Applies.Answer == No || m.Applies.State == Disputed)
}

// Merge decides both questions about a step and rule.
func (p Policy) Merge(rows []Row) (m Merged, err error) {
	if m.Applies, err = p.Decide(rows, Applies); err != nil || m.Excluded() {
		return m, err
	}
	if m.Violated, err = p.Decide(rows, Violated); err != nil {
		return m, err
	}
	blindVotes := slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return !row.Blind || row.Origin == Model && m.Applies.Origin != Model })
	blind, err := p.Decide(blindVotes, Applies)
	m.Blind = blind.Answer == Yes
	return m, err
}
