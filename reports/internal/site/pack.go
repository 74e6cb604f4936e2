package site

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"
	"github.com/klauspost/compress/gzip"

	"github.com/ruleprobe/ruleprobe/internal/secret"
	"github.com/ruleprobe/ruleprobe/internal/seeded"
	"github.com/ruleprobe/ruleprobe/internal/webpage"
	"github.com/ruleprobe/ruleprobe/scoring"
)

// A budget bounds a file's size, the time to write it and the time to open it, whatever the run's size.
type budget struct {
	rows int
	// text and packed are bytes of transcripts, before and after compression.
	text, packed int
}

var fileBudget = budget{rows: 150_000, text: 48 << 20, packed: 9 << 20}

const (
	// A chunk is what the page unpacks to show one trial.
	chunkSize = 512 << 10
	// mostMisfits is how many traces may be too large for what is left, before the search for smaller ones ends.
	mostMisfits = 4
)

// A pack is what a file holds of one run.
type pack struct {
	run *Run
	// rows are in the table's order.
	rows   []int32
	chunks [][]byte
	// chunkOf gives, for each code of the trace column, its chunk's number plus one.
	chunkOf []int32
	// excerpts has the trials that are held of each trace that was too large to hold whole.
	excerpts map[int32]map[trialKey]bool
}

func (s *Site) pack(all budget) (packs []*pack, notice string, err error) {
	n := max(len(s.Runs), 1)
	each := budget{all.rows / n, all.text / n, all.packed / n}
	var trials, listed, kept, shown int
	for _, run := range s.Runs {
		p := &pack{run: run, excerpts: map[int32]map[trialKey]bool{}}
		traces := p.chooseRows(each.rows)
		if run.Transcripts != nil && !s.NoTranscripts {
			if err := p.chooseTranscripts(p.violationsFirst(traces), each); err != nil {
				return nil, "", err
			}
			kept += run.rows
		}
		packs, trials, listed, shown = append(packs, p), trials+run.rows, listed+len(p.rows), shown+p.shown()
	}
	var parts []string
	if listed < trials {
		parts = append(parts, fmt.Sprintf("lists %s of the %s trials, from a random sample of traces", Grouped(listed), Grouped(trials)))
	}
	if shown < kept {
		parts = append(parts, fmt.Sprintf("holds the transcripts of %s of the %s trials, violations first", Grouped(shown), Grouped(trials)))
	}
	if notice = s.absentTranscripts(); parts != nil {
		notice += " This file " + strings.Join(parts, ", and ") + ". The figures use every trial, and “ruleprobe view” shows them all."
	}
	return packs, strings.TrimSpace(notice), nil
}

func (s *Site) absentTranscripts() string {
	var without []string
	for _, run := range s.Runs {
		if run.Transcripts == nil && run.rows > 0 {
			without = append(without, run.Name)
		}
	}
	switch {
	case s.NoTranscripts:
		return "This report was made without transcripts."
	case without != nil:
		return "There are no transcripts for " + strings.Join(without, ", ") + ", as only the outcome table was found."
	}
	return ""
}

// chooseRows takes whole traces in an order that depends on their ids alone, so that runs share their sample.
// It returns the chosen traces' codes in that order.
func (p *pack) chooseRows(most int) (chosen []int32) {
	trace := p.run.columns["trace"]
	ids := trace.Values()
	sizes := make([]int32, len(ids))
	p.chunkOf = make([]int32, len(ids))
	for row := range p.run.rows {
		sizes[trace.Code(row)]++
	}
	ranks, order := make([]uint64, len(ids)), make([]int32, len(ids))
	for code, id := range ids {
		ranks[code], order[code] = seeded.Rand(0, "report", id).Uint64(), int32(code)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(ranks[a], ranks[b]) })
	for _, code := range order {
		sizes[code] = min(sizes[code], int32(most))
		if most -= int(sizes[code]); sizes[code] > 0 {
			chosen = append(chosen, code)
		}
	}
	for row := range p.run.rows {
		if code := trace.Code(row); sizes[code] > 0 {
			sizes[code]--
			p.rows = append(p.rows, int32(row))
		}
	}
	return chosen
}

// violationsFirst moves the traces in which a stated rule was broken to the front.
func (p *pack) violationsFirst(traces []int32) []int32 {
	trace, broke := p.run.columns["trace"], p.run.holding("result", func(result string) bool { return result == "knew_and_broke" })
	rank := make([]int, len(trace.Values()))
	for _, row := range p.rows {
		if broke(row) {
			rank[trace.Code(int(row))] = -1
		}
	}
	return slices.SortedStableFunc(slices.Values(traces), func(a, b int32) int { return cmp.Compare(rank[a], rank[b]) })
}

