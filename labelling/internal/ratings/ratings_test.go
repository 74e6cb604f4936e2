package ratings

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/scoring/agreement"
)

func saved(t *testing.T, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

func TestSpellingsOfOneLabelAgree(t *testing.T) {
	ratings, notes, err := Read("", saved(t, "r.csv", []byte("item,rater,label\n1,a,1\n1,b,TRUE\n2,a,Unsure\n2,b,unsure\n3,a,0\n3.0,b,0.0\n4,a,NA\n4,b,1\n")))
	require.NoError(t, err)
	assert.Len(t, notes, 4)
	a, err := agreement.Measure(ratings)
	require.NoError(t, err)
	assert.Equal(t, map[string]int{"1": 2, "Unsure": 2, "0": 2}, a.Labels)
}

func TestAFileIsToldWhichColumnItsOwnKindLacks(t *testing.T) {
	for content, want := range map[string]string{
		"trace,step,violated\nt,1,1\n": `no column "rule"`,
		"step,rule,violated\n1,r,1\n":  `no column "trace"`,
		"item,rater\n1,a\n":            `no column "label"`,
		"rater,label\na,1\n":           `no column "item"`,
	} {
		_, _, err := Read("", saved(t, "r.csv", []byte(content)))
		assert.ErrorContains(t, err, want)
	}
}

func TestALabelFileWithNoRowsYetIsNoError(t *testing.T) {
	given, _, err := Read("", saved(t, "r.csv", []byte("trace,step,rule,violated\n")))
	require.NoError(t, err)
	assert.Empty(t, given)
}
