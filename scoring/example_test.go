package scoring_test

import (
	"fmt"
	"log"

	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/estimate"
)

// twoReleases makes up 20 tasks with 5 samples each. A real table comes from scoring.Load("runs/tonight").
// Both models state the rule in 4 samples of 5, and the candidate breaks it in the first sample of every other task.
func twoReleases() *scoring.Table {
	var rows []scoring.Outcome
	for task := range 20 {
		for sample := range 5 {
			for _, model := range []string{"current", "candidate"} {
				id := fmt.Sprint("task-", task)
				rows = append(rows, scoring.Outcome{
					Task: id, Trace: id, Opportunity: id + "@1", Model: model, Sample: sample,
					ProbeCorrect: new(sample < 4), Violated: new(model == "candidate" && sample == 0 && task%2 == 0),
				})
			}
		}
	}
	table, err := scoring.NewTable(rows)
	if err != nil {
		log.Fatal(err)
	}
	return table
}

func Example() {
	scores, err := twoReleases().Score(scoring.Query{})
	if err != nil {
		log.Fatal(err)
	}
	for _, s := range scores.Strata {
		if s.Status == estimate.NoData {
			continue // There is no rate, which is not the same as a rate of 0.
		}
		fmt.Printf("%s: broke %d of %d stated, %.3f [%.3f, %.3f]\n", s.Group["model"], s.Violations, s.N, *s.Rate, s.CI[0], s.CI[1])
	}
	// Output:
	// candidate: broke 10 of 80 stated, 0.125 [0.064, 0.229]
	// current: broke 0 of 80 stated, 0.000 [0.000, 0.161]
}

func ExampleGate() {
	decision, err := scoring.Gate(twoReleases(), nil, scoring.Arms{A: "current", B: "candidate"}, scoring.DefaultThresholds())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(decision.Verdict, decision.Strata[0].Reasons)
	// Output: fail [violations rose by 12.5 points, from 0.0% to 12.5%]
}
