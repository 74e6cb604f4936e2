package yamlfile

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

type file struct {
	Samples int `yaml:"samples"`
	Items   []struct {
		Name  string  `yaml:"name"`
		Words Strings `yaml:"words"`
	} `yaml:"items"`
}

func TestDecodeKeepsValuesAndLines(t *testing.T) {
	var f file
	text := "\ufeff---\r\nitems:\r\n  - &a {name: 1.10, words: one}\r\n  - <<: *a\r\n    words: [x, y]\r\n---\r\n"
	document, err := Decode("f.yaml", []byte(text), &f)
	require.NoError(t, err)
	assert.Equal(t, "1.10", f.Items[1].Name)
	assert.Equal(t, Strings{"one"}, f.Items[0].Words)
	assert.Equal(t, 5, document.Line("items", 1, "words"))
	assert.Equal(t, 4, document.Line("items", 1, "absent"))
}

func TestDecodeNamesLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"samples: 1\nsampels: 2":             `f.yaml:2: unknown key "sampels" (did you mean "samples"?)`,
		"items:\n  - nmae: x":                `f.yaml:2: unknown key "nmae" (did you mean "name"?)`,
		"\nsamples: 1.7":                     "f.yaml:2: expected a whole number, found `1.7`",
		"samples: '3'":                       "f.yaml:1: expected a whole number, found the text `3`",
		"items: []\nsamples:\u00a01\n":       "line 2 has a no-break space",
		"```yaml\nsamples: 1\n```":           "remove the Markdown fence",
		"items:\n\t- name: x":                "line 2 is indented with a tab",
		"items:\n- name:\u00a0x":             "line 2 has a no-break space",
		"items: 3":                           "f.yaml:1: expected a list, found `3`",
		"items:\n- words: {a: b}":            "f.yaml:2: expected a list, found keys and values",
		"samples: 1\nsamples: 2":             "f.yaml:2: ",
		"samples: 1\n---\nsamples: 2":        "f.yaml:3: a second YAML document",
		"# nothing":                          "f.yaml: the file is empty",
		"items: &a [*a]":                     "f.yaml:1: ",
		"items: [{name: &a x}]\nsamples: *a": "expected a whole number, found the text `x`",
		"items: [\n":                         "f.yaml:2: ",
		"items:\n- &a {<<: *a}":              "f.yaml:2: ",
	} {
		_, err := Decode("f.yaml", []byte(text), new(file))
		assert.ErrorContains(t, err, want, text)
		assert.ErrorIs(t, err, mistake.ErrBadInput)
	}
}
