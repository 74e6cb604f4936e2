package trace

import (
	"slices"
	"sync"
)

// The contexts of a trace's steps begin alike, so reading each from its start would cost the square of the trace's length.

// stride is how many messages lie between two places from which a reading can be taken up.
const stride = 32

// course is the longest of the contexts that follow on from one another. Every stride-th message leads to it.
type course struct {
	messages []*Message
	derived  memo
}

type courseKey struct{ length int }

func markCourse(messages []*Message) {
	c := &course{messages: slices.Clip(messages)}
	for length := stride; length <= len(messages); length += stride {
		messages[length-1].Derived(courseKey{length}, func() any { return c })
	}
}

func courseOf(messages []*Message) *course {
	for length := len(messages) - len(messages)%stride; length > 0; length -= stride {
		if entry := messages[length-1].derived.head.Load().find(courseKey{length}); entry != nil {
			return entry.value.(*course)
		}
	}
	return nil
}

// Shared counts the first messages that two lists have in common.
func Shared(a, b []*Message) int {
	n, most := 0, min(len(a), len(b))
	if most == 0 || &a[0] == &b[0] {
		return most
	}
	for n+stride <= most && *(*[stride]*Message)(a[n:]) == *(*[stride]*Message)(b[n:]) {
		n += stride
	}
	for n < most && a[n] == b[n] {
		n++
	}
	return n
}

// Along returns derive's result for a long context that begins as messages do, kept under key as by Message.Derived, and
// the number of messages that the two share, which may be 0. That context may run further: use nothing of its later messages.
func Along[T any](key any, messages []*Message, derive func(whole []*Message) T) (result T, shared int) {
	c := courseOf(messages)
	if c == nil {
		return result, 0
	}
	return c.derived.get(key, func() any { return derive(c.messages) }).(T), Shared(c.messages, messages)
}

// Fold returns add(start, messages), but takes up from what it made of a long context's first messages before.
// So add must give the same result piece by piece, and leave its argument as it is; and key must cover all else that it depends on.
func Fold[S any](key any, messages []*Message, start S, add func(state S, more []*Message) S) S {
	type marks struct {
		sync.Mutex
		states []S
	}
	kept, shared := Along(key, messages, func([]*Message) *marks { return &marks{states: []S{start}} })
	if shared < stride {
		return add(start, messages)
	}
	kept.Lock()
	for n := len(kept.states); n*stride <= shared; n++ {
		kept.states = append(kept.states, add(kept.states[n-1], messages[(n-1)*stride:n*stride]))
	}
	start = kept.states[shared/stride]
	kept.Unlock()
	return add(start, messages[shared-shared%stride:])
}
