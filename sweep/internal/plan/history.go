package plan

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/inputs"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
	"github.com/ruleprobe/ruleprobe/sweep/internal/trials"
)

// history compares a run with the last one in its folder.
type history struct {
	earlier *folder.Manifest
	// byEntry says why an entry's calls are all new, where they are.
	byEntry map[*store.Model]string
	rest    string
}

func historyOf(earlier *folder.Manifest, suite folder.Suite, in *inputs.Inputs, models store.Models) (*history, error) {
	if earlier == nil || earlier.Lost != "" {
		return nil, nil
	}
	h := &history{earlier: earlier, byEntry: map[*store.Model]string{}}
	for _, e := range models {
		i := slices.IndexFunc(earlier.Models, func(m folder.ModelRecord) bool { return m.Name == e.Name && m.Judge == e.Judge })
		if i < 0 {
			h.byEntry[e] = fmt.Sprintf("model %s is new", e.Name)
		} else if earlier.Models[i].Identity != e.IdentityText() {
			h.byEntry[e] = fmt.Sprintf("the endpoint or settings of %s changed", e.Name)
		}
	}
	var changed []string
	before, now := earlier.Suite.Keys(), suite.Keys()
	for _, key := range []string{"actions", "limit", "horizon", "calibration"} {
		if before[key] != now[key] {
			changed = append(changed, "`"+key+"`")
		}
	}
	if earlier.Suite.Probes == "needed" && suite.Probes == "all" {
		changed = append(changed, "`probes`")
	}
	digests, err := in.Digests()
	switch old := earlier.Suite; {
	case old.Seed != suite.Seed:
		h.rest = "the seed changed"
	case len(changed) > 0:
		h.rest = strings.Join(changed, " and ") + " changed"
	case !maps.Equal(digests, earlier.Inputs) || !reflect.DeepEqual(before["traces"], now["traces"]):
		h.rest = "the traces, rules or labels changed"
	case earlier.Mended:
		h.rest = "their records in the journal are damaged"
	case earlier.Complete:
		h.rest = "their requests differ from those that were answered"
	default:
		h.rest = "the last run did not reach them"
	}
	return h, err
}

func (h *history) whyNew(r *trials.Request, failed bool) string {
	switch old, t := h.earlier.Suite, r.Call.Trial; {
	case failed:
		return "they failed before"
	case h.byEntry[r.Model] != "":
		return h.byEntry[r.Model]
	case r.Model.Judge:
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

// CheckRelated refuses a suite that shares no trial with the folder's journal. It is needed only
// when no reply can be reused, as after a change of wording or settings.
func CheckRelated(ctx context.Context, in *inputs.Inputs, design *trials.Design, saved *journal.Journal, path string) error {
	identity := func(t model.Trial) [4]string { return [4]string{t.Opportunity, t.Model, t.Condition, t.Overlay} }
	journalled := map[[4]string]bool{}
	for record, err := range saved.Replies() {
		if err != nil {
			return err
		}
		// What was asked for no trial, as a scan does before its run, belongs to no other run.
		if record.Trial.Opportunity != "" {
			journalled[identity(record.Trial)] = true
		}
	}
	if len(journalled) == 0 {
		return nil
	}
	related := false
	for _, t := range in.Tasks() {
		for e := range design.EpisodesOf(t, in.Rules, design.Models) {
			if e.ID.Opportunity = e.TraceID() + "@1"; journalled[identity(e.ID)] {
				return nil
			}
		}
	}
	err := design.Each(ctx, in, func(t *trials.Trial) error {
		if related = journalled[identity(t.ID)]; related {
			return inputs.ErrEnough
		}
		return nil
	})
	if err != nil || related {
		return err
	}
	return mistake.At(path, 0, "this folder holds another run, which shares no trial with this suite; choose another --out")
}
