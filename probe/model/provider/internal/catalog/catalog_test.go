package catalog

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryRowIsWholeAndPlausible(t *testing.T) {
	lines := strings.Split(strings.TrimSuffix(table, "\n"), "\n")
	require.Equal(t, "model input output cache_read cache_write long_above long_input long_output long_cache_read long_cache_write "+
		"batch_share regional window output_limit retires", strings.Join(strings.Fields(lines[1]), " "))
	require.Greater(t, len(lines), 100)
	for _, line := range lines[2:] {
		name, _, _ := strings.Cut(line, "\t")
		provider, model, _ := strings.Cut(name, "/")
		l, found := Find(provider, model)
		require.True(t, found, name)
		assert.True(t, l.Input > 0.001 && l.Output > 0.001 && l.Output < 1000 && l.CacheRead <= l.Input, name)
		assert.True(t, l.LongAbove == 0 || l.Long.Input >= l.Input && l.Long.Output >= l.Output, name)
		assert.True(t, l.BatchShare <= 1 && (l.Regional == 0 || l.Regional >= 1), name)
		_, err := time.Parse(time.DateOnly, l.Date)
		require.NoError(t, err)
	}
	_, found := Find("openai", "gpt")
	assert.False(t, found, "a name is matched whole")
}
