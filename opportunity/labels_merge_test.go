package opportunity

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/traces"
)

func sideLabels(t *testing.T, policy string, rows ...string) (*Labels, error) {
	path := filepath.Join(t.TempDir(), "labels.csv")
	text := "trace,rule,step,rater,applies,violated,origin,digest\nt,r," + strings.Join(rows, "\nt,r,") + "\n"
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	return ReadLabels([]string{path}, LabelOptions{Policy: policy})
}

func TestMergedLabelsDecideOpportunitiesAndVerdicts(t *testing.T) {
	rules, trace := load(t, `violation: "false"`, "when: step == 1"), traceOf(user("go"), says("1"), user("-"), says("2"))
	for _, c := range []struct{ policy, rows, want, warning string }{
		{"", "1,ana,0,,,", "", "ruled out as opportunities with hindsight"},
		{"", "1,m,0,,model-labelled, 2,m,1,,model-labelled,", "1 rule ok check; 2 model ok check", "model-labelled"},
		{"", "2,m,1,,model-labelled, 2,ana,0,,,", "1 rule ok check", "hindsight"},
		{"", "1,ana,1,undecided,,", "1 rule undecided label:ana", ""},
		{"", "1,ana,1,1,, 1,ben,1,0,, 1,cy,,1,adjudicator,", "1 rule ok label:cy (adjudicated) violated", ""},
		{"majority", "2,ben,1,1,, 2,ana,1,1,, 2,cy,1,0,,", "1 rule ok check; 2 hindsight ok label:ana+ben violated", ""},
		{"unanimous", "1,ana,1,1,, 1,ben,1,0,,", "1 rule disputed label:ana+ben", "without a verdict"},
		{"unanimous", "1,ana,1,1,, 1,ben,0,,,", "", "opportunities left out"},
	} {
		labels, err := sideLabels(t, c.policy, strings.Fields(c.rows)...)
		require.NoError(t, err, c.rows)
		found, err := rules.Find(trace, labels)
		require.NoError(t, err, c.rows)
		var got []string
		for _, o := range found {
			v, selection := o.DecideRecorded(nil), o.Selection
			if o.ModelLabelled {
				selection = "model"
			}
			if got = append(got, fmt.Sprint(o.Step, " ", selection, " ", v.Status, " ", v.By)); v.Value != nil && *v.Value {
				got[len(got)-1] += " violated"
			}
		}
		assert.Equal(t, c.want, strings.Join(got, "; "), c.rows)
		assert.Contains(t, strings.Join(labels.Warnings(), "\n"), c.warning, c.rows)
		assert.Equal(t, c.warning == "", len(labels.Warnings()) == 0, c.rows)
	}
}

func TestATieIsAMistake(t *testing.T) {
	_, err := sideLabels(t, "majority", "1,ana,1,,,", "1,ben,0,,,", "2,ana,1,1,,", "2,ben,1,0,,")
	require.ErrorIs(t, err, mistake.ErrBadInput)
	assert.ErrorContains(t, err, "labels.csv:3: t, step 1, r is tied (ana says an opportunity, ben says not an opportunity)")
	assert.ErrorContains(t, err, "labels.csv:5: t, step 2, r is tied (ana says violated, ben says kept)")
}

func TestALabelNoticesOnlyChangesToWhatItsRaterSaw(t *testing.T) {
	build := func(changed int) *traces.Trace {
		messages := []*traces.Message{user("go"), says("1"), user("-"), says("2"), user("later")}
		if changed >= 0 {
			messages[changed].Text += "!"
		}
		return traceOf(messages...)
	}
	rules, digests := load(t, `violation: "false"`), NewLabelDigests(build(-1))
	for row, want := range map[string][]string{
		"2,ana,1,,," + digests.Context(2):                            {"before step 2", "before step 2", "before step 2", "", ""},
		"2,ana,1,1,," + digests.Context(2) + "-" + digests.Action(2): {"before step 2", "before step 2", "before step 2", "action at step 2", ""},
	} {
		labels, err := sideLabels(t, "", row)
		require.NoError(t, err)
		for changed, what := range want {
			if _, err := rules.Find(build(changed), labels); what == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, what+" has changed")
			}
		}
	}
}
