// Package loose reads JSON as logs and servers really write it.
package loose

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/internal/textfile"
)

// Raw is JSON that is yet to be decoded.
type Raw = jsontext.Value

// Tolerant lets through the lone surrogates of cut-off tool output, and repeated keys.
var Tolerant = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// damage is a fault in JSON text, some lines after its start.
type damage struct {
	lines int
	cause string
}

func (d *damage) Error() string { return d.cause }

// LinesBefore counts the lines of a text that precede the damage which Decode found in it.
func LinesBefore(err error) int {
	if inside, ok := errors.AsType[*damage](err); ok {
		return inside.lines
	}
	return 0
}

// Inside describes an error in a part of a record, whose lines are not the file's.
func Inside(part string, err error) error { return errors.New(part + ": " + err.Error()) }

// Decode reads one JSON value. It takes the NaN and Infinity that Python writes for null.
func Decode[T any](text []byte) (T, error) {
	var value, zero T
	if !utf8.Valid(text) && utf8.Valid(text[len(text)-1:]) {
		return zero, &damage{cause: "the text is not UTF-8"}
	}
	err := json.Unmarshal(text, &value, Tolerant)
	if _, broken := errors.AsType[*jsontext.SyntacticError](err); broken && textfile.MayHoldNaN(text) {
		text, value = textfile.WithoutNaN(text), zero
		err = json.Unmarshal(text, &value, Tolerant)
	}
	if err != nil {
		return zero, describe(text, err)
	}
	return value, nil
}

// Maybe is Decode for side data of uncertain shape, which is of no use unless it fits.
func Maybe[T any](text []byte) (value T) {
	// Most side data is absent, which is not worth an error.
	if len(text) > 0 {
		value, _ = Decode[T](text)
	}
	return value
}

var kinds = map[jsontext.Kind]string{'"': "text", '0': "a number", '{': "an object", '[': "a list", 't': "true", 'f': "false", 'n': "null"}

func describe(text []byte, err error) error {
	linesTo := func(offset int64) int { return bytes.Count(text[:min(max(int(offset), 0), len(text))], []byte("\n")) }
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return &damage{cause: "the record is cut off"}
	}
	if broken, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return &damage{linesTo(broken.ByteOffset), fmt.Sprintf("the JSON is damaged: %v", broken.Err)}
	}
	misfit, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	where := "the record"
	if misfit.JSONPointer != "" {
		where = string(misfit.JSONPointer)[1:]
	}
	if misfit.Err != nil {
		return &damage{linesTo(misfit.ByteOffset), fmt.Sprintf("%.200s: %v", where, misfit.Err)}
	}
	return &damage{linesTo(misfit.ByteOffset), fmt.Sprintf("%.200s cannot be %s", where, kinds[misfit.JSONKind])}
}

// Compact respells JSON without spaces or needless escapes, and keeps the order of its keys. Null gives nil.
func Compact(value Raw) []byte {
	if IsNull(value) {
		return nil
	}
	value = value.Clone()
	_ = value.Format(Tolerant) // Text that is not JSON stays as it is.
	return value
}

// Encode writes a value made of strings, numbers and Raw, which cannot fail.
func Encode(value any) string {
	text, _ := json.Marshal(value, Tolerant, json.Deterministic(true))
	return string(text)
}

// IsNull reports whether a value is null or absent.
func IsNull(value Raw) bool { return len(value) == 0 || value.Kind() == 'n' }

// Unquoted returns the JSON inside a string, as some formats store lists, and other values as they are.
func Unquoted(value Raw) Raw {
	if value.Kind() == '"' {
		return bytes.TrimSpace([]byte(Maybe[string](value)))
	}
	return value
}

// Object is the top level of a JSON object.
type Object map[string]Raw

// Members reads as much of an object as is sound, without copying it. A list gives its first object.
func Members(text []byte) Object {
	object, whole := members(text)
	if !whole && textfile.MayHoldNaN(text) {
		object, _ = members(textfile.WithoutNaN(text))
	}
	return object
}

func members(text []byte) (object Object, whole bool) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), Tolerant)
	if decoder.PeekKind() == '[' {
		_, _ = decoder.ReadToken()
	}
	if open, err := decoder.ReadToken(); err != nil || open.Kind() != '{' {
		return nil, false
	}
	object = Object{}
	for decoder.PeekKind() == '"' {
		token, err := decoder.ReadToken()
		if err != nil {
			break
		}
		name := token.String()
		value, err := decoder.ReadValue()
		if err != nil {
			object[name] = nil
			return object, false
		}
		end := int(decoder.InputOffset())
		object[name] = text[end-len(value) : end]
	}
	return object, decoder.PeekKind() == '}'
}

// Has reports whether the object has all of the keys.
func (o Object) Has(keys ...string) bool {
	for _, key := range keys {
		if _, ok := o[key]; !ok {
			return false
		}
	}
	return true
}

// At follows a path of keys, and returns nil where it ends early.
func (o Object) At(path ...string) Raw {
	for _, key := range path[:len(path)-1] {
		o = Members(o[key])
	}
	return o[path[len(path)-1]]
}

// Text returns the string or number at a path, or "".
func (o Object) Text(path ...string) string {
	value := o.At(path...)
	if kind := value.Kind(); kind != '"' && kind != '0' {
		return ""
	}
	return string(Maybe[Text](value))
}

// First returns the value of the first of the keys that has one.
func (o Object) First(keys ...string) Raw {
	for _, key := range keys {
		if !IsNull(o[key]) {
			return o[key]
		}
	}
	return nil
}

// FirstText is First as text.
func (o Object) FirstText(keys ...string) string { return string(Maybe[Text](o.First(keys...))) }
