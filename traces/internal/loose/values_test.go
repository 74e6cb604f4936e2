package loose

import (
	"testing"
	"time"
	"unicode/utf8"

	json "github.com/go-json-experiment/json/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func FuzzTextAgreesWithTheStandardDecoder(f *testing.F) {
	for _, seed := range []string{``, `a\n\"\\\/é`, `\u00e9\ud83d\ude00`, `\ud83d`, `\ud83d\u0041\ude00\n`, `\ud83d\\u`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, inside string) {
		quoted := []byte(`"` + inside + `"`)
		var want string
		if json.Unmarshal(quoted, &want) != nil || !utf8.Valid(quoted) {
			return
		}
		got, err := Decode[Text](quoted)
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	})
}

func TestTimeSpellings(t *testing.T) {
	for _, text := range []string{
		"2026-01-01T00:00:00.5Z", "2026-01-01 00:00:00.500", "2026-01-01T01:00:00.5+0100", "2026-01-01 01:00:00.5+01",
		"1767225600.5", "1767225600500", "1767225600500000", "1767225600500000000",
	} {
		assert.Equal(t, time.Date(2026, 1, 1, 0, 0, 0, 5e8, time.UTC), ParseTime(text), text)
	}
	assert.Zero(t, ParseTime("soon"))
}

func TestNaNIsNullOnlyOutsideStrings(t *testing.T) {
	got, err := Decode[[]any]([]byte(`[NaN, -Infinity, -1, "a \" NaN"]`))
	require.NoError(t, err)
	assert.Equal(t, []any{nil, nil, -1.0, `a " NaN`}, got)
}
