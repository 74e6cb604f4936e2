package fleet

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
	"github.com/ruleprobe/ruleprobe/traces"
)

// A try holds heldCost until it is answered, and then costs paidCost.
const heldCost, paidCost = 10.0, 1.0

// emptyDatabase makes one on the server that `make test-fleet` starts, and returns its URL.
func emptyDatabase(t *testing.T) string {
	server := os.Getenv("RULEPROBE_TEST_POSTGRES")
	if server == "" && os.Getenv("CI") == "" {
		t.Skip("this needs PostgreSQL: run `make test-fleet`")
	}
	require.NotEmpty(t, server, "CI must run the fleet's tests as `make test-fleet` does")
	address, err := url.Parse(server)
	require.NoError(t, err)
	address.Path = "test_" + strings.ToLower(rand.Text())
	conn, err := pgx.Connect(t.Context(), server)
	require.NoError(t, err)
	_, err = conn.Exec(t.Context(), "CREATE DATABASE "+address.Path)
	require.NoError(t, errors.Join(err, conn.Close(t.Context())))
	return address.String()
}

// round is an open round of a sweep, whose workers a test plays by hand.
type round struct {
	*testing.T
	*Coordinator
}

func (r round) openAgain(saved *journal.Journal, budget scheduler.Budget) round {
	c, err := NewCoordinator(r.Context(), r.db, r.sweep.ID, saved)
	require.NoError(r, err)
	c.Budget = budget
	require.NoError(r, errors.Join(c.Close(r.Context()), c.Reconcile(r.Context()), c.Open(r.Context(), "v1", []byte("spec"), 1)))
	return round{r.T, c}
}

func emptyJournal(t *testing.T) *journal.Journal {
	saved, err := journal.Open(filepath.Join(t.TempDir(), "journal.jsonl"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, saved.Close()) })
	return saved
}

func (r round) worker(name string) *Share {
	require.NoError(r, r.db.exec(r.Context(), `INSERT INTO ruleprobe.workers VALUES ($1, now()) ON CONFLICT (id) DO UPDATE SET seen = now()`, name))
	sweep := r.sweep
	sweep.CapsCost = r.Budget.MaxCost > 0
	return &Share{db: r.db, ctx: r.Context(), worker: name, sweep: sweep}
}

func try(n byte) scheduler.Try {
	return scheduler.Try{ID: journal.ID{n}, Endpoint: &scheduler.Endpoint{Name: "e"}, Cost: heldCost}
}

func reply(n byte, text string) *journal.Record {
	return &journal.Record{ID: journal.ID{n}, Cost: paidCost, Reply: model.Reply{Message: &traces.Message{Text: text}}}
}

func (r round) claim(worker *Share, n byte, want scheduler.Admission) {
	r.Helper()
	got, err := worker.Admit(try(n))
	require.NoError(r, err)
	require.Equal(r, want, got)
}

func (r round) answer(worker *Share, n byte, text string) {
	require.NoError(r, errors.Join(worker.Answered(try(n), reply(n, text)), worker.Append(reply(n, text))))
}

func (r round) firstText(get func(journal.ID) (*journal.Record, error)) string {
	record, err := get(journal.ID{1})
	require.NoError(r, err)
	require.NotNil(r, record)
	return record.Reply.Message.Text
}

func (r round) spent() (spent scheduler.Budget) {
	require.NoError(r, r.db.scan(r.Context(), []any{&spent.Calls, &spent.Cost}, `SELECT calls, cost FROM ruleprobe.sweeps WHERE id = $1`, r.sweep.ID))
	return spent
}

// outlive lets a worker's lease run out, without the wait.
func (r round) outlive(dead *Share) {
	usual := Lease
	defer func() { Lease = usual }()
	var uptime time.Duration
	require.NoError(r, r.db.scan(r.Context(), []any{&uptime}, `SELECT now() - pg_postmaster_start_time()`))
	Lease = uptime / 2
	require.NoError(r, r.db.exec(r.Context(), `UPDATE ruleprobe.workers SET seen = now() + CASE id WHEN $1 THEN -1 ELSE 1 END * interval '1 year'`, dead.worker))
	watching := rescuer{db: r.db, since: time.Now().Add(-time.Hour), last: time.Now().Add(time.Hour)}
	require.NoError(r, watching.rescue(r.Context()))
}

