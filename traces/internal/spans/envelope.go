package spans

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
)

type span struct {
	trace, id, parent string
	start, end        time.Time
	attributes        attributes
	name              string
	// failure is what a span that failed says of it.
	failed  bool
	failure string
	// overlooked means that the first release found no messages in it.
	overlooked bool
}

// containers are the keys under which OTLP, Tempo, Jaeger and plain exports nest their spans.
var containers = []string{
	"resourceSpans", "resource_spans", "batches", "scopeSpans", "scope_spans",
	"instrumentationLibrarySpans", "spans", "data", "trace",
}

// maxEnvelopes is deeper than any of those nest.
const maxEnvelopes = 6

func spanID(o loose.Object) string {
	return cmp.Or(o.FirstText("spanId", "spanID", "span_id", "context.span_id"), o.Text("context", "span_id"))
}

func traceID(o loose.Object) string {
	id := cmp.Or(o.FirstText("traceId", "traceID", "trace_id", "context.trace_id"), o.Text("context", "trace_id"))
	if bytes, err := base64.StdEncoding.DecodeString(id); err == nil && len(bytes) == 16 {
		return hex.EncodeToString(bytes)
	}
	return strings.TrimPrefix(id, "0x")
}

func holdsSpans(o loose.Object, depth int) bool {
	return spanID(o) != "" && traceID(o) != "" && !o.Has("messages") || o.Has("resourceSpans") ||
		depth < maxEnvelopes && slices.ContainsFunc(containers, func(key string) bool { return o.Has(key) && holdsSpans(loose.Members(o[key]), depth+1) })
}

func eachSpan(text loose.Raw, depth int, use func(*span)) {
	if depth > 2*maxEnvelopes {
		return
	}
	if text.Kind() == '[' {
		for _, item := range loose.Maybe[[]loose.Raw](text) {
			eachSpan(item, depth+1, use)
		}
		return
	}
	o := loose.Members(text)
	if spanID(o) != "" {
		use(readSpan(o))
		return
	}
	for _, key := range containers {
		if o.Has(key) {
			eachSpan(o[key], depth+1, use)
		}
	}
}

func readSpan(o loose.Object) *span {
	s := &span{
		trace: traceID(o), id: spanID(o), attributes: attributes{},
		parent: cmp.Or(o.FirstText("parentSpanId", "parent_span_id", "parent_id"), o.Text("references", "spanID"), o.Text("parent", "span_id")),
		start:  loose.ParseTime(o.FirstText("startTimeUnixNano", "start_time_unix_nano", "startTime", "start_time")),
		end:    loose.ParseTime(o.FirstText("endTimeUnixNano", "end_time_unix_nano", "endTime", "end_time")),
	}
	status := cmp.Or(o.Text("status", "code"), o.Text("status", "status_code"), o.Text("status_code"))
	s.name, s.failed = o.FirstText("name", "operationName"), status == "2" || strings.HasSuffix(status, "ERROR")
	s.failure = cmp.Or(o.Text("status", "message"), o.Text("status", "description"), o.Text("status_message"))
	s.attributes.read(o["attributes"])
	s.attributes.read(o["tags"])
	for key, value := range o {
		if name, ok := strings.CutPrefix(key, "attributes."); ok {
			s.attributes.set(name, value)
		}
	}
	for _, key := range []string{"events", "span_events", "spanEvents"} {
		for _, event := range loose.Maybe[[]loose.Object](o[key]) {
			if event.FirstText("name", "event_name", "eventName") == "gen_ai.client.inference.operation.details" {
				s.overlooked = s.attributes["gen_ai.output.messages"] == "" && (key != "events" || !event.Has("name"))
				s.attributes.read(event["attributes"])
			}
		}
	}
	return s
}

// attributes has flat, dotted names. A value is text, or the JSON of anything else.
type attributes map[string]string

func (a attributes) read(text loose.Raw) {
	if text.Kind() == '{' {
		for name, value := range loose.Members(text) {
			a.set(name, value)
		}
		return
	}
	for _, pair := range loose.Maybe[[]loose.Object](text) {
		a.set(pair.Text("key"), plain(pair["value"], 0))
	}
}

// maxNesting is deeper than any attribute or tool schema needs.
const maxNesting = 64

// set flattens the attributes that some exports nest.
func (a attributes) set(name string, value loose.Raw) {
	indexed := strings.HasPrefix(name, "llm.") && !strings.HasSuffix(name, "json_schema") && !strings.HasSuffix(name, "arguments") &&
		!strings.HasSuffix(name, "parameters") && !strings.HasSuffix(name, ".content")
	switch {
	case loose.IsNull(value), strings.Count(name, ".") > maxNesting:
	case value.Kind() == '{' && (indexed || slices.Contains(namespaces, name)):
		for key, inner := range loose.Members(value) {
			a.set(name+"."+key, inner)
		}
	case value.Kind() == '[' && indexed:
		for i, inner := range loose.Maybe[[]loose.Raw](value) {
			a.set(name+"."+strconv.Itoa(i), inner)
		}
	default:
		a[name] = string(loose.Maybe[loose.Text](value))
	}
}

var namespaces = []string{"llm", "session", "openinference", "openinference.span", "gen_ai", "gen_ai.input", "gen_ai.request", "gen_ai.response", "gen_ai.tool"}

// plain unwraps OTLP's typed values.
func plain(value loose.Raw, depth int) loose.Raw {
	if value.Kind() != '{' || depth > maxNesting {
		return value
	}
	for kind, inner := range loose.Members(value) {
		items := loose.Maybe[[]loose.Raw](loose.Members(inner)["values"])
		texts := make([]string, len(items))
		switch kind {
		case "arrayValue", "array_value":
			for i, item := range items {
				texts[i] = string(plain(item, depth+1))
			}
			return loose.Raw("[" + strings.Join(texts, ",") + "]")
		case "kvlistValue", "kvlist_value":
			for i, item := range items {
				pair := loose.Members(item)
				texts[i] = loose.Encode(pair.Text("key")) + ":" + cmp.Or(string(plain(pair["value"], depth+1)), "null")
			}
			return loose.Raw("{" + strings.Join(texts, ",") + "}")
		case "stringValue", "string_value", "intValue", "int_value", "doubleValue", "double_value", "boolValue", "bool_value", "bytesValue":
			return inner
		}
	}
	return loose.Raw("null")
}

// list gathers the attributes named prefix.N.*, in the order of the number N.
func (a attributes) list(prefix string) []attributes {
	items := map[int]attributes{}
	for name, value := range a {
		rest, ok := strings.CutPrefix(name, prefix+".")
		if !ok {
			continue
		}
		number, key, _ := strings.Cut(rest, ".")
		if n, err := strconv.Atoi(number); err == nil {
			if items[n] == nil {
				items[n] = attributes{}
			}
			items[n][key] = value
		}
	}
	var ordered []attributes
	for _, n := range slices.Sorted(maps.Keys(items)) {
		ordered = append(ordered, items[n])
	}
	return ordered
}
