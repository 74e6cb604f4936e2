package fill

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	json "github.com/go-json-experiment/json/v1"
	"github.com/klauspost/compress/zstd"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
	"github.com/ruleprobe/ruleprobe/sweep/internal/trials"
	"github.com/ruleprobe/ruleprobe/traces"
)

const largestJob = 1 << 30

// jobHeader is the first line of a job. The trace follows it, in the native format.
type jobHeader struct {
	Labels *opportunity.Labels
	// Samples lists the samples to run of each step. It is nil for all.
	Samples  map[int][]int
	Variants journal.TaskVariants
	// Rated lists the trials whose action only raters could decide.
	Rated []model.Trial
	// Requests is a digest of the trials' first calls. A worker that would make others makes none.
	Requests []byte
}

var (
	packer   = sync.OnceValues(func() (*zstd.Encoder, error) { return zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1)) })
	unpacker = sync.OnceValues(func() (*zstd.Decoder, error) { return zstd.NewReader(nil, zstd.WithDecoderMaxMemory(largestJob)) })
)

func pack(d *trials.Design, labels *opportunity.Labels, found []opportunity.Opportunity, models store.Models, only blockSet) ([]byte, error) {
	trace := found[0].Trace
	p := jobHeader{Labels: labels.OnTrace(trace.ID), Variants: d.Variants[trace.Task], Rated: slices.Collect(maps.Keys(d.Rated[trace.ID]))}
	if only != nil {
		p.Samples = map[int][]int{}
		for _, o := range found {
			for sample := range d.Samples {
				if only[blockKey{place{trace.ID, o.Step}, sample}] && !slices.Contains(p.Samples[o.Step], sample) {
					p.Samples[o.Step] = append(p.Samples[o.Step], sample)
				}
			}
		}
	}
	var text bytes.Buffer
	encoder, err := packer()
	if err == nil {
		p.Requests, err = firstRequests(d, found, models, only)
	}
	if err = errors.Join(err, json.NewEncoder(&text).Encode(p), traces.Write(&text, trace)); err != nil {
		return nil, err
	}
	return encoder.EncodeAll(text.Bytes(), nil), nil
}

func firstRequests(d *trials.Design, found []opportunity.Opportunity, models store.Models, only blockSet) ([]byte, error) {
	digest, nothing := sha256.New(), journal.Empty()
	err := d.Visit(found, models, nil, func(t *trials.Trial) error {
		if !only.has(t) {
			return nil
		}
		t.AlwaysProbe = true
		next, _, err := t.Next(nothing, nil)
		for _, r := range next {
			digest.Write(r.ID[:])
		}
		return err
	})
	return digest.Sum(nil), err
}

// unpacked is a job as a worker runs it.
type unpacked struct {
	design trials.Design
	found  []opportunity.Opportunity
	only   blockSet
}

func unpack(d *trials.Design, rules *opportunity.Rules, payload []byte, models store.Models) (*unpacked, error) {
	p, trace, err := readJob(payload)
	if err != nil {
		return nil, err
	}
	u := &unpacked{design: *d}
	u.design.Variants, u.design.Rated = journal.Variants{trace.Task: p.Variants}, trials.Rated{}
	for _, id := range p.Rated {
		u.design.Rated.Add(trace.ID, id)
	}
	if p.Samples != nil {
		u.only = blockSet{}
	}
	for step, samples := range p.Samples {
		for _, sample := range samples {
			u.only[blockKey{place{trace.ID, step}, sample}] = true
		}
	}
	if u.found, err = rules.Find(trace, p.Labels); err != nil {
		return nil, err
	}
	requests, err := firstRequests(&u.design, u.found, models, u.only)
	if err == nil && !bytes.Equal(requests, p.Requests) {
		err = fmt.Errorf("a worker would make other requests of trace %q than the coordinator does; give both the same build of ruleprobe", trace.ID)
	}
	return u, err
}

func readJob(payload []byte) (p jobHeader, trace *traces.Trace, err error) {
	decoder, err := unpacker()
	if err == nil {
		payload, err = decoder.DecodeAll(payload, nil)
	}
	first, rest, _ := bytes.Cut(payload, []byte("\n"))
	if err = errors.Join(err, json.Unmarshal(first, &p)); err != nil {
		return p, nil, err
	}
	for trace, err := range traces.Decode("job.jsonl", bytes.NewReader(rest), traces.Options{}) {
		return p, trace, err
	}
	return p, nil, errors.New("the job holds no trace")
}
