package fleet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
)

const (
	collectInterval = 100 * time.Millisecond
	linesAtOnce     = 2000
	// rowsAtOnce keeps each statement of a large deletion short.
	rowsAtOnce = 50_000
)

// Coordinator runs one folder's sweep: Close whatever an earlier run left open, Reconcile, Open a round,
// run each Wave, Close again, and Remove.
type Coordinator struct {
	// Budget is, under a cap, what the database counted at the end of the last wave.
	Budget scheduler.Budget
	// Counts follow the replies that reach the journal after Open.
	Counts scheduler.Counts
	// Stops says why some calls will not be made in this round.
	Stops []error
	// Tick is called whenever Counts may have changed.
	Tick func()

	db      *Database
	river   *river.Client[pgx.Tx]
	saved   *journal.Journal
	sweep   openSweep
	lanes   int
	rescuer rescuer
	told    map[string]bool
	workers int
	// journalled is the cost that the journal accounts for, once a round is open.
	journalled *float64
}

// NewCoordinator takes the sweep with this id, which must be positive, and adds it to the database if need be.
func NewCoordinator(ctx context.Context, db *Database, id int64, saved *journal.Journal) (*Coordinator, error) {
	c := &Coordinator{Tick: func() {}, db: db, saved: saved, sweep: openSweep{ID: id}, rescuer: rescuer{db: db}, told: map[string]bool{}, workers: -1}
	var err error
	if c.river, err = river.NewClient(riverpgxv5.New(db.pool), &river.Config{Schema: schemaName, Logger: silent, FetchCooldown: fetchCooldown}); err != nil {
		return nil, err
	}
	return c, db.exec(ctx, `INSERT INTO ruleprobe.sweeps (id) VALUES ($1) ON CONFLICT DO NOTHING`, id)
}

// Close lets no new call start, and returns once every call in flight is in the journal or lost with its worker.
func (c *Coordinator) Close(ctx context.Context) error {
	err := c.db.exec(ctx, fmt.Sprintf(`SELECT pg_advisory_xact_lock(%d); UPDATE ruleprobe.sweeps SET state = 'closed' WHERE id = %[1]d`, c.sweep.ID))
	for inFlight := true; err == nil; scheduler.Sleep(ctx, collectInterval) {
		err = c.db.scan(ctx, []any{&inFlight}, `SELECT EXISTS (SELECT FROM ruleprobe.calls WHERE sweep = $1 AND worker IS NOT NULL)`, c.sweep.ID)
		if err == nil {
			err = c.collect(ctx)
		}
		if err == nil && !inFlight {
			return c.deleteAll(ctx, "river_job", "starts_with(queue, $1)", queuePrefix(c.sweep.ID))
		}
	}
	return err
}

// Open begins a round, which workers of the same program join by its spec. c.Budget must be set.
func (c *Coordinator) Open(ctx context.Context, program string, spec []byte, lanes int) error {
	if err := c.db.scan(ctx, []any{&c.sweep.Round}, `SELECT round + 1 FROM ruleprobe.sweeps WHERE id = $1`, c.sweep.ID); err != nil {
		return err
	}
	if c.Budget.MaxCost > 0 {
		// An earlier coordinator may have been killed before it could note these.
		lost, err := c.noteUnanswered(ctx, c.Budget.Cost)
		if err != nil {
			return err
		}
		c.Budget.Cost, c.Budget.Lost = c.Budget.Cost+lost, c.Budget.Lost+lost
	}
	c.lanes, c.Counts, c.journalled = lanes, scheduler.Counts{}, new(c.Budget.Cost)
	return c.db.exec(ctx, `
		UPDATE ruleprobe.sweeps SET round = $2, state = 'open', program = $3, spec = $4,
			max_calls = $5, max_cost = $6, calls = $7, cost = $8, failed_tries = 0, last_fault = ''
		WHERE id = $1 AND round < $2`,
		c.sweep.ID, c.sweep.Round, program, spec, c.Budget.MaxCalls, c.Budget.MaxCost, c.Budget.Calls, c.Budget.Cost)
}

