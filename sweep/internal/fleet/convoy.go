package fleet

import (
	"context"
	"sync"

	"github.com/jackc/pgx/v5"
)

// convoy sends the queries that gather during one round trip together in the next. A busy worker then
// takes few round trips and disk flushes, and an idle one waits for nothing.
type convoy struct {
	// apart gives each query a transaction of its own, so that none holds its locks while another waits.
	apart bool

	mu      sync.Mutex
	waiting []*query
	moving  bool
}

type query struct {
	sql  string
	args []any
	into []any
	done chan error
}

// scan is Database.scan, but cannot be given up: its caller must know whether the query took effect.
func (c *convoy) scan(db *Database, into []any, sql string, args ...any) error {
	q := &query{sql: sql, args: args, into: into, done: make(chan error, 1)}
	c.mu.Lock()
	if c.waiting = append(c.waiting, q); !c.moving {
		c.moving = true
		go c.move(db)
	}
	c.mu.Unlock()
	return <-q.done
}

func (c *convoy) move(db *Database) {
	for queries := c.take(); queries != nil; queries = c.take() {
		err := db.persist(context.Background(), func(ctx context.Context) error { return db.pool.SendBatch(ctx, c.batchOf(queries)).Close() })
		for _, q := range queries {
			q.done <- err
		}
	}
}

func (c *convoy) take() (queries []*query) {
	c.mu.Lock()
	defer c.mu.Unlock()
	queries, c.waiting, c.moving = c.waiting, nil, c.waiting != nil
	return queries
}

func (c *convoy) batchOf(queries []*query) *pgx.Batch {
	batch := &pgx.Batch{}
	for _, q := range queries {
		if c.apart {
			batch.Queue("BEGIN")
		}
		batch.Queue(q.sql, q.args...).QueryRow(func(row pgx.Row) error { return row.Scan(q.into...) })
		if c.apart {
			batch.Queue("COMMIT")
		}
	}
	return batch
}
