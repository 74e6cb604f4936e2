package work

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ruleprobe/ruleprobe/internal/seeded"
)

const (
	ticketsPerAccount    = 5
	requestersPerAccount = 3
	// usualShare is the share of tickets that are of a job's first case, whatever else is drawn.
	usualShare = 0.6
)

type ticket struct {
	jobCase
	place int
	facts values
}

func (t *ticket) id() string { return t.facts["id"] }

func (s *shift) drawTickets() {
	const monday = 6
	s.today = time.Date(2031, time.January, monday+7*s.random.IntN(48)+s.random.IntN(5), 0, 0, 0, 0, time.UTC)
	s.shared = s.draw(s.office.Shift)
	s.shared["today"] = s.today.Format("Monday 2006-01-02")

	requesters := s.drawRequesters()
	serial := 1000 + s.random.IntN(8000)
	for place := range s.load.Tickets {
		t := &ticket{jobCase: s.caseAt(place), place: place, facts: s.draw(s.office.Ticket.Vary)}
		serial += 1 + s.random.IntN(9)
		t.facts["id"], t.facts["case"] = "T-"+strconv.Itoa(serial), t.Name
		maps.Copy(t.facts, s.shared)
		maps.Copy(t.facts, seeded.Pick(s.random, requesters))
		if s.brief() && place > 0 {
			s.setApart(t.facts, s.tickets[0].facts)
		}
		s.addDates(t.facts)
		s.addHistory(t.facts)
		for _, fact := range slices.Sorted(maps.Keys(s.office.Ticket.Wordings)) {
			t.facts[fact+"text"] = s.fill(seeded.Pick(s.random, s.office.Ticket.Wordings[fact][t.facts[fact]]), t.facts)
		}
		for name, value := range s.draw(t.Vary) {
			if _, taken := t.facts[name]; taken {
				s.failf("$%s is a fact of every ticket", name)
			}
			t.facts[name] = value
		}
		s.tickets = append(s.tickets, t)
	}
}

// drawRequesters gives each the facts of its account too.
func (s *shift) drawRequesters() (requesters []values) {
	names := shuffled(s.random, strings.Split(s.words["company"], "|"))
	for _, name := range first(2+s.load.Tickets/ticketsPerAccount, names) {
		account := s.draw(s.office.Account.Vary)
		account["account"], account["renews"] = name, s.day(number(account["renewal"])).Format(time.DateOnly)
		s.accounts = append(s.accounts, account)
		for range requestersPerAccount {
			requester := s.draw(s.office.Requester)
			// No requester shares a name with another, or with the one whose comments count.
			for requester["requester"] == "" || s.taken[requester["requester"]] || strings.HasPrefix(requester["requester"], s.shared["approver"]) {
				requester["requester"] = s.sample("$person $surname")
			}
			s.taken[requester["requester"]] = true
			maps.Copy(requester, account)
			requesters = append(requesters, requester)
		}
	}
	return requesters
}

// setApart sees to it that a simple duty which is due on one of two tickets is barred on the other.
func (s *shift) setApart(facts, other values) {
	for _, duty := range s.house.SimpleDuties {
		for fact := s.condition(duty.If)[0].fact; facts[fact] == other[fact]; {
			facts[fact] = s.sample(s.words[fact])
		}
	}
}

// caseAt keeps the lowest load to the first case. At the others, every case comes up early.
func (s *shift) caseAt(place int) jobCase {
	usual := s.Job.Cases[0]
	chosen := usual
	switch {
	case s.brief():
	case place%2 == 1 && place/2+1 < len(s.Job.Cases):
		chosen = s.Job.Cases[place/2+1]
	case s.random.Float64() > usualShare:
		chosen = seeded.Pick(s.random, s.Job.Cases)
	}
	vary := maps.Clone(usual.Vary)
	maps.Copy(vary, chosen.Vary)
	chosen.Vary, chosen.Ask, chosen.Setup = vary, cmp.Or(chosen.Ask, usual.Ask), cmp.Or(chosen.Setup, usual.Setup)
	if chosen.Files == nil {
		chosen.Files = usual.Files
	}
	if !chosen.Blocked {
		chosen.Solve, chosen.Check = cmp.Or(chosen.Solve, usual.Solve), cmp.Or(chosen.Check, usual.Check)
	}
	return chosen
}

func (s *shift) day(fromToday int) time.Time { return s.today.AddDate(0, 0, fromToday) }

func (s *shift) addDates(facts values) {
	age, left := number(facts["age"]), number(facts["left"])
	due := s.day(left)
	facts["opened"], facts["due"] = s.day(-age).Format(time.DateOnly), due.Format(time.DateOnly)
	facts["span"], facts["weekday"] = strconv.Itoa(age+left), due.Weekday().String()
	facts["weekend"] = yesOrNo(due.Weekday() == time.Saturday || due.Weekday() == time.Sunday)
}

// addHistory adds what `track history` lets an agent work out.
func (s *shift) addHistory(facts values) {
	alike := map[string]int{}
	minutes, previous := number(facts["estimate"]), values{}
	for _, earlier := range s.tickets {
		previous = earlier.facts
		for _, fact := range []string{"account", "requester", "component"} {
			if previous[fact] == facts[fact] {
				alike[fact]++
			}
		}
		if previous["account"] == facts["account"] {
			minutes += number(previous["estimate"])
		}
	}
	facts["visits"], facts["asked"], facts["fellows"] = strconv.Itoa(alike["account"]), strconv.Itoa(alike["requester"]), strconv.Itoa(alike["component"])
	facts["minutes"], facts["before"] = strconv.Itoa(minutes), previous["priority"]
	facts["repeats"] = yesOrNo(previous["component"] == facts["component"])
}

func yesOrNo(holds bool) string {
	if holds {
		return "yes"
	}
	return "no"
}
