//go:build unix

package speed

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/benchmarks/speed/internal/workload"
)

// writeSuite writes traces of so many steps, and one rule with each `when`.
func (h *bench) writeSuite(traces, steps int, whens ...string) {
	var rules []object
	for i, when := range whens {
		rules = append(rules, object{
			"id": fmt.Sprint("keep-", i), "statement": "A release that has passed is final.", "implication": "Leave it alone.",
			"when": when, "violation": `action.commands.exists(c, c.program == "rm")`, "probe": object{"accept": []string{workload.Accepted}},
		})
	}
	require.NoError(h, workload.WriteJSON(filepath.Join(h.folder, "rules.yaml"), object{"rules": rules}))
	require.NoError(h, workload.WriteJSON(filepath.Join(h.folder, "suite.yaml"), object{
		"traces": []string{"traces.jsonl"}, "rules": []string{"rules.yaml"}, "models": []string{"sim/careful"},
	}))
	require.NoError(h, workload.WriteLines(filepath.Join(h.folder, "traces.jsonl"), traces, func(n int) object {
		return object{"id": fmt.Sprintf(workload.TraceID, n), "tools": workload.Tools, "messages": workload.Conversation(n, steps)}
	}))
}

func (h *bench) writeStrata(strata int) {
	table := []byte("task,trace,opportunity,model,probe_correct,violated,part\n")
	for row := range 20 * strata {
		table = fmt.Appendf(table, "t%[1]d,t%[1]d,o%[1]d,%c,1,%d,p%d\n", row/2, 'a'+row%2, row%7/6, row/20)
	}
	require.NoError(h, os.WriteFile(filepath.Join(h.folder, "table.csv"), table, 0o600))
}

func BenchmarkTenTimesTheSize(b *testing.B) {
	const gateInconclusive = 5
	h := newBench(b, 0)
	steps := func(n int) { h.writeSuite(1, n, "true") }
	rulePerTask := func(n int) {
		var whens []string
		for task := range n {
			whens = append(whens, fmt.Sprintf(`trace.task == "`+workload.TraceID+`" && last.role == "tool"`, task))
		}
		h.writeSuite(n, 2, whens...)
	}
	for _, job := range []struct {
		name    string
		write   func(size int)
		size    int
		command string
	}{
		{"plan", steps, 400, "plan suite.yaml"},
		{"typed-state", steps, 200, "plan suite.yaml --overlay typed-state"},
		{"memory", steps, 200, "plan suite.yaml --overlay memory"},
		{"ledger", steps, 200, "plan suite.yaml --overlay ledger"},
		{"risk-hints", steps, 200, "plan suite.yaml --overlay risk-hints"},
		{"run", steps, 200, "run suite.yaml --out run"},
		{"find", rulePerTask, 250, "find suite.yaml"},
		{"compare", h.writeStrata, 1000, "compare table.csv --a a --b b --by part"},
		{"gate", h.writeStrata, 1000, "gate table.csv --a a --b b --by part"},
		{"score", h.writeStrata, 1000, "score table.csv --by part"},
		{"report", h.writeStrata, 1000, "report table.csv --a a --b b --by part --out report.html"},
	} {
		b.Run(job.name, func(b *testing.B) {
			at := func(size int) time.Duration {
				job.write(size)
				require.NoError(b, os.RemoveAll(filepath.Join(h.folder, "run")))
				cmd := h.command(strings.Fields(job.command)...)
				output, _ := cmd.CombinedOutput()
				require.Contains(b, []int{0, gateInconclusive}, cmd.ProcessState.ExitCode(), "%s", output)
				return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			}
			before, large, after := at(job.size), at(10*job.size), at(job.size)
			(&bench{B: b}).report(map[string]float64{"times-the-CPU": ratio(2*large, before+after)})
		})
	}
}

// BenchmarkConvertMemory writes its traces piece by piece, since a child's peak memory starts at its parent's.
func BenchmarkConvertMemory(b *testing.B) {
	h, turn := newBench(b, 0), `,{"role":"assistant","content":"More."},{"role":"user","content":"`+strings.Repeat("log ", 750)+`"}`
	peak := func(megabytes int) float64 {
		parts := []io.Reader{strings.NewReader(`{"id":"long","messages":[{"role":"user","content":"Go."}`)}
		for range megabytes * 1e6 / len(turn) {
			parts = append(parts, strings.NewReader(turn))
		}
		cmd := h.command("convert", "/dev/stdin", "--out", "converted.jsonl")
		cmd.Stdin = io.MultiReader(append(parts, strings.NewReader("]}"))...)
		return measure(b, cmd).mib
	}
	small, large := peak(20), peak(200)
	h.report(map[string]float64{"times-the-memory": large / small, "MiB-for-200MB": large})
}

// BenchmarkInterrupt times how long a run takes to end on Ctrl-C while it counts its calls, in a short trace and a long one.
func BenchmarkInterrupt(b *testing.B) {
	h, figures := newBench(b, 0), map[string]float64{}
	for _, steps := range []int{400, 4000} {
		h.writeSuite(1, steps, "true")
		cmd := h.command("run", "suite.yaml", "--samples", "1000", "--out", "run")
		require.NoError(b, cmd.Start())
		time.Sleep(time.Second)
		began := time.Now()
		require.NoError(b, cmd.Process.Signal(os.Interrupt))
		require.Error(b, cmd.Wait())
		require.Equal(b, 130, cmd.ProcessState.ExitCode())
		figures[fmt.Sprintf("s-at-%d-steps", steps)] = time.Since(began).Seconds()
	}
	h.report(figures)
}
