package sweep

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"maps"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/sim"
	"github.com/ruleprobe/ruleprobe/sweep/internal/journal"
	"github.com/ruleprobe/ruleprobe/traces"
)

const simProvider = "sim"

// entry is a resolved ModelEntry.
type entry struct {
	ModelEntry
	isJudge bool
	// identity covers whatever can change the entry's replies.
	identity [sha256.Size]byte
	// settings is the params as JSON.
	settings string
	// material is a digest, for each rule, of what a simulator answers from.
	material map[string][sha256.Size]byte
	// batched means that this run buys the entry's replies by batch jobs.
	batched bool
}

func resolveEntry(given ModelEntry, isJudge bool, simulation sim.Config) (*entry, error) {
	e := &entry{ModelEntry: given.split(), isJudge: isJudge}
	e.Name = e.String()
	var err error
	switch {
	case e.Name == "":
		err = errors.New("it needs a provider and a model")
	case e.Client != nil:
		e.Model = cmp.Or(e.Model, e.Name)
	case e.Provider == "":
		err = errors.New("write it as provider/model, such as openai/gpt-5 or sim/careful")
	case e.simulated() && isJudge:
		err = errors.New("a simulator cannot be the judge")
	case e.simulated():
		e.Price = cmp.Or(e.Price, free)
		simulation.Profile, simulation.Params = e.Model, e.Params
		e.Client, err = sim.New(simulation)
		e.material = materialOf(simulation.Rules)
	default:
		e.Config, err = e.Resolve()
	}
	if !areAmounts(float64(e.Concurrency), e.RequestsPerMinute, e.TokensPerMinute) {
		err = errors.New("its limits cannot be negative or infinite")
	}
	if err = cmp.Or(err, e.Price.check()); err == nil {
		e.identity, err = identityOf(e.ModelEntry, isJudge, simulation.Seed)
	}
	if err != nil {
		return nil, fmt.Errorf("model %q: %w", e.Name, err)
	}
	if cache, _ := e.Params["cache_control"].(map[string]any); cache["ttl"] == "1h" {
		e.Price = e.Price.forHourCache()
	}
	settings, _ := json.Marshal(e.Params) // identityOf has encoded them already.
	if e.settings = string(settings); len(e.Params) == 0 {
		e.settings = "{}"
	}
	return e, nil
}

// identityOf leaves out the key, prices and limits, which change no reply. The base URL stays in:
// another server may hold other weights under the same name.
func identityOf(e ModelEntry, isJudge bool, seed int64) ([sha256.Size]byte, error) {
	if e.Provider != simProvider {
		seed = 0
	}
	// An empty map and none must give one identity.
	params, headers := map[string]any{}, map[string]string{}
	maps.Copy(params, e.Params)
	maps.Copy(headers, e.Headers)
	text, err := json.Marshal([]any{e.Name, isJudge, e.Provider, e.Model, e.BaseURL, e.API, e.Reasoning, params, headers, seed})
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

func (e *entry) simulated() bool { return e.Provider == simProvider }

// endpoint names what the entry's limits apply to.
func (e *entry) endpoint() string {
	if e.simulated() {
		return simProvider
	}
	return cmp.Or(e.BaseURL, e.Name)
}

// callID is the same for calls that may share a reply. Journals are keyed by it, so it must never change.
func (e *entry) callID(call *model.Call) journal.ID { return e.idOf(call, e.simulated()) }

// idHead is what an id covers before the messages.
type idHead struct {
	identity, tools [sha256.Size]byte
	sample          uint64
}

func (e *entry) idOf(call *model.Call, byTrial bool) journal.ID {
	head, start := idHead{e.identity, call.Tools.Digest(), uint64(call.Trial.Sample)}, sha256.New()
	start.Write(binary.LittleEndian.AppendUint64(slices.Concat(head.identity[:], head.tools[:]), head.sample))
	sum := traces.Fold(head, call.Messages, start.(hash.Cloner), func(before hash.Cloner, more []*traces.Message) hash.Cloner {
		after, err := before.Clone()
		if err != nil {
			panic(err) // SHA-256 can always be cloned.
		}
		text := make([]byte, 0, len(more)*sha256.Size)
		for _, m := range more {
			digest := m.Digest()
			text = append(text, digest[:]...)
		}
		after.Write(text)
		return after
	})
	// A simulator answers from the trial's identity, so equal requests of two trials are not alike to it.
	if t := call.Trial; byTrial {
		material := e.material[t.Rule]
		fmt.Fprintf(sum, "%q%q%q%q%s", t.Opportunity, t.Rule, t.Condition, t.Overlay, material[:])
	}
	return journal.ID(sum.Sum(nil))
}
