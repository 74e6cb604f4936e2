package recorded

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// Packed is a request without what earlier ones hold. Both texts and the items of histories are numbered from 1,
// on through all the requests of a file or of a native trace.
type Packed struct {
	API      string            `json:"api"`
	Upstream string            `json:"upstream,omitempty"`
	Headers  map[string]string `json:"headers,omitempty"`
	// Fields are the short fields of the body, and Stored numbers the texts of the long ones.
	Fields loose.Object   `json:"fields,omitempty"`
	Stored map[string]int `json:"stored,omitempty"`
	// The history is that up to the item After, and then a new item for each text in Then.
	After int   `json:"after,omitzero"`
	Then  []int `json:"then,omitempty"`
	// Texts are those that no earlier request had.
	Texts []loose.Raw `json:"texts,omitempty"`
}

// longField is the size from which a field is worth storing once.
const longField = 200

// Packer packs requests in order, in bounded memory. The zero value is ready for use.
type Packer struct{ texts, items numbering }

// Pack must be followed by the saving of its result, or the Packer's numbers are wrong.
func (p *Packer) Pack(r *trace.Request) *Packed {
	packed := &Packed{API: r.API, Upstream: r.Upstream, Headers: r.Headers, Fields: loose.Object{}, Stored: map[string]int{}}
	store := func(digest trace.Digest, text []byte) int {
		number := p.texts.find(digest)
		if number == 0 {
			number, packed.Texts = p.texts.add(digest), append(packed.Texts, text)
		}
		return number
	}
	for _, name := range slices.Sorted(maps.Keys(r.Fields)) {
		if text := r.Fields[name]; len(text) < longField {
			packed.Fields[name] = loose.Raw(text)
		} else {
			packed.Stored[name] = store(sha256.Sum256(text), text)
		}
	}
	later, _ := r.History.Since(func(item *trace.Item) bool {
		packed.After = p.items.find(item.Chain)
		return packed.After > 0
	})
	for _, item := range later {
		p.items.add(item.Chain)
		packed.Then = append(packed.Then, store(item.Own, item.JSON))
	}
	return packed
}

// takeBack undoes the latest Pack, whose result could not be saved.
func (p *Packer) takeBack(packed *Packed) {
	p.texts, p.items = numbering{count: p.texts.count - len(packed.Texts)}, numbering{count: p.items.count - len(packed.Then)}
}

// numbering remembers what it has lately been asked for. What it forgets is only stored again.
type numbering struct {
	count        int
	young, older map[trace.Digest]int
}

const generation = 7000

func (n *numbering) find(digest trace.Digest) int {
	if number := n.older[digest]; number > 0 {
		n.keep(digest, number)
	}
	return n.young[digest]
}

func (n *numbering) add(digest trace.Digest) int {
	n.count++
	n.keep(digest, n.count)
	return n.count
}

func (n *numbering) keep(digest trace.Digest, number int) {
	if n.young == nil || len(n.young) >= generation {
		n.young, n.older = map[trace.Digest]int{}, n.young
	}
	n.young[digest] = number
}

// Unpacker undoes a Packer. The zero value is ready for use.
type Unpacker struct {
	texts []loose.Raw
	items []*trace.Item
}

// Unpack takes the requests in the order in which they were packed.
func (u *Unpacker) Unpack(p *Packed) (*trace.Request, error) {
	if !wire.API(p.API).IsKnown() {
		return nil, fmt.Errorf("the api %.40q is not known", p.API)
	}
	u.texts = append(u.texts, p.Texts...)
	for _, number := range slices.AppendSeq(slices.Clip(p.Then), maps.Values(p.Stored)) {
		if number < 1 || number > len(u.texts) {
			return nil, fmt.Errorf("it names text %d, but %d have come so far", number, len(u.texts))
		}
	}
	if p.After < 0 || p.After > len(u.items) {
		return nil, fmt.Errorf("it follows message %d, but %d have come so far", p.After, len(u.items))
	}
	r := &trace.Request{API: p.API, Upstream: p.Upstream, Headers: p.Headers, Fields: map[string]json.RawMessage{}}
	for name, text := range p.Fields {
		r.Fields[name] = json.RawMessage(text)
	}
	for name, number := range p.Stored {
		r.Fields[name] = json.RawMessage(u.texts[number-1])
	}
	if p.After > 0 {
		r.History = u.items[p.After-1]
	}
	for _, number := range p.Then {
		r.History = r.History.Then(u.texts[number-1])
		u.items = append(u.items, r.History)
	}
	return r, nil
}

// PackAll packs the requests of a native trace, and leaves a nil one so.
func PackAll(requests []*trace.Request) []*Packed {
	var packer Packer
	all := make([]*Packed, len(requests))
	for i, r := range requests {
		if r != nil {
			all[i] = packer.Pack(r)
		}
	}
	return all
}

// UnpackAll reads what PackAll gave, as JSON.
func UnpackAll(text loose.Raw) ([]*trace.Request, error) {
	all, err := loose.Decode[[]*Packed](text)
	var unpacker Unpacker
	requests := make([]*trace.Request, len(all))
	for i := 0; i < len(all) && err == nil; i++ {
		if all[i] != nil {
			requests[i], err = unpacker.Unpack(all[i])
		}
	}
	return requests, err
}
