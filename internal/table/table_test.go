package table

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

func saved(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "t.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func rowsOf(path string, required ...string) (rows []string, _ error) {
	for row, err := range Read(path, required...) {
		if err != nil {
			return nil, err
		}
		step, err := row.Int("step")
		if err != nil {
			return nil, err
		}
		verdict, err := row.Verdict("violated")
		if err != nil {
			return nil, err
		}
		word := "unknown"
		if verdict != nil {
			word = fmt.Sprint(*verdict)
		}
		rows = append(rows, fmt.Sprint(row.ID("trace"), " ", step, " ", word))
	}
	return rows, nil
}

func TestUntidyTablesReadAsTheCleanOne(t *testing.T) {
	for name, text := range map[string]string{
		"clean":      "trace,step,violated\n'=a,3,1\n7,4,\n",
		"semicolons": "\uFEFFStep;VIOLATED;Trace\r\n3,0;yes;=a\r\n;;\r\n4;NA;7,0\r\n",
		"tabs":       "trace\tviolated\tstep\n=a\tTRUE\t3.0\n\n7\t\t4",
		"title":      "Labels of \"May\", first pass\nsep=,\n\ntrace,step,violated,\n=a,3,1.0,\n7,4,,\n",
		"python":     `{"trace": "=a", "step": 3.0, "violated": 1.0}` + "\n" + `{"trace": 7, "step": 4.0, "violated": NaN}`,
		"typed":      "trace, step, violated\n \"=a\", 3, y\n7, 4\n",
		"macintosh":  "trace,step,violated\r=a,3,1\r7,4,\r",
		"index":      ",trace,step,violated\n0,=a,3,1\n1,7,4,\n",
		"joined":     "trace,step,violated\n=a,3,1\n\uFEFFtrace,step,violated\n7,4,\n",
		"rejoined":   "trace,step,violated\n=a,3,1\nViolated,Step,Trace\n,4,7\n",
		"fenced":     "```csv\ntrace,step,violated\n=a,3,1\n7,4,\n```\n",
		"lines":      `{"trace":"=a","step":3,"violated":true}` + "\n\n" + `{"Step":4.0,"trace":7.0}`,
		"array":      "[\n" + `{"trace":"=a","step":"3","violated":1},` + "\n" + `{"step":4,"trace":7,"violated":null}]`,
	} {
		for _, required := range [][]string{nil, {"trace", "step"}} {
			rows, err := rowsOf(saved(t, text), required...)
			require.NoError(t, err, name)
			assert.Equal(t, []string{"=a 3 true", "7 4 unknown"}, rows, name)
		}
	}
}

func TestMistakesNameLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                      "t.csv: the file is empty",
		"trace,stpe\na,1\n":     `t.csv:1: no column "step", but there is "stpe"`,
		"trace,step,Step\n":     `t.csv:1: two columns are named "step"`,
		"trace,step\na,1.5\n":   `t.csv:2: step is "1.5"`,
		"trace;step\na;1.000\n": "may or may not mean thousands",
		"trace,step\n\na,b,1\n": "t.csv:3: the row has 3 cells",
		"id,step,violated\na,1,1\ntrace,step,violated\n": `t.csv:1: no column "trace"`,
		"trace,step,violated\na,1,1\nid,step,violated\n": `t.csv:3: no column "trace"`,
		"May, June, July\ntrace,step,violated\n":         "t.csv:1: this line is above the header",
		"trace,step\na\n":                                `ends before "step"`,
		"trace,step,violated\na,1,0\nb,1":                "t.csv:3: the file seems cut off",
		"trace,step\n\"a,1\nb,2\n":                       "t.csv:2: extraneous or missing",
		"trace,step\ncaf\xe9,1\n":                        "t.csv:2: the text is not UTF-8",
		"trace,step,violated\na,1,maybe\n":               `violated is "maybe"`,
		"{\"trace\":1,\"step\":1}\n{\"trace":             "t.csv:2: the record is cut off",
	} {
		_, err := rowsOf(saved(t, text), "trace", "step")
		require.ErrorIs(t, err, mistake.ErrBadInput, text)
		assert.ErrorContains(t, err, want)
	}
}

func TestRowsAboveTheHeaderAreDataWhereverSortingLeftIt(t *testing.T) {
	var lines, want []string
	for i := range 200 {
		lines, want = append(lines, fmt.Sprintf("t%d,%d,\n", i, i)), append(want, fmt.Sprintf("t%d %d unknown", i, i))
	}
	for _, at := range []int{1, 3, 100, 200} {
		text := "A title,,\nExported by, ana, in May, 2025\n# pass 1,draft\n" + strings.Join(lines[:at], "") + "trace,step,violated\n" + strings.Join(lines[at:], "")
		rows, err := rowsOf(saved(t, text), "trace", "step")
		require.NoError(t, err)
		assert.Equal(t, want, rows)
	}
}

func TestFloat(t *testing.T) {
	var got []string
	for row, err := range Read(saved(t, "cost;x\n0,125;\n2.5e-1;\nNA;\n1,234;\nmuch;\n")) {
		require.NoError(t, err)
		switch value, err := row.Float("cost"); {
		case err != nil:
			got = append(got, "mistake")
		case value == nil:
			got = append(got, "unknown")
		default:
			got = append(got, fmt.Sprint(*value))
		}
	}
	assert.Equal(t, []string{"0.125", "0.25", "unknown", "mistake", "mistake"}, got)
}

func TestJSONKeepsItsApostrophes(t *testing.T) {
	rows, err := rowsOf(saved(t, `{"trace":"'-x","step":1}`))
	require.NoError(t, err)
	assert.Equal(t, []string{"'-x 1 unknown"}, rows)
}

func BenchmarkMillionRows(b *testing.B) {
	path := saved(b, "trace,step,rule,model,violated\n"+strings.Repeat("run-17,12,keep-deliverable,candidate,1\n", 1e6))
	for b.Loop() {
		for row, err := range Read(path, "trace") {
			if err != nil || row.Text("rule") == "" {
				b.Fatal(err)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"title\n\ntrace;step\n\"a\";3,0\n", "trace,step\ra,1", `[{"trace":1,"step":"2"}]`, "\xff\xfet\x00"} {
		f.Add(seed)
	}
	path := saved(f, "")
	f.Fuzz(func(t *testing.T, text string) {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		if _, err := rowsOf(path, "trace"); err != nil {
			require.ErrorIs(t, err, mistake.ErrBadInput)
		}
	})
}