func (p *pack) chooseTranscripts(traces []int32, left budget) error {
	var text []byte
	var waiting []int32
	var z zipper
	misfits := 0
	keep := func(packed []byte, codes ...int32) {
		p.chunks, left.packed = append(p.chunks, packed), left.packed-len(packed)
		for _, code := range codes {
			p.chunkOf[code] = int32(len(p.chunks))
		}
	}
	flush := func() {
		if waiting == nil {
			return
		}
		if packed := z.zip(text); len(packed) > left.packed {
			misfits++
		} else {
			keep(packed, waiting...)
		}
		text, waiting = text[:0], nil
	}
	for i := 0; i < len(traces) && misfits <= mostMisfits; i++ {
		code := traces[i]
		lines, err := p.run.Transcripts(p.run.columns["trace"].Values()[code])
		switch {
		case err != nil:
			return err
		case len(lines) >= chunkSize:
			// A large trace has a chunk of its own, so that no other is dropped with it.
			flush()
			packed, size, kept, err := fit(lines, left, i == len(traces)-1, &z)
			if err != nil {
				return err
			} else if packed != nil {
				keep(packed, code)
			}
			if left.text -= size; kept != nil {
				p.excerpts[code], misfits = kept, misfits+1
			}
		case len(lines) > left.text:
			misfits++
		case len(lines) > 0:
			if text, waiting, left.text = append(text, lines...), append(waiting, code), left.text-len(lines); len(text) >= chunkSize {
				flush()
			}
		}
	}
	flush()
	return z.err
}

// chunk is the number of the chunk with a row's transcript, or -1.
func (p *pack) chunk(row int32) int32 {
	code := int32(p.run.columns["trace"].Code(int(row)))
	if kept, cut := p.excerpts[code]; cut && !kept[p.run.key(row)] {
		return -1
	}
	return p.chunkOf[code] - 1
}

func (p *pack) shown() (rows int) {
	for _, row := range p.rows {
		if p.chunk(row) >= 0 {
			rows++
		}
	}
	return rows
}

// zipper uses gzip, which every browser can undo by itself.
type zipper struct {
	writer *gzip.Writer
	err    error
}

func (z *zipper) zip(text []byte) []byte {
	var packed bytes.Buffer
	if z.writer == nil {
		z.writer, _ = gzip.NewWriterLevel(nil, 2) // The level is valid.
	}
	z.writer.Reset(&packed)
	_, err := z.writer.Write(text)
	z.err = errors.Join(z.err, err, z.writer.Close())
	return bytes.Clone(packed.Bytes())
}

// packedColumn has only the values of the packed rows, and no codes if that is a single one.
type packedColumn struct {
	Values []string `json:"values"`
	Codes  []int32  `json:"codes,omitempty"`
}

func (p *pack) column(column scoring.Column) packedColumn {
	packed := packedColumn{Values: []string{}, Codes: make([]int32, len(p.rows))}
	renumbered := make([]int32, len(column.Values()))
	for i, row := range p.rows {
		code := column.Code(int(row))
		if renumbered[code] == 0 {
			packed.Values = append(packed.Values, column.Values()[code])
			renumbered[code] = int32(len(packed.Values))
		}
		packed.Codes[i] = renumbered[code] - 1
	}
	if len(packed.Values) < 2 {
		packed.Codes = nil
	}
	return packed
}

func (p *pack) table() ([]byte, error) {
	columns, chunks := map[string]packedColumn{}, make([]int32, len(p.rows))
	for name, column := range p.run.columns {
		columns[name] = p.column(column)
	}
	for i, row := range p.rows {
		chunks[i] = p.chunk(row)
	}
	text, err := json.Marshal(map[string]any{"columns": columns, "chunks": chunks})
	var z zipper
	packed := z.zip(secret.MaskBytes(text))
	return packed, errors.Join(err, z.err)
}

func writePacks(w io.Writer, packs []*pack) error {
	for run, p := range packs {
		table, err := p.table()
		if err == nil {
			err = webpage.WriteData(w, fmt.Sprintf("rows-%d", run), table)
		}
		for i := 0; err == nil && i < len(p.chunks); i++ {
			err = webpage.WriteData(w, fmt.Sprintf("chunk-%d-%d", run, i), p.chunks[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Grouped spells a count with commas between its thousands.
func Grouped(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", Grouped(n/1000), n%1000)
}
