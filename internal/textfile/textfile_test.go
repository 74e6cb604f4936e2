package textfile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

func gzipped(t *testing.T, text []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(text)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return packed.Bytes()
}

func decoded(content []byte) ([]byte, error) {
	r, err := NewReader("f", bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	return ReadAll("f", r)
}

func TestEveryEncodingGivesTheSameText(t *testing.T) {
	const text = "naïve 😀\n"
	forms := [][]byte{[]byte(text), []byte("\uFEFF" + text)}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		wide, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
		require.NoError(t, err)
		forms = append(forms, wide)
	}
	for _, form := range forms {
		for _, content := range [][]byte{form, gzipped(t, form), zstd.EncodeTo(nil, form)} {
			got, err := decoded(content)
			require.NoError(t, err)
			assert.Equal(t, text, string(got))
		}
	}
}

func TestOtherEncodingsAreRefused(t *testing.T) {
	for _, text := range []string{"\xff\xfe\x00\x00a\x00\x00\x00", "\x00\x00\xfe\xff\x00\x00\x00a", "{\x00\n\x00", "\x00a\x00,"} {
		for _, content := range [][]byte{[]byte(text), gzipped(t, []byte(text))} {
			_, err := decoded(content)
			assert.ErrorIs(t, err, mistake.ErrBadInput)
			assert.ErrorContains(t, err, "UTF-8")
		}
	}
}

func TestUnreadableFilesAreMistakes(t *testing.T) {
	packed := gzipped(t, []byte(strings.Repeat("some text ", 100)))
	_, err := decoded(packed[:len(packed)-9])
	assert.EqualError(t, err, "f: the file is cut off")
	for _, path := range []string{"absent", "."} {
		_, err = Read(path)
		assert.ErrorIs(t, err, mistake.ErrBadInput)
	}
}

func TestExpansionIsBounded(t *testing.T) {
	e := expansion{unpacked: counter{strings.NewReader("ab"), freeExpansion + maxRatio*10}, packed: &counter{bytes: 10}}
	_, err := io.ReadAll(iotest.OneByteReader(&e))
	assert.ErrorContains(t, err, "expands past the limit")
}

func TestRecords(t *testing.T) {
	for text, want := range map[string]string{
		"{\"a\":1}\r\n\r\n\uFEFF{\"b\":2}":       `1/0 {"a":1}|3/0 {"b":2}`,
		"{\"a\":\"cut\n{\"b\":2}\n{\"c\n{}":      `1/0 {"a":"cut|2/0 {"b":2}|3/0 {"c|4/0 {}`,
		"{\"a\":1,\"b\n{}":                       `1/0 {"a":1,"b|2/0 {}`,
		"{\n \"a\": \"}\\\"\"\n}\n{\n}":          "1/0 {\n \"a\": \"}\\\"\"\n}|4/0 {\n}",
		"{\"a\":[\n{}]}":                         "1/0 {\"a\":[\n{}]}",
		"[{\"a\":[1]},\n 2, \"x,]\"]\n[[3]]\n[]": `1/1 {"a":[1]}|2/1 2|2/1 "x,]"|3/2 [3]`,
		"{\"a\":[{},\n{}]}":                      "1/0 {\"a\":[{},\n{}]}",
		"{\"a\":[\n{}\n{}":                       `1/0 {"a":[|2/0 {}|3/0 {}`,
		"[{},\n{\"a\":":                          "1/1 {}|f:2: the file is cut off: it ends before this record does",
		`[{"a":NaN},{"b":tru},{}]`:               `1/1 {"a":NaN}|1/1 {"b":tru}|1/1 {}`,
		"[{}":                                    "1/1 {}|f:1: the file is cut off: its array is not closed",
		strings.Repeat("[", 2*MaxDepth):          "f:1: nested deeper than the limit of 10000 levels",
	} {
		for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			var got []string
			for record, err := range Records("f", r) {
				if err != nil {
					got = append(got, err.Error())
				} else {
					got = append(got, fmt.Sprintf("%d/%d %s", record.Line, record.Array, record.Text))
				}
			}
			assert.Equal(t, want, strings.Join(got, "|"))
		}
	}
}
