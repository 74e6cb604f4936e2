//go:build linux

// Command peers gives ruleprobe, Inspect AI and promptfoo the same calls against one loopback server, and prints the
// table of docs/speed.md. Run it with `make bench-peers` on an idle Linux machine.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ruleprobe/ruleprobe/benchmarks/speed/internal/workload"
)

// plan is the size of a comparison.
type plan struct{ traces, disruptedTraces, logs int }

func main() {
	var err error
	if os.Getenv(meterVariable) != "" {
		err = meter(os.Args[1:])
	} else {
		err = command()
	}
	if err != nil {
		log.Fatal(err)
	}
}

func command() error {
	var p plan
	program := flag.String("ruleprobe", "bin/ruleprobe", "the built program")
	installed := flag.String("peers", ".cache/peers", "the folder that install.sh filled")
	// Inspect writes its log less often from 1,000 samples up, so a smaller run would be unfair to it.
	flag.IntVar(&p.traces, "traces", 125, "traces in a timed run, at 8 calls each")
	flag.IntVar(&p.disruptedTraces, "disrupted-traces", 30, "traces in a run that is killed or meets faults")
	flag.IntVar(&p.logs, "logs", workload.LongPrompt, "logs of 3 KB in each prompt")
	flag.Parse()
	if p.traces < 2 || p.disruptedTraces < 1 || p.logs < 0 {
		return errors.New("-traces must be at least 2, -disrupted-traces at least 1, and -logs at least 0")
	}
	var err error
	for _, path := range []*string{program, installed} {
		if *path, err = filepath.Abs(*path); err != nil {
			return err
		}
	}
	// The folder is kept after an error, which names the run to look at.
	folder, err := os.MkdirTemp("", "peers-")
	if err != nil {
		return err
	}
	b := bench{newServer(), folder}
	defer b.server.close()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, time.Hour)
	defer cancel()

	r, err := b.compare(ctx, p, []tool{ruleprobe(*program), inspect(*installed), promptfoo(*installed)})
	if err != nil {
		return err
	}
	if hosts := b.server.refusedHosts(); len(hosts) > 0 {
		log.Print("refused to pass on requests for ", strings.Join(hosts, ", "))
	}
	fmt.Print(r.markdown())
	return errors.Join(r.checkTarget(), os.RemoveAll(folder))
}

// compare takes ruleprobe as the first of the tools.
func (b bench) compare(ctx context.Context, p plan, tools []tool) (results, error) {
	var jobs [3]job
	for i, traces := range []int{1, p.traces, p.disruptedTraces} {
		var err error
		if jobs[i], err = b.record(ctx, tools[0], job{traces: traces, logs: p.logs}); err != nil {
			return results{}, err
		}
	}
	small, large, disrupted := jobs[0], jobs[1], jobs[2]
	r := results{sizes{small.calls(), large.calls(), disrupted.calls()}, make([]column, len(tools))}

	// These runs are mostly waiting, so they go side by side. They also warm the disk cache for those that are timed.
	waiting, waitingCtx := errgroup.WithContext(ctx)
	for i, t := range tools {
		r.columns[i].name = t.name
		waiting.Go(func() (err error) {
			r.columns[i].faults, err = b.faults(waitingCtx, t, disrupted)
			return err
		})
	}
	if err := waiting.Wait(); err != nil {
		return r, err
	}
	for i, t := range tools {
		var err error
		if r.columns[i].kill, err = b.kill(ctx, t, disrupted); err != nil {
			return r, err
		}
	}

	for i, t := range tools {
		var err error
		if r.columns[i].small, err = b.typical(ctx, t, small, false); err != nil {
			return r, err
		}
		if r.columns[i].large, err = b.typical(ctx, t, large, true); err != nil {
			return r, err
		}
	}
	return r, nil
}