func TestFleetRounds(t *testing.T) {
	db, err := Connect(t.Context(), emptyDatabase(t), func(string) {})
	require.NoError(t, err)
	t.Cleanup(db.Close)
	var sweeps int64
	test := func(name string, budget scheduler.Budget, play func(r round, a, b *Share)) {
		t.Run(name, func(t *testing.T) {
			sweeps++
			r := round{t, &Coordinator{db: db, sweep: openSweep{ID: sweeps}}}.openAgain(emptyJournal(t), budget)
			play(r, r.worker(t.Name()+" a"), r.worker(t.Name()+" b"))
		})
	}

	test("a call is one worker's until it fails or is answered", scheduler.Budget{}, func(r round, a, b *Share) {
		r.claim(a, 1, scheduler.Admitted)
		r.claim(a, 1, scheduler.Admitted)
		r.claim(b, 1, scheduler.Later)
		require.NoError(r, a.Failed(try(1), &model.Fault{Kind: model.Passing, Message: "bytes that are no text: \x00\xff"}))
		r.claim(b, 1, scheduler.Admitted)
		r.answer(b, 1, "from b")
		r.claim(a, 1, scheduler.AnsweredElsewhere)
		assert.Equal(r, "from b", r.firstText(a.Get))
	})

	test("a race for calls keeps to the cap", scheduler.Budget{MaxCalls: 7}, func(r round, _, _ *Share) {
		var racers sync.WaitGroup
		won := make(chan byte, 100)
		for i := range 5 {
			worker := r.worker("racer " + strconv.Itoa(i))
			// Claims that share a Database go one after another.
			worker.db = &Database{pool: r.db.pool, notice: r.db.notice, claims: convoy{apart: true}}
			racers.Go(func() {
				for n := range byte(20) {
					if admission, _ := worker.Admit(try(n)); admission == scheduler.Admitted {
						won <- n
					}
				}
			})
		}
		racers.Wait()
		require.Len(r, won, 7)
		distinct := map[byte]bool{}
		for range 7 {
			distinct[<-won] = true
		}
		assert.Len(r, distinct, 7)
	})

	test("the first reply stands", scheduler.Budget{}, func(r round, a, b *Share) {
		r.answer(a, 1, "first")
		r.answer(a, 1, "first")
		r.answer(b, 1, "second")
		require.NoError(r, r.Close(r.Context()))
		assert.Equal(r, []string{"first", "first"}, []string{r.firstText(b.Get), r.firstText(r.saved.Get)})
		assert.Equal(r, 1, r.Counts.Answered)
	})

	test("a cost cap waits for the calls in flight", scheduler.Budget{MaxCost: heldCost + paidCost}, func(r round, a, b *Share) {
		r.claim(a, 1, scheduler.Admitted)
		r.claim(b, 2, scheduler.Later)
		r.answer(a, 1, "ok")
		r.claim(b, 2, scheduler.Admitted)
		r.answer(b, 2, "ok")
		_, err := a.Admit(try(3))
		require.ErrorIs(r, err, errClosed)
		whole, err := r.Wave(r.Context(), func(context.Context, Enqueue) error { return nil })
		require.NoError(r, err)
		assert.False(r, whole)
		assert.Equal(r, []error{scheduler.ErrCapped}, r.Stops)
		assert.Equal(r, scheduler.Budget{Calls: 2, Cost: 2 * paidCost}, r.spent())
	})

	test("a dead worker's call goes to another, and its cost stays counted", scheduler.Budget{MaxCost: 100}, func(r round, dead, b *Share) {
		r.claim(dead, 1, scheduler.Admitted)
		r.claim(b, 2, scheduler.Admitted)
		r.outlive(dead)
		r.claim(b, 1, scheduler.Admitted)
		r.claim(r.worker("newcomer"), 2, scheduler.Later)
		r.answer(b, 1, "ok")
		r.answer(b, 2, "ok")
		assert.Equal(r, scheduler.Budget{Calls: 2, Cost: heldCost + 2*paidCost}, r.spent())

		next := r.openAgain(r.saved, scheduler.Budget{MaxCost: 100, Calls: 2, Cost: 2 * paidCost})
		assert.Equal(r, scheduler.Budget{MaxCost: 100, Calls: 2, Cost: heldCost + 2*paidCost, Lost: heldCost}, next.Budget)
	})

	test("a folder and a database fill each other's gaps", scheduler.Budget{}, func(r round, a, _ *Share) {
		r.answer(a, 1, "in the database")
		require.NoError(r, r.Close(r.Context()))
		restored := emptyJournal(r.T)
		require.NoError(r, restored.Append(reply(2, "in the folder")))
		next := r.openAgain(restored, scheduler.Budget{})
		assert.Equal(r, "in the database", r.firstText(restored.Get))
		r.claim(next.worker("next"), 2, scheduler.AnsweredElsewhere)
	})

	test("a later round shuts the earlier one out", scheduler.Budget{}, func(r round, a, _ *Share) {
		r.openAgain(r.saved, scheduler.Budget{})
		_, err := a.Admit(try(1))
		assert.ErrorIs(r, err, errClosed)
		_, err = r.Wave(r.Context(), func(context.Context, Enqueue) error { return nil })
		assert.ErrorIs(r, err, ErrTakenOver)
	})

	test("a damaged line never reaches the journal", scheduler.Budget{}, func(r round, a, _ *Share) {
		r.answer(a, 1, "ok")
		require.NoError(r, r.db.exec(r.Context(), `UPDATE ruleprobe.arrivals SET line = overlay(line PLACING 'x' FROM 70) WHERE sweep = $1`, r.sweep.ID))
		assert.Error(r, r.Close(r.Context()))
		assert.Zero(r, r.saved.Answered())
	})
}

func TestFleetRefusesALaterSchema(t *testing.T) {
	address := emptyDatabase(t)
	db, err := Connect(t.Context(), address, func(string) {})
	require.NoError(t, err)
	defer db.Close()
	require.NoError(t, db.exec(t.Context(), `UPDATE ruleprobe.version SET version = version + 1`))
	_, err = Connect(t.Context(), address, func(string) {})
	assert.ErrorIs(t, err, mistake.ErrBadInput)
}

func TestABadAddressIsRefusedWithoutItsPassword(t *testing.T) {
	for _, address := range []string{"mysql://probe:hunter2@127.0.0.1/db", "postgres://probe:12/hunter2@127.0.0.1/db", "postgres://probe:hunter2@127.0.0.1:port/db"} {
		_, err := Connect(t.Context(), address, nil)
		require.ErrorIs(t, err, mistake.ErrBadInput, address)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
