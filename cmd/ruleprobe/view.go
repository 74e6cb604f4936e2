package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/loopback"
	"github.com/ruleprobe/ruleprobe/sweep"
)

func newViewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "view RUN...",
		Short: "Serve the report on this machine, with every trial and transcript",
		Long: `Serve the same page as report writes, on 127.0.0.1, until Ctrl-C. Use it for a run that is too large to embed,
and for one in progress: reloading the page shows the replies that have come since.`,
		Example: `  ruleprobe view run
  ruleprobe view baseline run --port 8080`,
		Args: cobra.MinimumNArgs(1),
	}
	flags := newReportFlags(cmd)
	port := portFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		patience.Store(toTidyUp)
		ctx := cmd.Context()
		server, err := loopback.Listen(*port)
		if err != nil {
			return err
		}
		live := &liveReport{open: func(ctx context.Context) (*openReport, error) { return flags.open(ctx, args) }}
		if err := live.refresh(ctx); err != nil {
			return errors.Join(err, server.Close())
		}
		warn(cmd, live.current.Warnings()...)
		fmt.Fprintln(cmd.OutOrStdout(), server.URL())
		fmt.Fprintln(cmd.ErrOrStderr(), "Open that address in a browser. Ctrl-C stops the server.")
		err = server.Serve(ctx, live)
		live.mutex.Lock()
		return errors.Join(err, live.current.close())
	}
	return cmd
}

// liveReport reads its runs again when the page is loaded, if they have changed.
type liveReport struct {
	open    func(context.Context) (*openReport, error)
	mutex   sync.RWMutex
	current *openReport
	handler http.Handler
}

func (l *liveReport) refresh(ctx context.Context) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	old := l.current
	if old != nil && !slices.ContainsFunc(old.runs, (*sweep.Opened).Changed) {
		return nil
	}
	fresh, err := l.open(ctx)
	if err != nil {
		return err
	}
	handler, err := fresh.Handler()
	if err != nil {
		return errors.Join(err, fresh.close())
	}
	if l.current, l.handler = fresh, handler; old != nil {
		return old.close()
	}
	return nil
}

func (l *liveReport) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/" {
		if err := l.refresh(r.Context()); err != nil {
			http.Error(w, "The run has changed, and could not be read again: "+err.Error(), http.StatusInternalServerError)
			return
		}
	}
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	l.handler.ServeHTTP(w, r)
}
