package traces_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/traces"
)

func dataSet(t *testing.T) []byte {
	type arguments struct {
		Command *string `parquet:"command"`
		Path    *string `parquet:"path"`
	}
	type call struct {
		Name      string    `parquet:"name"`
		Arguments arguments `parquet:"arguments"`
	}
	type message struct {
		Role    string  `parquet:"role"`
		Content *string `parquet:"content"`
		Calls   []call  `parquet:"tool_calls,list"`
	}
	type row struct {
		Messages []message `parquet:"messages,list"`
		Reward   float64   `parquet:"reward"`
	}
	var file bytes.Buffer
	require.NoError(t, parquet.Write(&file, []row{
		{[]message{{"user", new("go"), nil}, {"assistant", nil, []call{{"bash", arguments{Command: new("ls")}}}}}, 1},
		{[]message{{"user", new("read"), nil}, {"assistant", new("one"), []call{{"read", arguments{Path: new("a")}}}}}, math.NaN()},
	}, parquet.MaxRowsPerRowGroup(1)))
	return file.Bytes()
}

func TestARowOfParquetIsARecordWithoutItsNulls(t *testing.T) {
	all := collect(t, traces.Read(folderOf(t, map[string]string{"train.parquet": string(dataSet(t))}), traces.Options{}))
	assert.Equal(t, `chat success=true
1 partial[tool list]: u:go => a:(call_1 bash {"command":"ls"})
native
1 partial[tool list]: u:read => a:one(call_1 read {"path":"a"})
`, outline(t, all))
	assert.Equal(t, 2, all[1].Source.Line)
}

func TestDamagedParquetIsAMistake(t *testing.T) {
	whole, random := dataSet(t), rand.New(rand.NewPCG(1, 2))
	for range 200 {
		changed := bytes.Clone(whole)
		changed[random.IntN(len(changed))] ^= 1 << random.IntN(8)
		for _, err := range traces.Decode("train.parquet", bytes.NewReader(changed), traces.Options{}) {
			if err != nil {
				require.ErrorIs(t, err, mistake.ErrBadInput)
			}
		}
	}
	var failure error
	for _, failure = range traces.Decode("train.parquet", bytes.NewReader(whole[:len(whole)/2]), traces.Options{}) {
	}
	assert.ErrorContains(t, failure, "cut off")
}
