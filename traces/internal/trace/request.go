package trace

import (
	"crypto/sha256"
	"encoding/json"
	"maps"
	"slices"
	"sync"
)

// Request is a call just as the agent sent it. It must not change once it is in use.
type Request struct {
	// API is the wire format.
	API string
	// Upstream is the base URL that it went to. It came with the trace, so it is only ever shown or compared.
	Upstream string
	// Headers are those that change what a model does.
	Headers map[string]string
	// Fields are those of the body, but for the list of messages, whose last item is History.
	Fields  map[string]json.RawMessage
	History *Item

	digestOnce sync.Once
	digest     Digest
}

// Item is a message of a request, in the provider's spelling. Requests that begin alike share their first items.
type Item struct {
	Before *Item
	JSON   json.RawMessage
	// Own covers the JSON, and Chain the earlier items too.
	Own, Chain Digest
}

// Then returns the list with one more item. It may be called on nil, which is the empty list.
func (i *Item) Then(text []byte) *Item {
	next := &Item{Before: i, JSON: text, Own: sha256.Sum256(text)}
	if next.Chain = next.Own; i != nil {
		next.Chain = sha256.Sum256(append(i.Chain[:], next.Own[:]...))
	}
	return next
}

// Since returns, in order, the items that follow the latest known one, and that one or nil.
func (i *Item) Since(known func(*Item) bool) (later []*Item, latest *Item) {
	for ; i != nil && !known(i); i = i.Before {
		later = append(later, i)
	}
	slices.Reverse(later)
	return later, i
}

// List returns all the items in order.
func (i *Item) List() []*Item {
	all, _ := i.Since(func(*Item) bool { return false })
	return all
}

// Digest covers all that a provider may be sent of the request.
func (r *Request) Digest() Digest {
	r.digestOnce.Do(func() {
		fields := []string{r.API}
		for _, name := range slices.Sorted(maps.Keys(r.Headers)) {
			fields = append(fields, "header", name, r.Headers[name])
		}
		for _, name := range slices.Sorted(maps.Keys(r.Fields)) {
			fields = append(fields, "field", name, string(r.Fields[name]))
		}
		if r.History != nil {
			fields = append(fields, string(r.History.Chain[:]))
		}
		r.digest = digestOf(fields)
	})
	return r.digest
}

// Size counts the bytes of the request's fields and messages.
func (r *Request) Size() (size int) {
	for _, field := range r.Fields {
		size += len(field)
	}
	for item := r.History; item != nil; item = item.Before {
		size += len(item.JSON)
	}
	return size
}

// RequestAt returns the request that a step answered, or nil unless that was recorded and holds all that the model saw.
func (t *Trace) RequestAt(step int) *Request {
	if step < 1 || step > len(t.Requests) {
		return nil
	}
	return t.Requests[step-1]
}
