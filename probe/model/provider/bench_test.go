package provider_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

// BenchmarkComplete sends a 30 KB prompt over loopback, so it includes the server's share of the work.
func BenchmarkComplete(b *testing.B) {
	client := answering(b, compatible, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, `{"model":"m","choices":[{"message":{"content":"ok"},"finish_reason":"stop"}],"usage":{"prompt_tokens":7000}}`)
	})
	call := &model.Call{Tools: awkwardTools}
	for i := range 10 {
		id := fmt.Sprint("call_", i)
		call.Messages = append(call.Messages, calling(traces.Call{ID: id, Name: "bash", Arguments: "{}"}), result(id, strings.Repeat("compiling\n", 300)))
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := client.Complete(context.Background(), call); err != nil {
			require.NoError(b, err)
		}
	}
}
