package trace

import (
	"fmt"
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
)

// stepKey is a hash that is long enough for any number of steps that could be read.
type stepKey [12]byte

func keyOf(fields ...string) stepKey {
	digest := digestOf(fields)
	return stepKey(digest[:len(stepKey{})])
}

func (k stepKey) text() string { return string(k[:]) }

// stepKeys know a step of an excerpt again: exact by all that came before it, and near by what came just before,
// which outlives the trimming of old messages.
type stepKeys struct{ exact, near stepKey }

func (k stepKeys) all() []stepKey {
	if k.near == k.exact {
		return []stepKey{k.exact}
	}
	return []stepKey{k.exact, k.near}
}

// actionKey leaves out what a harness changes when it sends a response back: reasoning, spacing and the order of arguments.
func actionKey(m *Message) stepKey {
	fields := []string{strings.TrimSpace(m.Visible())}
	for _, call := range m.Calls {
		arguments := call.Arguments
		if value, err := loose.Decode[any]([]byte(arguments)); err == nil {
			arguments = loose.Encode(value)
		}
		fields = append(fields, call.ID, call.Name, arguments)
	}
	return keyOf(fields...)
}

func excerptKeys(t *Trace) (keys []stepKeys) {
	e := t.excerpt
	scope := keyOf(e.Run, t.namedTask)
	if e.Unmarked {
		scope = keyOf(scope.text(), t.Model, t.Scaffold, fmt.Sprint(t.Tags))
	}
	chain, opening := scope, ""
	var previous, previousAction stepKey
	for _, m := range t.Messages {
		var key stepKey
		switch {
		case e.Unmarked:
			digest := m.Digest()
			key = stepKey(digest[:len(key)])
		case m.Role == Assistant:
			key = actionKey(m)
		case m.Role == System || m.Role == Developer:
			continue // It may hold the time of the call.
		default:
			key = keyOf(m.Text)
		}
		if opening == "" {
			opening = key.text()
		}
		if chain = keyOf(chain.text(), key.text()); m.IsStep() {
			near := chain
			if e.Numbered {
				near = keyOf(scope.text(), previous.text(), key.text())
			} else if !e.Unmarked {
				near = keyOf(scope.text(), opening, previousAction.text(), key.text())
			}
			keys, previousAction = append(keys, stepKeys{chain, near}), key
		}
		previous = key
	}
	return keys
}
