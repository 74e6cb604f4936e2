package record

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/ruleprobe/ruleprobe/internal/secret"
	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/recorded"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

// save is told whether the response came to its end. Its error is a fault in writing.
func (x *exchange) save(whole bool) error {
	credentials := x.credentials()
	reply, err := x.readReply()
	if errors.Is(err, wire.ErrStated) || err != nil && !whole {
		x.proxy.failed.Add(1)
		return nil
	}
	var request *trace.Request
	if err == nil {
		request, err = x.readRequest(&credentials)
	}
	if err != nil {
		return x.proxy.file.Unread(string(masked([]byte(err.Error()), credentials)))
	}
	call := identify(x.header, request)
	call.Number, call.Start, call.End, call.Reply = x.number, x.start.UTC(), time.Now().UTC(), masked(reply, credentials)
	return x.proxy.file.Call(call, request)
}

func (x *exchange) readReply() ([]byte, error) {
	body, err := x.reply.decoded(x.replyHeader)
	if len(body) == 0 {
		return nil, cmp.Or(err, errors.New("the reply is empty"))
	}
	switch loose.Raw(body).Kind() {
	case '{':
	case '[': // Gemini's stream, where server-sent events were not asked for.
		var events []byte
		for _, event := range loose.Maybe[[]loose.Raw](body) {
			events = fmt.Appendf(events, "data: %s\n\n", loose.Compact(event))
		}
		body = events
		fallthrough
	default:
		if body, err = wire.Assemble(x.api, body); err != nil {
			return nil, err
		}
	}
	if _, err := wire.DecodeReply(x.api, body); err != nil {
		return nil, err
	}
	if reply := loose.Members(body); x.api == wire.Responses { // It repeats the request.
		delete(reply, "instructions")
		delete(reply, "tools")
		body = []byte(loose.Encode(reply))
	}
	return body, nil
}

// readRequest adds to the credentials those that the body holds.
func (x *exchange) readRequest(credentials *[]string) (*trace.Request, error) {
	body, err := x.request.decoded(x.header)
	if err != nil {
		return nil, err
	}
	r, err := wire.SplitRequest(x.api, masked(body, *credentials))
	if err != nil {
		return nil, err
	}
	if inBody := credentialsIn(r); len(inBody) > 0 {
		*credentials = append(*credentials, inBody...)
		if r, err = wire.SplitRequest(x.api, masked(body, *credentials)); err != nil {
			return nil, err
		}
	}
	_, base, model := wire.Route(x.target.Path)
	if model != "" {
		r.Fields["model"] = []byte(loose.Encode(model))
	}
	r.Upstream = string(masked([]byte(secret.MaskAddress(x.target.Scheme+"://"+x.target.Host+base)), *credentials))
	r.Headers = wire.FeatureHeaders(func(name string) string { return strings.Join(x.header.Values(name), ",") })
	return r, nil
}

// decoded gives what it can of a body that breaks off.
func (c *copied) decoded(header http.Header) (content []byte, err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.tooLong {
		return nil, textfile.ErrTooLarge
	}
	var in io.Reader = bytes.NewReader(c.content)
	switch encoding := strings.ToLower(header.Get("Content-Encoding")); encoding {
	case "", "identity":
		return c.content, nil
	case "gzip":
		in, err = gzip.NewReader(in)
	case "deflate":
		in, err = zlib.NewReader(in)
	case "br":
		in = brotli.NewReader(in)
	case "zstd":
		in, err = zstd.NewReader(in, zstd.WithDecoderConcurrency(1))
	default:
		err = fmt.Errorf("the encoding %.20q is not known", encoding)
	}
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(in, textfile.MaxRecord/2))
}

var credentialName = regexp.MustCompile(`(?i)(authorization|cookie|secret|password|api[-_]?key|subscription-key|^key|token)$`)

var keysInEnvironment = sync.OnceValue(func() []string { return secret.InEnvironment(os.Environ()) })

func (x *exchange) credentials() []string {
	password, _ := x.target.User.Password()
	found := append([]string{password}, keysInEnvironment()...)
	for _, named := range []map[string][]string{x.header, x.target.Query()} {
		for name, values := range named {
			if credentialName.MatchString(name) {
				found = append(found, values...)
			}
		}
	}
	return found
}

// credentialsIn finds what the provider is given to log in elsewhere.
func credentialsIn(r *trace.Request) (found []string) {
	for _, holder := range append(recorded.RemoteServers(r), loose.Object{"api_key": wire.Field(r, "api_key")}) {
		for name, value := range holder {
			if credentialName.MatchString(name) && value != nil {
				found = append(found, holder.Text(name))
			}
		}
		for _, value := range loose.Members(holder["headers"]) {
			found = append(found, loose.Maybe[string](value))
		}
	}
	return found
}

func masked(text []byte, credentials []string) []byte {
	for _, credential := range credentials {
		// The word before a token, such as Bearer, is no part of it.
		for _, spelling := range secret.Spellings(credential[strings.LastIndexByte(credential, ' ')+1:]) {
			if bytes.Contains(text, []byte(spelling)) {
				text = bytes.ReplaceAll(text, []byte(spelling), []byte(secret.Mark))
			}
		}
	}
	return text
}

// sessionHeaders are those of Claude Code, Codex and OpenCode, and the names that other agents use.
var sessionHeaders = []string{"X-Claude-Code-Session-Id", "Session-Id", "Session_id", "X-Session-Id", "X-Opencode-Session-Id", "X-Conversation-Id", "Conversation_id"}

// identify reads what the agent says of a call.
func identify(header http.Header, r *trace.Request) (call recorded.Call) {
	for _, name := range sessionHeaders {
		call.Session = cmp.Or(call.Session, header.Get(name))
	}
	metadata := loose.Members(wire.Field(r, "metadata"))
	call.Session = cmp.Or(call.Session, metadata.FirstText("session_id", "conversation_id"),
		loose.Members(loose.Unquoted(metadata["user_id"])).Text("session_id"), recorded.ConversationOf(r))
	if call.Subagent = cmp.Or(header.Get("X-Claude-Code-Agent-Id"), header.Get("Thread-Id")); call.Subagent == call.Session {
		call.Subagent = ""
	}
	if parent := header.Get("X-Parent-Session-Id"); parent != "" {
		call.Session, call.Subagent = parent, call.Session
	}
	kind := loose.Members([]byte(header.Get("X-Codex-Turn-Metadata"))).Text("request_kind")
	call.Side = slices.Contains([]string{"compaction", "prewarm", "memory"}, kind) ||
		slices.Contains([]string{"compaction", "auxiliary"}, header.Get("X-Claude-Code-Request-Class"))
	return call
}
