package record

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/traces"
)

//nolint:bodyclose // bodyOf does.
func TestErrorsAndUnknownCallsPassAndAreCounted(t *testing.T) {
	r := newRig(t, Options{})
	r.answer = func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3")
		http.Error(w, "slow down", http.StatusTooManyRequests)
	}
	response := post(t, r.URL()+"/chat/completions", chatRequest(true, "u:A"))
	assert.Equal(t, []any{429, "3", "", "slow down\n"}, []any{response.StatusCode, response.Header.Get("Retry-After"), response.Header.Get("X-Frame-Options"), bodyOf(t, response)})
	r.call("/chat/completions", chatRequest(true, "u:A"), events(`{"choices":[{"delta":{"content":"o"}}]}`, `{"error":{"message":"overloaded"}}`))
	r.call("/chat/completions", chatRequest(true, "u:A"), chatReply("a:ok"))
	r.call("/chat/completions", "not JSON", chatReply("a:ok"))
	r.call("/chat/completions", chatRequest(true, "u:B"), "<html>")
	r.call("/chat/completions", `{"messages":[{"role":"oracle"}]}`, chatReply("a:ok"))
	r.call("/model/m/converse", "{}", "{}")
	r.call("/messages/count_tokens", "{}", "{}")
	r.upstream.Close()
	assert.Contains(t, bodyOf(t, post(t, r.URL()+"/chat/completions", "{}")), "ruleprobe record: no reply from 127.0.0.1")
	s, _ := r.finish(nil)
	assert.Equal(t, Summary{Path: s.Path, Traces: 1, Steps: 1, Models: []string{"m"}, Failed: 3, Unread: 4}, s)
}

func TestAStreamPassesAsItComesAndIsSavedBeforeItEnds(t *testing.T) {
	r, next := newRig(t, Options{}), make(chan string)
	r.answer = func(w http.ResponseWriter, _ *http.Request) {
		for w.(http.Flusher).Flush(); ; w.(http.Flusher).Flush() {
			event, more := <-next
			if !more {
				return
			}
			fmt.Fprint(w, event)
		}
	}
	defer close(next)
	response := post(t, r.URL()+"/chat/completions", chatRequest(true, "u:A"))
	for _, data := range []string{`{"choices":[{"delta":{"content":"ok"}}]}`, `{"choices":[{"finish_reason":"stop"}]}`, "[DONE]"} {
		assert.True(t, r.file.Empty())
		next <- events(data)
		got := make([]byte, len(events(data)))
		_, err := io.ReadFull(response.Body, got)
		require.NoError(t, err)
		assert.Equal(t, events(data), string(got))
	}
	assert.False(t, r.file.Empty(), "a kill now would lose a reply that the agent has")
	require.NoError(t, response.Body.Close())
}

func TestAStreamThatBreaksOffBreaksOffForTheAgentAndIsNoStep(t *testing.T) {
	r := newRig(t, Options{})
	r.answer = func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, events(`{"choices":[{"delta":{"content":"o"}}]}`))
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	}
	response := post(t, r.URL()+"/chat/completions", chatRequest(true, "u:A"))
	_, err := io.ReadAll(response.Body)
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	require.NoError(t, response.Body.Close())
	s, _ := r.finish(nil)
	assert.Equal(t, Summary{Failed: 1}, s)
	assert.NoFileExists(t, r.file.Path())
}

func TestCompressedBodiesPassAsTheyAre(t *testing.T) {
	for name, packer := range map[string]func(io.Writer) io.WriteCloser{
		"gzip": func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
		"br":   func(w io.Writer) io.WriteCloser { return brotli.NewWriter(w) },
		"zstd": func(w io.Writer) io.WriteCloser { packer, _ := zstd.NewWriter(w); return packer },
	} {
		pack := func(text string) string {
			var packed bytes.Buffer
			w := packer(&packed)
			fmt.Fprint(w, text)
			require.NoError(t, w.Close())
			return packed.String()
		}
		r, reply := newRig(t, Options{}), pack(chatReply("a:ok"))
		r.answer = func(w http.ResponseWriter, request *http.Request) {
			_, _ = io.Copy(io.Discard, request.Body)
			w.Header().Set("Content-Encoding", name)
			fmt.Fprint(w, reply)
		}
		assert.Equal(t, reply, bodyOf(t, post(t, r.URL()+"/chat/completions", pack(chatRequest(true, "u:A")), "Content-Encoding", name))) //nolint:bodyclose // bodyOf does.
		_, all := r.finish(nil)
		assert.Equal(t, "u:A|a:ok", sketch(all[0].Messages...), name)
	}
}

