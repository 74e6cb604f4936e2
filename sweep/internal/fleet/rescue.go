package fleet

import (
	"context"
	"time"
)

// Lease is how long a worker may be silent before its jobs and claims go to others. It is a variable so
// that tests need not wait. River's own rescue goes by a job's age, which cannot tell a long job from a dead one.
var Lease = 15 * time.Second

const beatsPerLease = 8

// rescuer frees what dead workers held. Every process of the fleet has one.
type rescuer struct {
	db *Database
	// The database has been in reach from since to last. Before a whole lease of that, silence proves nothing.
	since, last time.Time
}

func (r *rescuer) rescue(ctx context.Context) error {
	var restarted bool
	if err := r.db.scan(ctx, []any{&restarted}, `SELECT now() - pg_postmaster_start_time() < $1`, Lease); err != nil {
		return err
	}
	now := time.Now()
	if now.Sub(r.last) > Lease/2 {
		r.since = now
	}
	if r.last = now; restarted || now.Sub(r.since) < Lease {
		return nil
	}
	if err := r.db.exec(ctx, `DELETE FROM ruleprobe.workers WHERE seen < now() - $1::interval`, Lease); err != nil {
		return err
	}
	// A dead worker's calls may have been billed, so what they hold of a cost cap is not given back.
	err := r.db.exec(ctx, `
		UPDATE ruleprobe.calls SET charged = 0 WHERE worker IS NOT NULL AND worker NOT IN (SELECT id FROM ruleprobe.workers);
		SELECT ruleprobe.release(worker, NULL, NULL)
		FROM (SELECT DISTINCT worker FROM ruleprobe.calls WHERE worker IS NOT NULL EXCEPT SELECT id FROM ruleprobe.workers) dead`)
	if err != nil {
		return err
	}
	return r.db.exec(ctx, handBack+` NOT IN (SELECT id FROM ruleprobe.workers)`)
}

// handBack ends with the worker that a running job is with. A trace that kills every worker that takes it is given up in the end.
const handBack = `
	UPDATE ruleprobe.river_job SET
		state = (CASE WHEN attempt < max_attempts THEN 'available' ELSE 'discarded' END)::ruleprobe.river_job_state,
		finalized_at = CASE WHEN attempt >= max_attempts THEN now() END
	WHERE state = 'running' AND attempted_by[cardinality(attempted_by)]`
