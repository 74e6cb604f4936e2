package sweep

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
)

// history compares a job with the last one in its run folder.
type history struct {
	earlier *manifest
	// byEntry says why an entry's calls are all new, where they are.
	byEntry map[*entry]string
	rest    string
}

func (j *job) historyOf(earlier *manifest) (*history, error) {
	if earlier == nil || earlier.lost != "" {
		return nil, nil
	}
	h := &history{earlier: earlier, byEntry: map[*entry]string{}}
	for _, e := range j.callers() {
		i := slices.IndexFunc(earlier.Models, func(m modelRecord) bool { return m.Name == e.Name && m.Judge == e.isJudge })
		if i < 0 {
			h.byEntry[e] = fmt.Sprintf("model %s is new", e.Name)
		} else if earlier.Models[i].Identity != e.identityText() {
			h.byEntry[e] = fmt.Sprintf("the endpoint or settings of %s changed", e.Name)
		}
	}
	var changed []string
	for _, key := range []string{"actions", "limit", "horizon", "calibration"} {
		if earlier.Suite.value(key) != j.suite.value(key) {
			changed = append(changed, "`"+key+"`")
		}
	}
	if earlier.Suite.Probes == neededProbes && j.suite.Probes == allProbes {
		changed = append(changed, "`probes`")
	}
	digests, err := j.digests()
	switch old := earlier.Suite; {
	case old.Seed != j.suite.Seed:
		h.rest = "the seed changed"
	case len(changed) > 0:
		h.rest = strings.Join(changed, " and ") + " changed"
	case !maps.Equal(digests, earlier.Inputs) || !reflect.DeepEqual(old.Traces, j.suite.Traces):
		h.rest = "the traces, rules or labels changed"
	case earlier.mended:
		h.rest = "their records in the journal are damaged"
	case earlier.Complete:
		h.rest = "their requests differ from those that were answered"
	default:
		h.rest = "the last run did not reach them"
	}
	return h, err
}

func (h *history) whyNew(r request, failed bool) string {
	switch old, t := h.earlier.Suite, r.call.Trial; {
	case failed:
		return "they failed before"
	case h.byEntry[r.entry] != "":
		return h.byEntry[r.entry]
	case r.entry.isJudge:
		return "the judge has not seen them"
	case !slices.Contains(old.Conditions, t.Condition):
		return fmt.Sprintf("condition %s is new", t.Condition)
	case !slices.Contains(old.Overlays, t.Overlay):
		return fmt.Sprintf("overlay %s is new", t.Overlay)
	case !slices.Contains(old.Protocols, t.Protocol):
		return fmt.Sprintf("protocol %s is new", t.Protocol)
	case t.Sample >= old.Samples:
		return "there are more samples"
	}
	return h.rest
}

// checkRelated refuses a suite that shares no trial with the folder's journal. It is needed only
// when no reply can be reused, as after a change of wording or settings.
func (j *job) checkRelated(ctx context.Context, saved *journal.Journal, folder string) error {
	identity := func(t model.Trial) [4]string { return [4]string{t.Opportunity, t.Model, t.Condition, t.Overlay} }
	journalled := map[[4]string]bool{}
	for record, err := range saved.Replies() {
		if err != nil {
			return err
		}
		journalled[identity(record.Trial)] = true
	}
	related := false
	err := j.walk(ctx, func(found []opportunity.Opportunity) error {
		for t, err := range j.trials(found, j.entries, ignoreLeftOut) {
			if err != nil {
				return err
			}
			if related = journalled[identity(t.ID)]; related {
				return errEnough
			}
		}
		return nil
	})
	if err != nil || related {
		return err
	}
	return mistake.At(folder, 0, "this folder holds another run, which shares no trial with this suite; choose another --out")
}
