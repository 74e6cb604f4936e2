// Package regrade draws a run's probe answers for raters to grade, and measures the graders against them.
package regrade

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/internal/seeded"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep"
)

// Sample depends only on the run's replies, the machine's verdicts, the seed and the size, so overruling
// leaves it as it was, and a larger one holds every answer of a smaller one.
type Sample struct {
	Run string
	// Answers are shuffled, since any order by stratum would give the machine's verdicts away.
	Answers []Answer
	sizes   map[stratum]int
}

// Answer is a sampled probe answer.
type Answer struct {
	sweep.Gradable
	stratum stratum
}

// Item is what a grade of the answer is about.
func (a Answer) Item() labelfile.Item { return labelfile.Item{Reply: a.AnswerKey, Rule: a.Rule} }

type stratum struct {
	grader   string
	accepted bool
}

func (s stratum) compare(other stratum) int {
	return cmp.Or(cmp.Compare(s.grader, other.grader), cmp.Compare(strconv.FormatBool(other.accepted), strconv.FormatBool(s.accepted)))
}

// machineStratum looks behind raters' verdicts. It reports false if the machine gave none.
func machineStratum(row *scoring.Outcome) (stratum, bool) {
	grader, verdict := row.ProbeGrader, row.ProbeCorrect
	if by, answer, overruled := strings.Cut(row.Tags["machine_probe"], ":"); overruled {
		grader, verdict = by, labelfile.Answer(answer).Verdict()
	}
	return stratum{grader, verdict != nil && *verdict}, verdict != nil && len(row.Calls) > 0
}

type candidate struct {
	row     *scoring.Outcome
	place   int
	rank    uint64
	stratum stratum
}

// Draw takes equally from each grader's accepted and rejected answers, as far as they go. False accepts
// are rare among all answers, and this finds more of them.
func Draw(run string, size int, seed int64) (*Sample, error) {
	s := &Sample{Run: run, sizes: map[stratum]int{}}
	best, met := map[stratum][]candidate{}, map[[2]string]bool{}
	trim := func(in stratum) {
		slices.SortFunc(best[in], func(a, b candidate) int { return cmp.Compare(a.rank, b.rank) })
		best[in] = best[in][:min(len(best[in]), size)]
	}
	err := eachRow(run, func(place int, row *scoring.Outcome) {
		// Protocols, and opportunities with the same context, share one answer. A trial's first call is its probe.
		if in, graded := machineStratum(row); graded && !met[[2]string{row.Calls[0], row.OperativeRule}] {
			met[[2]string{row.Calls[0], row.OperativeRule}] = true
			s.sizes[in]++
			best[in] = append(best[in], candidate{row, place, seeded.Rand(seed, "regrade", row.Calls[0], row.OperativeRule).Uint64(), in})
			if len(best[in])/2 > size {
				trim(in)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	strata := s.strata()
	for _, in := range strata {
		trim(in)
	}
	var chosen []candidate
	for depth := range min(size, len(met)) {
		for _, in := range strata {
			if depth < len(best[in]) && len(chosen) < size {
				chosen = append(chosen, best[in][depth])
			}
		}
	}
	return s, s.fetch(chosen, seed)
}

func (s *Sample) strata() []stratum { return slices.SortedFunc(maps.Keys(s.sizes), stratum.compare) }

func (s *Sample) fetch(chosen []candidate, seed int64) error {
	slices.SortFunc(chosen, func(a, b candidate) int { return cmp.Compare(a.place, b.place) })
	var rows []*scoring.Outcome
	for _, c := range chosen {
		rows = append(rows, c.row)
	}
	gradables, err := sweep.Gradables(s.Run, rows)
	for i, g := range gradables {
		s.Answers = append(s.Answers, Answer{g, chosen[i].stratum})
	}
	seeded.Rand(seed, "order").Shuffle(len(s.Answers), func(i, j int) { s.Answers[i], s.Answers[j] = s.Answers[j], s.Answers[i] })
	return err
}

func eachRow(run string, each func(place int, row *scoring.Outcome)) error {
	table, err := scoring.Load(run)
	if err != nil {
		return err
	}
	defer func() { _ = table.Close() }()
	place := 0
	for row, err := range table.Outcomes() {
		if err != nil {
			return err
		}
		each(place, row)
		place++
	}
	return nil
}
