package store

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"maps"
	"slices"
	"sync"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/probe/model/sim"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/traces"
)

const SimProvider = "sim"

// Spec names a model, with its price and limits.
type Spec struct {
	Name string
	provider.Config
	Judge bool
	// Price is nil if it is not known.
	Price *Price
	// These limit the endpoint. Where models share one, the lowest holds.
	Concurrency                        int
	RequestsPerMinute, TokensPerMinute float64
	// Client, if set, answers in place of a provider.
	Client model.Model
	// File and Line are where it was written. Line is 0 if it came from a flag or a program.
	File string
	Line int
}

// Mistake blames the place where the model was named.
func (s Spec) Mistake(format string, args ...any) error {
	if s.Line == 0 {
		return mistake.New(format, args...)
	}
	return mistake.At(s.File, s.Line, format, args...)
}

// Model is a resolved Spec. It needs no key until it is connected.
type Model struct {
	Spec
	// Identity covers whatever can change the model's replies.
	Identity [sha256.Size]byte
	// Settings is the params as JSON.
	Settings string
	// material is a digest, for each rule, of what a simulator answers from.
	material map[string][sha256.Size]byte
	// Batched means that this run buys the model's replies by batch jobs.
	Batched bool
	// Listed is what the built-in table says of the model, if anything.
	Listed provider.Listing
	// Tokenizer names the one that counts its likely tokens. It is empty while they are estimated.
	Tokenizer string
}

// Resolve uses simulation only for a simulator.
func Resolve(given Spec, simulation sim.Config) (*Model, error) {
	e := &Model{Spec: given}
	var err error
	switch {
	case e.Name == "":
		err = errors.New("it needs a provider and a model")
	case e.Client != nil:
		e.Model = cmp.Or(e.Model, e.Name)
	case e.Provider == "":
		err = errors.New("write it as provider/model, such as openai/gpt-6-luna or sim/careful")
	case e.Simulated() && e.Judge:
		err = errors.New("a simulator cannot be the judge")
	case e.Simulated():
		e.Price = cmp.Or(e.Price, free)
		simulation.Profile, simulation.Params = e.Model, e.Params
		e.Client, err = sim.New(simulation)
		e.material = materialOf(simulation.Rules)
	default:
		e.Config, err = e.Resolve()
		e.Listed, _ = e.Listing()
		e.Price = cmp.Or(e.Price, listedPrice(e.Listed))
	}
	if !areAmounts(float64(e.Concurrency), e.RequestsPerMinute, e.TokensPerMinute) {
		err = errors.New("its limits cannot be negative or infinite")
	}
	if err = cmp.Or(err, e.Price.check()); err == nil {
		e.Identity, err = identityOf(e.Spec, simulation.Seed)
	}
	if err != nil {
		return nil, fmt.Errorf("model %q: %w", e.Name, err)
	}
	if cache, _ := e.Params["cache_control"].(map[string]any); cache["ttl"] == "1h" {
		e.Price = e.Price.forHourCache()
	}
	Settings, _ := json.Marshal(e.Params) // identityOf has encoded them already.
	if e.Settings = string(Settings); len(e.Params) == 0 {
		e.Settings = "{}"
	}
	return e, nil
}

// identityOf leaves out the key, prices and limits, which change no reply. The base URL stays in:
// another server may hold other weights under the same name.
func identityOf(e Spec, seed int64) ([sha256.Size]byte, error) {
	if e.Provider != SimProvider {
		seed = 0
	}
	// An empty map and none must give one identity.
	params, headers := e.IdentifyingParams(), map[string]string{}
	maps.Copy(headers, e.Headers)
	text, err := json.Marshal([]any{e.Name, e.Judge, e.Provider, e.Model, e.BaseURL, e.API, e.Reasoning, params, headers, seed})
	return sha256.Sum256(text), err
}

func materialOf(rules *opportunity.Rules) map[string][sha256.Size]byte {
	digests := map[string][sha256.Size]byte{}
	for _, rule := range rules.All() {
		text := fmt.Appendf(nil, "%q%q%q%q", rule.Statement, rule.Implication, rule.Examples.Right, rule.Examples.Wrong)
		for _, examples := range [][]opportunity.Example{rule.Examples.Violates, rule.Examples.Complies} {
			text = append(text, '|')
			for _, example := range examples {
				text = fmt.Appendf(text, "%x", example.Message().Digest())
			}
		}
		digests[rule.ID] = sha256.Sum256(text)
	}
	return digests
}

func (e *Model) Simulated() bool { return e.Provider == SimProvider }

// Endpoint names what the model's limits apply to.
func (e *Model) Endpoint() string {
	if e.Simulated() {
		return SimProvider
	}
	return cmp.Or(e.BaseURL, e.Name)
}

// CallID is the same for calls that may share a reply. Journals are keyed by it, so it must never change.
func (e *Model) CallID(call *model.Call) journal.ID { return e.idOf(call, e.Simulated()) }

// SharedID is the same for calls that a real model would answer once. A simulator answers each trial on its own,
// to plant each rule's rate, but is planned and priced as the model that it stands in for.
func (e *Model) SharedID(call *model.Call) journal.ID { return e.idOf(call, false) }

func (e *Model) IdentityText() string { return hex.EncodeToString(e.Identity[:8]) }

// idHead is what an id covers before the messages.
type idHead struct {
	Identity, tools [sha256.Size]byte
	sample          uint64
}

var digestBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (e *Model) idOf(call *model.Call, byTrial bool) journal.ID {
	head, start := idHead{e.Identity, call.Tools.Digest(), uint64(call.Trial.Sample)}, sha256.New()
	start.Write(binary.LittleEndian.AppendUint64(slices.Concat(head.Identity[:], head.tools[:]), head.sample))
	sum := traces.Fold(head, call.Messages, start.(hash.Cloner), func(before hash.Cloner, more []*traces.Message) hash.Cloner {
		after, err := before.Clone()
		if err != nil {
			panic(err) // SHA-256 can always be cloned.
		}
		text := digestBuffers.Get().(*[]byte)
		defer digestBuffers.Put(text)
		*text = (*text)[:0]
		for _, m := range more {
			digest := m.Digest()
			*text = append(*text, digest[:]...)
		}
		after.Write(*text)
		return after
	})
	// An episode's steps are draws of their own, apart from its branches' and from other tasks'.
	if call.Task != "" {
		fmt.Fprintf(sum, "%q%q", call.Purpose, call.Task)
	}
	if byTrial && call.Task != "" {
		moves := call.Moves()
		for _, slip := range append(moves.Slips, model.Slip{Action: moves.Aside}) {
			fmt.Fprintf(sum, "%q%x", slip.Rule, slip.Action.Digest())
		}
	}
	if call.Recorded != nil {
		fmt.Fprintf(sum, "recorded %x", call.Recorded.Digest())
	}
	// A simulator answers from the trial's identity, so equal requests of two trials are not alike to it.
	if t := call.Trial; byTrial {
		material := e.material[t.Rule]
		fmt.Fprintf(sum, "%q%q%q%q%s", t.Opportunity, t.Rule, t.Condition, t.Overlay, material[:])
	}
	return journal.ID(sum.Sum(nil))
}
