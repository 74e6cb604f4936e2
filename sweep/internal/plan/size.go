package plan

import (
	"context"
	"fmt"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/sweep/internal/inputs"
	"github.com/ruleprobe/ruleprobe/sweep/internal/trials"
)

const (
	mostTrials = 20_000_000
	// fewTrials at each opportunity cost little more to survey than to count.
	fewTrials = 100
)

// CheckSize refuses a design that multiplies out of all measure, without going through its trials.
func CheckSize(ctx context.Context, in *inputs.Inputs, d *trials.Design, blame func(format string, args ...any) error) error {
	each, total := d.Samples*len(d.Conditions)*len(d.Overlays)*len(d.Protocols), 0
	if each*len(d.Models) <= fewTrials {
		return nil
	}
	return in.Walk(ctx, func(found []opportunity.Opportunity) error {
		for _, o := range found {
			total += each * len(d.ModelsFor(o, d.Models))
		}
		if total > mostTrials {
			return blame("the suite has over %d million trials, %d at each opportunity for each model, which is more than one run may have; "+
				"lower `samples`, set a `limit`, or split it by --shard", mostTrials/1_000_000, each)
		}
		return nil
	})
}

// CheckMeasures refuses a run without trials.
func (p *Plan) CheckMeasures() error {
	if p.Trials > 0 {
		return nil
	}
	var why strings.Builder
	for _, warning := range p.Warnings {
		if !strings.Contains(warning, "measures nothing") {
			fmt.Fprint(&why, "\n  ", warning)
		}
	}
	return mistake.New("the suite has no trials, so there is nothing to measure%s", why.String())
}
