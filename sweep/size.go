package sweep

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/opportunity"
)

const (
	mostTrials = 20_000_000
	// fewTrials at each opportunity cost little more to survey than to count.
	fewTrials = 100
)

// checkSize refuses a design that multiplies out of all measure, without going through its trials.
func (j *job) checkSize(ctx context.Context) error {
	s := j.suite
	each, trials := s.Samples*len(j.conditions)*len(j.overlays)*len(s.Protocols), 0
	if each*len(j.entries) <= fewTrials {
		return nil
	}
	return j.walk(ctx, func(found []opportunity.Opportunity) error {
		for _, o := range found {
			trials += each * len(j.entriesFor(o, j.entries))
		}
		if trials > mostTrials {
			return s.mistake(at("samples"), "the suite has over %d million trials, %d at each opportunity for each model, which is more than one run may have; "+
				"lower `samples`, set a `limit`, or split it by --shard", mostTrials/1_000_000, each)
		}
		return nil
	})
}

// checkMeasures refuses a run without trials. One shard of a run may well have none.
func (s *survey) checkMeasures() error {
	if s.plan.Trials > 0 || s.shard != nil {
		return nil
	}
	var why strings.Builder
	for _, warning := range s.plan.Warnings {
		if !strings.Contains(warning, "measures nothing") {
			fmt.Fprint(&why, "\n  ", warning)
		}
	}
	return mistake.New("%w%s", errNothingToMeasure, why.String())
}

var errNothingToMeasure = errors.New("the suite has no trials, so there is nothing to measure")