// noteUnanswered journals what a capped round has counted beyond the journal's cost: its tries without a reply.
func (c *Coordinator) noteUnanswered(ctx context.Context, journalled float64) (lost float64, err error) {
	const rounding = 1e-9
	var counted float64
	err = c.db.scan(ctx, []any{&counted}, `SELECT coalesce(sum(cost), 0) FROM ruleprobe.sweeps WHERE id = $1 AND max_cost > 0`, c.sweep.ID)
	if lost = counted - journalled; err != nil || lost <= rounding*counted {
		return 0, err
	}
	return lost, errors.Join(c.saved.Append(scheduler.UnansweredRecord(lost)), c.saved.Sync())
}

type arrival struct {
	Serial int64
	Line   []byte
}

// collect moves all that has arrived to the journal, and deletes it only once that is on disk.
func (c *Coordinator) collect(ctx context.Context) error {
	for {
		if time.Since(c.rescuer.last) > Lease/beatsPerLease {
			if err := c.rescuer.rescue(ctx); err != nil {
				return err
			}
		}
		arrivals, err := list[arrival](ctx, c.db, `SELECT serial, line FROM ruleprobe.arrivals WHERE sweep = $1 ORDER BY serial LIMIT $2`, c.sweep.ID, linesAtOnce)
		if err != nil || len(arrivals) == 0 {
			return err
		}
		serials := make([]int64, len(arrivals))
		for i, a := range arrivals {
			if serials[i], err = a.Serial, c.journal(a.Line); err != nil {
				return err
			}
		}
		if err = c.saved.Sync(); err == nil {
			err = c.db.exec(ctx, `DELETE FROM ruleprobe.arrivals WHERE sweep = $1 AND serial = ANY($2)`, c.sweep.ID, serials)
		}
		if c.Tick(); err != nil || len(arrivals) < linesAtOnce {
			return err
		}
	}
}

func (c *Coordinator) journal(line []byte) error {
	text, whole := bytes.CutSuffix(line, []byte("\n"))
	record, err := journal.Decode(text)
	if err != nil || !whole {
		return errors.Join(errors.New("the fleet's database holds a damaged reply"), err)
	}
	switch answered, _ := c.saved.Has(record.ID); {
	case answered:
		return nil
	case record.Fault != "":
		c.Counts.Failed++
	default:
		c.Counts.Answered++
	}
	if c.journalled != nil {
		*c.journalled += record.Cost
	}
	return c.saved.AppendLine(line)
}

// Remove deletes a closed sweep from the database. Its own row goes before its replies, so that a part of them is never taken for all.
func (c *Coordinator) Remove(ctx context.Context) error {
	if c.journalled != nil {
		if _, err := c.noteUnanswered(ctx, *c.journalled); err != nil {
			return err
		}
	}
	err := c.db.exec(ctx, `WITH notes AS (DELETE FROM ruleprobe.notes WHERE sweep = $1) DELETE FROM ruleprobe.sweeps WHERE id = $1`, c.sweep.ID)
	if err != nil {
		return err
	}
	return errors.Join(c.deleteAll(ctx, "calls", "sweep = $1", c.sweep.ID), c.deleteAll(ctx, "river_queue", "starts_with(name, $1)", queuePrefix(c.sweep.ID)))
}

func (c *Coordinator) deleteAll(ctx context.Context, table, condition string, value any) (err error) {
	for deleted := rowsAtOnce; err == nil && deleted == rowsAtOnce; {
		err = c.db.scan(ctx, []any{&deleted}, fmt.Sprintf(`
			WITH chosen AS (SELECT ctid FROM ruleprobe.%s WHERE %s LIMIT %d),
			deleted AS (DELETE FROM ruleprobe.%[1]s WHERE ctid = ANY (ARRAY (TABLE chosen)))
			SELECT count(*) FROM chosen`, table, condition, rowsAtOnce), value)
	}
	return err
}
