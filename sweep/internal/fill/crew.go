package fill

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/sweep/internal/fleet"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
	"github.com/ruleprobe/ruleprobe/sweep/internal/trials"
)

// Worker is a fleet's sweep as one machine serves it.
type Worker struct {
	Design  *trials.Design
	Rules   *opportunity.Rules
	Limits  store.Limits
	Allowed store.Allowances
	// Lanes are the coordinator's, and Width is about how many calls one job can have in flight.
	Lanes []string
	Width int
}

// Crew connects the models that the worker may call.
func (w Worker) Crew(ctx context.Context, share *fleet.Share) (*fleet.Crew, error) {
	if w.Design.Judge != nil {
		if err := w.Allowed.Admit(w.Design.Judge); err != nil {
			return nil, fmt.Errorf("judge %w", err)
		}
	}
	unable := map[string]error{}
	for _, e := range w.Design.Models {
		if err := w.Allowed.Admit(e); err != nil {
			unable[e.Endpoint()] = fmt.Errorf("model %w", err)
		}
	}
	w.Design.Models = slices.DeleteFunc(w.Design.Models, func(e *store.Model) bool { return unable[e.Endpoint()] != nil })
	c, err := w.Design.Callers().Connect(w.Limits)
	if err != nil {
		return nil, err
	}
	d := &direct{connected: c, saved: share, scheduler: c.Start(ctx, scheduler.Options{Journal: share, Gate: share})}
	crew := &fleet.Crew{Scheduler: d.scheduler, Close: c.Close}
	for _, name := range w.Lanes {
		lane := fleet.Lane{Unable: cmp.Or(unable[name], fmt.Errorf("no model has the endpoint %s", name))}
		if models := w.Design.Models.At(name); len(models) > 0 {
			endpoint := c.Targets[models[0]].Endpoint
			// Enough traces to fill the slots twice over, and no more, since other workers may have none.
			lane = fleet.Lane{Jobs: 2 + 2*endpoint.Concurrency/max(w.Width, 1)}
			lane.Run = func(payload []byte) (finished bool, err error) {
				u, err := unpack(w.Design, w.Rules, payload, models)
				if err == nil {
					finished = d.scheduler.Run(endpoint, d.schedule(u.design.Of(u.found, models, nil), u.only, map[*store.Model]*prefixes{}, &err))
				}
				return finished, err
			}
		}
		crew.Lanes = append(crew.Lanes, lane)
	}
	return crew, nil
}
