package trace

import (
	"crypto/sha256"
	"encoding/binary"
	"strconv"
	"sync"
)

// Digest identifies content. Journals are keyed by it, so what goes into it must never change.
type Digest [sha256.Size]byte

type digestKey struct{}

// Digest covers all that a provider may be sent of the message, and nothing else. Only Phases are left out, since journals are older than they.
func (m *Message) Digest() Digest {
	return m.Derived(digestKey{}, func() any {
		fields := []string{string(m.Role), m.Text, m.Reasoning, m.CallID, m.Tool, strconv.FormatBool(m.Failed)}
		for _, image := range m.Images {
			fields = append(fields, "image", strconv.Itoa(image.At), image.URL)
		}
		for _, call := range m.Calls {
			fields = append(fields, "call", call.ID, call.Name, call.Arguments, string(call.Extra))
		}
		for _, signed := range m.Signed {
			fields = append(fields, "signed", signed.Wire, string(signed.Data))
		}
		return digestOf(fields)
	}).(Digest)
}

// Digest covers every definition, in order. No tools give the zero Digest.
func (t *Toolset) Digest() Digest {
	if len(t.List()) == 0 {
		return Digest{}
	}
	return t.Derived(digestKey{}, func() any {
		var fields []string
		for _, tool := range t.Tools {
			strict := ""
			if tool.Strict != nil {
				strict = strconv.FormatBool(*tool.Strict)
			}
			fields = append(fields, tool.Name, tool.Description, string(tool.Parameters), strict)
		}
		return digestOf(fields)
	}).(Digest)
}

var digestBuffers = sync.Pool{New: func() any { return new([]byte) }}

func digestOf(fields []string) Digest {
	buffer := digestBuffers.Get().(*[]byte)
	defer digestBuffers.Put(buffer)
	*buffer = (*buffer)[:0]
	for _, field := range fields {
		*buffer = append(binary.AppendUvarint(*buffer, uint64(len(field))), field...)
	}
	return sha256.Sum256(*buffer)
}
