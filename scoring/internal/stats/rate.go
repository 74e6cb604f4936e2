package stats

import "github.com/ruleprobe/ruleprobe/internal/wilson"

// upperTail is the quantile that two-sided 95% intervals use.
const upperTail = 0.975

// Rate fits a share of events and gives its 95% interval: Wilson's, at an effective size that allows for
// the correlation within tasks. The interval is undefined without tasks.
func Rate(tasks []Total) (fit Fit, low, high float64) { return rateOver(tasks, 0) }

// rateOver takes a task to show an event if its total is over least.
func rateOver(tasks []Total, least float64) (fit Fit, low, high float64) {
	fit = Core(tasks)
	// Totals that are not whole may round to just outside what a share can be.
	fit.Ratio = min(1, max(0, fit.Ratio))
	if fit.Tasks == 0 {
		return fit, 0, 1
	}
	effective := 1.0
	if fit.Tasks > 1 {
		effective = fit.Size / inflation(fit, tasks, least)
	}
	low, high = wilson.Interval(fit.Ratio, effective)
	return fit, low, high
}

func inflation(fit Fit, tasks []Total, least float64) float64 {
	var withEvent, withOther float64
	for _, task := range tasks {
		if task.Sum > least {
			withEvent++
		}
		if task.Sum < task.Size-least {
			withOther++
		}
	}
	design := 1.0
	if p := fit.Ratio; p > 0 && p < 1 {
		design = max(1, fit.Variance*fit.Size/(p*(1-p)))
	}
	stretch := student(fit.DF).Quantile(upperTail) / normalQuantile(upperTail)
	// Where few tasks show an event the correlation cannot be estimated, so it gets a floor.
	floor := 1 + (fit.Concentration*fit.Size-1)/(1+min(withEvent, withOther))
	return max(design*stretch*stretch, floor)
}
