package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
)

// patience is how long a command may go on after a signal. Most get no time, since one that reads
// from a pipe would take the end of its interrupted writer for the end of its input.
var patience atomic.Int64

const (
	toTidyUp       = int64(800 * time.Millisecond)
	untilCallsLand = math.MaxInt64
)

// interrupted is every command's context.
var interrupted, interrupt = context.WithCancel(context.Background())

var heeded = make(chan os.Signal, 2)

// heedSignals ends that context at the first signal, and the process when patience runs out or at the second.
func heedSignals() {
	signal.Notify(heeded, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-heeded
		if wait := patience.Load(); wait > 0 {
			if interrupt(); wait == untilCallsLand {
				fmt.Fprintln(os.Stderr, "\nWaiting for the calls in flight. Press Ctrl-C again to quit without them.")
			}
			select {
			case <-heeded:
			case <-time.After(time.Duration(wait)):
			}
		}
		quit(exitInterrupted)
	}()
}

func quit(code int) {
	atomicfile.Abandon()
	os.Exit(code)
}

// drainOnInterrupt has the first signal wait for the calls in flight, until the function that it returns is called.
func drainOnInterrupt(cmd *cobra.Command) (context.Context, func()) {
	patience.Store(untilCallsLand)
	return cmd.Context(), func() { patience.Store(toTidyUp) }
}
