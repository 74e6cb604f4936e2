package record

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/traces"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
)

type object = map[string]any

// rig is a proxy before a model that answers as it is told.
type rig struct {
	*Proxy
	t        testing.TB
	upstream *httptest.Server
	answer   http.HandlerFunc
}

func newRig(t testing.TB, o Options) *rig {
	r := &rig{t: t}
	r.upstream = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) { r.answer(w, request) }))
	t.Cleanup(r.upstream.Close)
	o.Out, o.Upstream = t.TempDir()+"/logs", r.upstream.URL+"/v1"
	var err error
	r.Proxy, err = Start(o)
	require.NoError(t, err)
	t.Cleanup(func() { _ = r.Stop() })
	return r
}

var plainClient = &http.Client{Transport: &http.Transport{DisableCompression: true}}

func post(t testing.TB, url, body string, headers ...string) *http.Response {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	require.NoError(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := plainClient.Do(request)
	require.NoError(t, err)
	return response
}

func bodyOf(t testing.TB, response *http.Response) string {
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return string(body)
}

// call has the model give this reply, and requires that both bodies pass unchanged.
func (r *rig) call(path, request, reply string, headers ...string) {
	got := make(chan []byte, 1)
	r.answer = func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		got <- body
		fmt.Fprint(w, reply)
	}
	require.Equal(r.t, reply, bodyOf(r.t, post(r.t, r.URL()+path, request, headers...))) //nolint:bodyclose // bodyOf does.
	require.Equal(r.t, request, string(<-got))
}

func (r *rig) finish(success *bool) (s Summary, all []*traces.Trace) {
	s, err := r.Close(success)
	require.NoError(r.t, err)
	if s.Steps == 0 {
		return s, nil
	}
	for t, err := range traces.Read(r.options.Out, traces.Options{}) {
		require.NoError(r.t, err)
		all = append(all, t)
	}
	return s, all
}

// message reads "u:text", with s for the system, a for the assistant, c for its call of a tool, and t for that call's result.
func message(brief string) object {
	role, text, _ := strings.Cut(brief, ":")
	switch role {
	case "c":
		return object{"role": "assistant", "tool_calls": []object{{"id": "1", "function": object{"name": "run", "arguments": loose.Encode(object{"it": text})}}}}
	case "t":
		return object{"role": "tool", "tool_call_id": "1", "content": text}
	}
	return object{"role": map[string]string{"s": "system", "u": "user", "a": "assistant"}[role], "content": text}
}

func chatRequest(withTools bool, briefs ...string) string {
	var messages []object
	for _, brief := range briefs {
		messages = append(messages, message(brief))
	}
	request := object{"model": "m", "messages": messages}
	if withTools {
		request["tools"] = []object{{"type": "function", "function": object{"name": "run"}}}
	}
	return loose.Encode(request)
}

func chatReply(brief string) string {
	return loose.Encode(object{"choices": []object{{"message": message(brief), "finish_reason": "stop"}}})
}

// sketch is the reverse of message.
func sketch(messages ...*traces.Message) string {
	var briefs []string
	for _, m := range messages {
		brief := string(m.Role[0]) + ":" + m.Text
		if len(m.Calls) > 0 {
			brief = "c:" + loose.Members([]byte(m.Calls[0].Arguments)).Text("it")
		}
		briefs = append(briefs, brief)
	}
	return strings.Join(briefs, "|")
}

func events(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }
