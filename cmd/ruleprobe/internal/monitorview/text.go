package monitorview

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/ruleprobe/ruleprobe/internal/safetext"
)

// WriteText prints the firings, and then the replays.
func (r *Report) WriteText(w io.Writer) error {
	var text strings.Builder
	fmt.Fprintf(&text, "Traces: %d. Steps: %d, of which %d failed.\n\n", len(r.Traces), r.Steps, r.FailedSteps)
	text.WriteString(r.firings())
	text.WriteString("\nFirings (and steps in alarm), by the gap between steps:\n")
	text.WriteString(r.replays())
	switch {
	case r.Untimed == 0:
	case len(r.Traces) == 1:
		text.WriteString("\nThe trace does not record the time of each step, so leaky can only be replayed at a cadence.\n")
	default:
		fmt.Fprintf(&text, "\n%d of the %d traces do not record the time of each step, so leaky leaves them out of \"recorded\".\n", r.Untimed, len(r.Traces))
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (r *Report) firings() string {
	const mostRows = 20
	var rows [][]string
	for _, trace := range r.Traces {
		for _, total := range r.Monitors {
			if alarms := trace.Monitors[total.Monitor]; alarms != nil && len(alarms.Fired) > 0 {
				rows = append(rows, []string{safetext.Line(trace.ID), total.Monitor, spans(alarms.Fired), spans(alarms.On)})
			}
		}
	}
	if len(rows) == 0 {
		return "No monitor fired on the steps as they were recorded.\n"
	}
	text := aligned([]string{"trace", "monitor", "fired at step", "alarm on at steps"}, rows[:min(len(rows), mostRows)])
	if len(rows) > mostRows {
		text += fmt.Sprintf("and %d more; --trace shows one trace, and --format json all\n", len(rows)-mostRows)
	}
	return text
}

func (r *Report) replays() string {
	header := []string{"monitor"}
	for _, replay := range r.Monitors[0].Replays {
		header = append(header, replay.Cadence)
	}
	var rows [][]string
	for _, total := range r.Monitors {
		row := []string{total.Monitor}
		for _, replay := range total.Replays {
			cell := "-"
			if replay.Firings != nil {
				cell = fmt.Sprintf("%d (%d)", *replay.Firings, *replay.AlarmSteps)
			}
			row = append(row, cell)
		}
		rows = append(rows, append(row, map[bool]string{true: "yes", false: "no"}[total.Moved]))
	}
	return aligned(append(header, "moved with the clock"), rows)
}

func aligned(header []string, rows [][]string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{header}, rows...) {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush() // A strings.Builder cannot fail.
	return text.String()
}

// spans spells 2, 3, 4, 9 as "2-4, 9".
func spans(steps []int) string {
	var parts []string
	for i := 0; i < len(steps); i++ {
		first := steps[i]
		for i+1 < len(steps) && steps[i+1] == steps[i]+1 {
			i++
		}
		part := strconv.Itoa(first)
		if steps[i] != first {
			part += "-" + strconv.Itoa(steps[i])
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}
