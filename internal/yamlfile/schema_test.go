package yamlfile

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASchemaNeedsANoteForEachKeyAndNoOther(t *testing.T) {
	type entry struct {
		Count *int `yaml:"count" json:"n"`
	}
	schema, err := Schema[entry]("entry: {count: {description: How many., minimum: 1}}")
	require.NoError(t, err)
	assert.JSONEq(t, `{"$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "additionalProperties": false,
		"properties": {"count": {"type": "integer", "description": "How many.", "minimum": 1}}}`, string(schema))
	_, err = Schema[entry]("entry: {}")
	assert.ErrorContains(t, err, "count")
	_, err = Schema[entry]("entry: {count: How many., gone: No more.}")
	assert.ErrorContains(t, err, "gone")
}
