package record

import (
	"fmt"
	"io"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func streamingRig(b *testing.B) *rig {
	r := newRig(b, Options{})
	r.answer = func(w http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		fmt.Fprint(w, events(`{"choices":[{"delta":{"content":"ok"}}]}`))
		w.(http.Flusher).Flush()
		fmt.Fprint(w, events(`{"choices":[{"finish_reason":"stop"}]}`, "[DONE]"))
	}
	return r
}

// largeRequests gives requests of 200 KB in 100 messages, whose last two are new each time.
func largeRequests() func() string {
	var history []string
	for i := range 49 {
		history = append(history, fmt.Sprint("u:", i, strings.Repeat("word\n", 680)), "a:ok")
	}
	request, made := chatRequest(true, append(history, "a:NEW", "u:NEW")...), 0
	return func() string {
		made++
		return strings.ReplaceAll(request, "NEW", fmt.Sprint(made))
	}
}

// BenchmarkOverhead takes turns between the proxy and a direct connection, and reports medians.
func BenchmarkOverhead(b *testing.B) {
	r, next := streamingRig(b), largeRequests()
	var first, last [2][]time.Duration
	for b.Loop() {
		for i, base := range []string{r.upstream.URL, r.URL()} {
			request, start := next(), time.Now()
			response := post(b, base+"/chat/completions", request) //nolint:bodyclose // bodyOf does.
			_, err := io.ReadFull(response.Body, make([]byte, 1))
			first[i] = append(first[i], time.Since(start))
			bodyOf(b, response)
			last[i] = append(last[i], time.Since(start))
			require.NoError(b, err)
		}
	}
	median := func(times []time.Duration) float64 {
		return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
	}
	b.ReportMetric(median(first[0]), "ms-direct")
	b.ReportMetric(median(first[1])-median(first[0]), "ms-added-to-first-byte")
	b.ReportMetric(median(last[1])-median(last[0]), "ms-added-to-last-byte")
	s, _ := r.finish(nil)
	require.Equal(b, len(first[1]), s.Steps+s.Side)
}

// BenchmarkMemory reports the live heap as calls go by. Run it with -benchtime 1x.
func BenchmarkMemory(b *testing.B) {
	for b.Loop() {
		r, next := streamingRig(b), largeRequests()
		for call := 1; call <= 20_000; call++ {
			bodyOf(b, post(b, r.URL()+"/chat/completions", next())) //nolint:bodyclose // bodyOf does.
			if slices.Contains([]int{1000, 5000, 10_000, 20_000}, call) {
				var memory runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&memory)
				b.ReportMetric(float64(memory.HeapAlloc)/(1<<20), fmt.Sprint("MiB-at-", call))
			}
		}
	}
}
