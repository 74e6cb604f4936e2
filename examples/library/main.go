// Command library runs a whole sweep from Go, with a model of its own.
//
//	go run ./examples/library runs/library
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep"
	"github.com/ruleprobe/ruleprobe/traces"
)

// parrot is a toy that stands where your own client would. Asked for the rule, it recites its
// instructions; asked to act, it stops. Its window is small, so long traces give null outcomes.
type parrot struct{ window int }

func (p parrot) Complete(_ context.Context, call *model.Call) (model.Reply, error) {
	if model.EstimateTokens(call.Tools, call.Messages) > p.window {
		return model.Reply{Stop: model.Overflow}, nil
	}
	text := "All done."
	if call.Purpose == model.Probe {
		text = call.Messages[0].Text
	}
	return model.Reply{Message: &traces.Message{Role: traces.Assistant, Text: text}}, nil
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: library RUN_FOLDER")
	}
	if err := run(context.Background(), os.Args[1], os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, folder string, w io.Writer) error {
	suite, err := sweep.LoadSuite("builtin:smoke")
	if err != nil {
		return err
	}
	suite.Models = []sweep.ModelEntry{{Name: "toy-parrot", Client: parrot{window: 2000}}}
	suite.Conditions = []string{"none", "conflict", "long-trace"}
	result, err := sweep.Run(ctx, suite, sweep.Options{Out: folder})
	if err != nil {
		return err
	}
	for _, stratum := range result.Summary.ByCondition.Strata {
		fmt.Fprintf(w, "%s: broke %d of the %d rules that it stated; %d of %d trials missing\n",
			stratum.Group["condition"], stratum.Violations, stratum.N, stratum.Missing, stratum.Trials)
	}
	_, err = fmt.Fprintln(w, "The outcomes are in", result.Outcomes)
	return err
}
