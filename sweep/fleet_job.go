package sweep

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
	"go.yaml.in/yaml/v4"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

const largestJob = 1 << 30

// sweepSpec is what all jobs of a fleet's sweep share. It names no file, and holds no key.
type sweepSpec struct {
	Suite Suite
	Rules []opportunity.File
	// Lanes are the endpoints of the models under test.
	Lanes []string
	// Width is about how many calls one job can have in flight.
	Width int
}

func readSpec(text []byte) (*sweepSpec, error) {
	spec, decoder := &sweepSpec{}, json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(spec); err != nil {
		return nil, err
	}
	for i := range spec.Suite.Models {
		if err := restoreParams(&spec.Suite.Models[i]); err != nil {
			return nil, err
		}
	}
	return spec, restoreParams(spec.Suite.Judge)
}

// restoreParams gives numbers the types that they have in a suite. As floats, large seeds would change.
func restoreParams(e *ModelEntry) error {
	if e == nil || e.Params == nil {
		return nil
	}
	text, err := json.Marshal(e.Params)
	e.Params = nil
	return errors.Join(err, yaml.Load(text, &e.Params))
}

// jobHeader is the first line of a job. The trace follows it, in the native format.
type jobHeader struct {
	Labels *opportunity.Labels
	// Samples lists the samples to run of each step. It is nil for all.
	Samples  map[int][]int
	Variants taskVariants
	// Rated lists the trials whose action only raters could decide.
	Rated []model.Trial
	// Requests is a digest of the trials' first calls. A worker that would make others makes none.
	Requests []byte
}

var (
	packer   = sync.OnceValues(func() (*zstd.Encoder, error) { return zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1)) })
	unpacker = sync.OnceValues(func() (*zstd.Decoder, error) { return zstd.NewReader(nil, zstd.WithDecoderMaxMemory(largestJob)) })
)

func (j *job) pack(found []opportunity.Opportunity, entries []*entry, only blockSet) ([]byte, error) {
	trace := found[0].Trace
	p := jobHeader{Labels: j.labels.OnTrace(trace.ID), Variants: j.variants[trace.Task], Rated: slices.Collect(maps.Keys(j.rated[trace.ID]))}
	if only != nil {
		p.Samples = map[int][]int{}
		for _, o := range found {
			for sample := range j.suite.Samples {
				if only[blockKey{place{trace.ID, o.Step}, sample}] && !slices.Contains(p.Samples[o.Step], sample) {
					p.Samples[o.Step] = append(p.Samples[o.Step], sample)
				}
			}
		}
	}
	var text bytes.Buffer
	encoder, err := packer()
	if err == nil {
		p.Requests, err = j.firstRequests(found, entries, only)
	}
	if err = errors.Join(err, json.NewEncoder(&text).Encode(p), traces.Write(&text, trace)); err != nil {
		return nil, err
	}
	return encoder.EncodeAll(text.Bytes(), nil), nil
}

func (j *job) firstRequests(found []opportunity.Opportunity, entries []*entry, only blockSet) ([]byte, error) {
	digest := sha256.New()
	for t, err := range j.trials(found, entries, ignoreLeftOut) {
		if err == nil && only.has(t) {
			t.AlwaysProbe = true
			_, err = t.advance(func(r request) (*model.Reply, error) {
				digest.Write(r.id[:])
				return nil, nil
			})
		}
		if err != nil {
			return nil, err
		}
	}
	return digest.Sum(nil), nil
}

// unpacked is a job as a worker runs it.
type unpacked struct {
	*job
	found []opportunity.Opportunity
	only  blockSet
}

func (j *job) unpack(payload []byte, entries []*entry) (*unpacked, error) {
	p, trace, err := readJob(payload)
	if err != nil {
		return nil, err
	}
	u := &unpacked{job: new(*j)}
	u.variants, u.rated = variants{trace.Task: p.Variants}, ratedTrials{}
	for _, id := range p.Rated {
		u.rated.add(trace.ID, id)
	}
	if p.Samples != nil {
		u.only = blockSet{}
	}
	for step, samples := range p.Samples {
		for _, sample := range samples {
			u.only[blockKey{place{trace.ID, step}, sample}] = true
		}
	}
	if u.found, err = j.rules.Find(trace, p.Labels); err != nil {
		return nil, err
	}
	requests, err := u.firstRequests(u.found, entries, u.only)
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
