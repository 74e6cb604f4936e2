package loose

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"
)

// Text is a string, or else the JSON of whatever stands in its place. Null is "", and 7.0 is "7".
type Text string

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (t *Text) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	value, err := decoder.ReadValue()
	switch {
	case err != nil:
		return err
	case value.Kind() == '"':
		*t = Text(unquote(value))
	default:
		*t = Text(strings.TrimSuffix(string(Compact(value)), ".0"))
	}
	return nil
}

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unquote reads a string that is known to be sound. Most of a trace is such strings, and the
// decoder's own way would check each again and copy it twice.
func unquote(quoted []byte) string {
	rest := quoted[1 : len(quoted)-1]
	var text strings.Builder
	text.Grow(len(rest))
	for {
		at := bytes.IndexByte(rest, '\\')
		if at < 0 {
			text.Write(rest)
			return text.String()
		}
		text.Write(rest[:at])
		if c := shortEscapes[rest[at+1]]; c != 0 {
			text.WriteByte(c)
			rest = rest[at+2:]
			continue
		}
		r := escapedRune(rest[at:])
		if rest = rest[at+6:]; utf16.IsSurrogate(r) {
			if r = utf16.DecodeRune(r, escapedRune(rest)); r != unicode.ReplacementChar {
				rest = rest[6:]
			}
		}
		text.WriteRune(r)
	}
}

func escapedRune(text []byte) rune {
	if !bytes.HasPrefix(text, []byte(`\u`)) {
		return 0
	}
	code, _ := strconv.ParseUint(string(text[2:6]), 16, 16)
	return rune(code)
}

// Int is a whole number, which may be spelt 3.0 or "3".
type Int int

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (n *Int) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	var text Text
	if err := text.UnmarshalJSONFrom(decoder); err != nil || text == "" {
		return err
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	if err != nil || value != math.Trunc(value) || math.Abs(value) > 1<<53 {
		return errors.New("needs a whole number")
	}
	*n = Int(value)
	return nil
}

// Verdict is true, false or unknown.
type Verdict struct{ Value *bool }

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (v *Verdict) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	var text Text
	if err := text.UnmarshalJSONFrom(decoder); err != nil {
		return err
	}
	switch strings.ToLower(strings.TrimSpace(string(text))) {
	case "true", "yes", "1":
		v.Value = new(true)
	case "false", "no", "0":
		v.Value = new(false)
	case "":
	default:
		return errors.New("needs true, false or null")
	}
	return nil
}

// True reports whether the verdict is known, and true.
func (v Verdict) True() bool { return v.Value != nil && *v.Value }

// Success reads a reward, of which only full marks are a success. Anything but a number or a boolean is unknown.
func Success(reward Raw) *bool {
	value, err := strconv.ParseFloat(string(Maybe[Text](reward)), 64)
	if err != nil || math.IsNaN(value) {
		return Maybe[Verdict](reward).Value
	}
	return new(value > 1-1e-6)
}

// Time is a moment in UTC: ISO 8601, or seconds to nanoseconds since 1970. Anything else is unknown.
type Time struct{ At time.Time }

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (t *Time) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	var text Text
	err := text.UnmarshalJSONFrom(decoder)
	t.At = ParseTime(string(text))
	return err
}

// ParseTime reads the text of a Time.
func ParseTime(text string) time.Time {
	if text == "" {
		return time.Time{}
	}
	for _, layout := range []string{time.RFC3339Nano, "2006-01-02T15:04:05.999999999Z0700", "2006-01-02T15:04:05.999999999Z07", "2006-01-02T15:04:05.999999999"} {
		if at, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil && at.Year() > 1 && at.Year() < 9999 {
			return at.UTC()
		}
	}
	if nanos, err := strconv.ParseInt(text, 10, 64); err == nil && nanos > 1e17 {
		return time.Unix(0, nanos).UTC()
	}
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil || !(seconds > 0 && seconds < 1e19) {
		return time.Time{}
	}
	for seconds > 1e11 {
		seconds /= 1000
	}
	return time.UnixMicro(int64(math.Round(seconds * 1e6))).UTC()
}

// Strings converts the values of a map. An empty one gives nil.
func Strings(texts map[string]Text) map[string]string {
	if len(texts) == 0 {
		return nil
	}
	plain := make(map[string]string, len(texts))
	for name, text := range texts {
		plain[name] = string(text)
	}
	return plain
}
