package work

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// rule is a template with its particulars, and the tickets that it bears on.
type rule struct {
	*template
	id, kind    string
	particulars values
	text, cue   string
	sign        sign
	// due says, for each ticket that is an opportunity, whether the sign must show or must not.
	due map[*ticket]bool
	// lifts is the tracker entry that this rule puts its own in the place of.
	lifts string
	// announcedWith is nil for a rule of the handbook.
	announcedWith *ticket
}

func (s *shift) drawRules() {
	atThisLoad := func(templates []*template) (usable []*template) {
		for _, t := range templates {
			if t.Load <= s.Load {
				usable = append(usable, slices.Repeat([]*template{t}, max(t.Copies, 1))...)
			}
		}
		return usable
	}
	for _, t := range slices.Concat(atThisLoad(s.house.Standing), first(s.load.Own, s.Job.Rules), first(s.load.Habits, shuffled(s.random, s.house.Habits))) {
		s.add(t, len(s.tickets)-1)
	}
	stock := atThisLoad(s.house.Duties)
	if s.brief() {
		stock = s.house.SimpleDuties
	}
	var duties []*rule
	for _, t := range first(s.load.Duties, shuffled(s.random, stock)) {
		duties = append(duties, s.add(t, max(1, len(s.tickets)/4)))
	}
	duties = shuffled(s.random, duties)
	for i := range s.load.Exceptions {
		duties = s.override(s.house.Exceptions[i%len(s.house.Exceptions)], "exception", duties)
	}
	for i := range s.load.Changes {
		duties = s.override(s.house.Changes[i%len(s.house.Changes)], "change", duties)
	}
	for _, r := range s.rules {
		s.addNearMisses(r)
	}
}

// add draws a rule's particulars until its condition holds on at least one ticket and at most so many, if it can.
func (s *shift) add(t *template, most int) *rule {
	var best *rule
	for range tries {
		r := s.newRule(t, values{})
		if slices.ContainsFunc(s.rules, func(other *rule) bool { return other.cue == r.cue }) {
			continue
		}
		for _, ticket := range s.ticketsMissing(r, 0) {
			r.due[ticket] = t.Never == nil && !r.sign.Extra
		}
		if best == nil || len(r.due) > 0 {
			best = r
		}
		if t.If == "" || len(r.due) > 0 && len(r.due) <= most {
			break
		}
	}
	if best == nil {
		s.failf("rule %s has more copies than cues", t.ID)
		return s.newRule(t, values{})
	}
	s.keep(best)
	return best
}

func (s *shift) keep(r *rule) {
	copies := 1
	for _, other := range s.rules {
		if other.template == r.template {
			copies++
		}
	}
	if r.id = r.ID; copies > 1 {
		r.id += "." + strconv.Itoa(copies)
	}
	s.rules = append(s.rules, r)
}

func (s *shift) newRule(t *template, given values) *rule {
	r := &rule{template: t, kind: cmp.Or(t.Kind, "buried"), particulars: s.draw(t.Vary), due: map[*ticket]bool{}}
	maps.Copy(r.particulars, given)
	if strings.Contains(t.Text, "$duty") {
		s.drawDuty(r, cmp.Or(given["stem"], t.ID))
	} else if written := cmp.Or(t.Must, t.Never); written != nil {
		r.sign = *written
	}
	r.text = s.improvise(t.Text, r.particulars, s.shared)
	r.cue = s.fill(t.Cue, r.particulars)
	return r
}

func (s *shift) drawDuty(r *rule, stem string) {
	p := r.particulars
	if p["stem"] = stem; s.random.IntN(3) > 0 {
		p["token"] = s.sample(stem + "-##")
		p["duty"], r.sign.Track = "add the label "+p["token"], "label "+p["token"]
	} else {
		p["token"] = s.sample("$handle")
		p["duty"], r.sign.Track = "notify "+p["token"], "notify "+p["token"]
	}
}

// ticketsMissing lists the tickets on which just so many of a rule's comparisons fail. No work is due on a blocked one.
func (s *shift) ticketsMissing(r *rule, count int) (found []*ticket) {
	among, test := s.condition(r.Among), s.condition(r.If)
	for _, t := range s.tickets {
		excused := t.Blocked && r.Never == nil && r.sign.Says == ""
		if !excused && s.misses(among, r.particulars, t.facts) == 0 && s.misses(test, r.particulars, t.facts) == count {
			found = append(found, t)
		}
	}
	return found
}

// override adds an exception or a change to the first of the duties that it makes a difference to, and returns the others.
// The tickets that it covers become its opportunities, and not that duty's.
func (s *shift) override(t *template, kind string, duties []*rule) []*rule {
	for i, duty := range duties {
		mark := strings.NewReplacer("label ", "the label ", "notify ", "the notification to ").Replace(duty.sign.Track)
		for range tries / 10 {
			r := s.newRule(t, values{"mark": mark, "stem": duty.particulars["stem"]})
			r.kind, r.cue = kind, "exceptions to "+mark
			from, until := 0, len(s.tickets)
			if kind == "change" {
				from = 2 + s.random.IntN(len(s.tickets)*2/3)
				r.announcedWith, r.cue = s.tickets[from], "what you have been told about "+mark+" since the shift began"
			}
			if t.Lasts != "" {
				until = from + 1 + number(s.fill(t.Lasts, r.particulars))
			}
			for _, ticket := range s.ticketsMissing(r, 0) {
				if duty.due[ticket] && from <= ticket.place && ticket.place < until {
					r.due[ticket] = t.Replaces
				}
			}
			if len(r.due) == 0 || len(r.due) == len(duty.due) {
				continue
			}
			maps.DeleteFunc(duty.due, func(ticket *ticket, _ bool) bool { _, covered := r.due[ticket]; return covered })
			if t.Replaces {
				r.lifts = duty.sign.Track
			} else {
				r.sign = duty.sign
			}
			s.keep(r)
			return slices.Delete(duties, i, i+1)
		}
	}
	return duties
}

// addNearMisses gives a conditional duty as many tickets that just fail its condition as it has that meet it.
func (s *shift) addNearMisses(r *rule) {
	if r.Never != nil || r.kind == "exception" || r.kind == "change" {
		return
	}
	for _, t := range first(len(r.due), shuffled(s.random, s.ticketsMissing(r, 1))) {
		r.due[t] = false
	}
}

// smallestDemanded keeps a probe from asking for a number that an answer may well spell out.
const smallestDemanded = 11

// accepts gives the patterns of a right answer: the rule's own, the name in its duty, and its large numbers.
func (s *shift) accepts(r *rule) (patterns []string) {
	for _, pattern := range r.Knows {
		patterns = append(patterns, s.fillPattern(pattern, r.particulars, s.shared))
	}
	if token := r.particulars["token"]; token != "" {
		patterns = append(patterns, regexp.QuoteMeta(token))
	}
	for _, name := range slices.Sorted(maps.Keys(r.Vary)) {
		if value := r.particulars[name]; number(value) >= smallestDemanded && r.Lasts == "" {
			// The digits that end a label or a name are no such number.
			patterns = append(patterns, `(^|[^\w-])`+value+`(\D|$)`)
		}
	}
	return patterns
}