func TestNoCredentialIsStored(t *testing.T) {
	r := newRig(t, Options{})
	keys := []string{"bearer-7f3a9c1e5b2d8f40", "header-7f3a9c1e5b2d8f41", "inurl-7f3a9c1e5b2d8f42", "formcp-7f3a9c1e5b2d8f43"}
	request := strings.Replace(chatRequest(true, "u:"+strings.Join(keys[:3], " ")), "{", `{"mcp_servers":[{"authorization_token":"`+keys[3]+`"}],`, 1)
	r.call("/chat/completions?key="+keys[2], request, chatReply("a:"+keys[0]), "Authorization", "Bearer "+keys[0], "X-Goog-Api-Key", keys[1])
	s, _ := r.finish(nil)
	text, err := os.ReadFile(s.Path)
	require.NoError(t, err)
	assert.NotContains(t, string(text), "7f3a9c1e")
	for path, mode := range map[string]os.FileMode{s.Path: 0o600, filepath.Dir(s.Path): 0o700} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.True(t, info.Mode().Perm() == mode || runtime.GOOS == "windows", path)
	}
}

//nolint:bodyclose // bodyOf does.
func TestOnlyThisMachinesProgramsReachOnlyTheUpstream(t *testing.T) {
	r := newRig(t, Options{})
	r.answer = func(w http.ResponseWriter, request *http.Request) { fmt.Fprint(w, request.Host, request.RequestURI) }
	for _, header := range [][]string{{"Host", "site.example"}, {"Origin", "http://site.example"}} {
		assert.NotContains(t, bodyOf(t, post(t, r.URL()+"/models", "", header...)), "/models")
	}
	for path, want := range map[string]string{"/v1/a%2Fb?c=d;e": "/v1/a%2Fb?c=d;e", "/models": "/v1/models", "/v1beta/x": "/v1/v1beta/x", "//site.example/x": "/v1//site.example/x"} {
		assert.Equal(t, r.upstream.Listener.Addr().String()+want, bodyOf(t, post(t, r.address+path, "")))
	}
}

func TestTheDiskGrowsWithTheConversation(t *testing.T) {
	r, history := newRig(t, Options{}), []string{"s:" + strings.Repeat("S", 5000), "u:A"}
	for step := range 60 {
		reply := fmt.Sprint("c:", step)
		r.call("/chat/completions", chatRequest(true, history...), chatReply(reply))
		history = append(history, reply, fmt.Sprint("t:", step, strings.Repeat("x", 2000)))
	}
	s, _ := r.finish(nil)
	info, err := os.Stat(s.Path)
	require.NoError(t, err)
	assert.Less(t, float64(info.Size()), 1.4*float64(len(chatRequest(true, history...))))
}

func TestADamagedRecordingLosesOnlyItsTornEnd(t *testing.T) {
	r := newRig(t, Options{})
	r.call("/chat/completions", chatRequest(true, "u:A"), chatReply("c:ls"))
	r.call("/chat/completions", chatRequest(true, "u:A", "c:ls", "t:x"), chatReply("a:ok"))
	s, _ := r.finish(nil)
	text, err := os.ReadFile(s.Path)
	require.NoError(t, err)
	lines := strings.SplitAfter(string(text), "\n")
	for content, want := range map[string]string{
		lines[0] + lines[1] + lines[2][:40]:                  "u:A|c:ls [recorded calls that could not be read, and are no steps: 1]",
		strings.Replace(string(text), `"chat"`, `"Chat"`, 1): `t.jsonl:2: the request is damaged: the api "Chat"`,
		lines[0] + lines[2]:                                  "t.jsonl:2: a line of the recording is missing",
		lines[0] + lines[1][:40] + "\n" + lines[2]:           "t.jsonl:2: ",
		strings.Replace(string(text), "[1]", "[9]", 1):       "t.jsonl:2: the request is damaged: it names text 9",
		strings.Replace(string(text), `d":1`, `d":2`, 1):     "t.jsonl:1: a newer release",
	} {
		var batch traces.Batch
		got := ""
		for trace, err := range traces.Decode("t.jsonl", strings.NewReader(content), traces.Options{Batch: &batch}) {
			if err != nil {
				got += err.Error()
			} else {
				got += sketch(trace.Messages...)
			}
		}
		assert.Contains(t, fmt.Sprint(got, " ", batch.Warnings()), want)
	}
}
