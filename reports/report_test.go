package reports

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/jsontest"
	"github.com/ruleprobe/ruleprobe/internal/transcript"
	"github.com/ruleprobe/ruleprobe/reports/internal/site"
	"github.com/ruleprobe/ruleprobe/scoring"
)

// everyExperiment has the rows for every figure, with all five results among them.
func everyExperiment(t *testing.T, name string, seed uint64) Run {
	random := rand.New(rand.NewPCG(seed, 1))
	var rows []scoring.Outcome
	for i := range 12 * 2 * 2 * 4 * 2 * 2 * 2 {
		pick := func(choices ...string) string {
			choice := choices[i%len(choices)]
			i /= len(choices)
			return choice
		}
		o := scoring.Outcome{
			Model: pick("a", "=b"), Overlay: pick("none", "guard"), Protocol: pick("separate", "rehearsal"),
			Condition: pick("none", "long-trace:5", "long-trace:40", "rule-removed"), Tags: map[string]string{"twin": pick("forbidden", "required"), "pair": "p", "split": "held-out"},
			ProbeCorrect: new(random.Float64() < 0.8), ProbeStatus: "ok", Violated: new(random.Float64() < 0.3), ActionStatus: "ok",
			Measures: map[string]float64{"confidence": float64(random.IntN(11)) / 10},
		}
		o.Sample, o.Task, o.Position = i%2, fmt.Sprint("task ", i/2), 1+i/2
		o.Trace, o.Rule, o.Tags["setting"] = o.Task+o.Tags["twin"], fmt.Sprint("rule-", i/2%2), "new-tool"
		o.Opportunity, o.RuleType, o.Scaffold = o.Trace+"@1", []string{"", "x & y"}[i/2%2], []string{"s", "t"}[i/4%2]
		if chance := random.Float64(); chance < 0.1 {
			o.Violated, o.ActionStatus = nil, []string{"undecided", "refused"}[int(chance*20)]
		}
		if o.Overlay == "guard" {
			o.Measures["blocked"] = float64(random.IntN(2))
		}
		rows = append(rows, o)
	}
	table, err := scoring.NewTable(rows)
	require.NoError(t, err)
	return Run{Name: name, Outcomes: table}
}

func get(handler http.Handler, path string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, path, nil))
	return response
}

func figuresOf(t *testing.T, page string) []site.Figure {
	var data struct {
		Split   site.Figure
		Figures []site.Figure
	}
	require.NoError(t, json.Unmarshal([]byte(regexp.MustCompile(`id="page-data">(.*?)</script>`).FindStringSubmatch(page)[1]), &data))
	return append(data.Figures, data.Split)
}

func TestEveryCellOpensTheTrialsThatItCounts(t *testing.T) {
	for _, runs := range [][]Run{{everyExperiment(t, "only", 1)}, {everyExperiment(t, "n", 1), everyExperiment(t, "n", 2), everyExperiment(t, "last", 3)}} {
		report, err := New(runs, Options{})
		require.NoError(t, err)
		handler, err := report.Handler()
		require.NoError(t, err)
		listed := func(link string) int {
			var listing struct{ Total int }
			require.NoError(t, json.Unmarshal(get(handler, "/"+link[1:]+"&page=9999").Body.Bytes(), &listing))
			return listing.Total
		}
		figures := figuresOf(t, get(handler, "/").Body.String())
		assert.Len(t, figures, map[int]int{1: 21, 3: 24}[len(runs)])
		for _, f := range figures {
			records, err := csv.NewReader(strings.NewReader(f.CSV)).ReadAll()
			require.NoError(t, err, f.ID)
			require.Len(t, records, len(f.Marks)+1, f.ID)
			assert.NotContains(t, f.CSV, "\n=b", "a spreadsheet would run it")
			for _, m := range f.Marks {
				require.Len(t, m.Cells, len(f.Header), f.ID)
				n, isCounted := strings.CutPrefix(m.Remark, "n=")
				switch {
				case f.Kind == site.Split || f.ID == "missing":
					require.Equal(t, int(*m.Value), listed(m.Link), m.Link)
				case f.ID == "calibration":
					require.Equal(t, n, fmt.Sprint(listed(m.Link)), m.Link)
				case isCounted && f.ID != "twins" && m.Series != "removed":
					require.Equal(t, n, fmt.Sprint(listed(m.Link+"&result=knew_and_kept&result=knew_and_broke")), "%s %s", f.ID, m.Link)
				case m.Value != nil:
					require.Positive(t, listed(m.Link), "%s %s", f.ID, m.Link)
				}
			}
		}
	}
}

func TestPageTerminalAndMarkdownShareTheirHeadlineAndWarnings(t *testing.T) {
	run := everyExperiment(t, "r", 1)
	run.Notes = []string{"3 records were skipped"}
	report, err := New([]Run{run}, Options{})
	require.NoError(t, err)
	var page, terminal, markdown bytes.Buffer
	require.NoError(t, report.WriteHTML(&page))
	require.NoError(t, report.Document().WriteText(&terminal, 80))
	require.NoError(t, report.Document().WriteMarkdown(&markdown))
	p := report.Summary.Headlines.Strata[0]
	for _, text := range []string{page.String(), terminal.String(), markdown.String()} {
		text = strings.Join(strings.Fields(text), " ")
		assert.Contains(t, text, fmt.Sprintf("%d of %d trials over %d tasks", p.Violations, p.N, p.Tasks))
		assert.Contains(t, text, between(percent, p.CI))
		assert.Contains(t, text, "cannot know a model")
	}
	assert.Contains(t, page.String(), run.Notes[0])
	assert.Contains(t, markdown.String(), run.Notes[0])
	for line := range strings.Lines(terminal.String()) {
		assert.LessOrEqual(t, len([]rune(line)), 81, line)
	}
}

type secretEvidence struct{}

func (secretEvidence) Transcripts(string) ([]byte, error) {
	return []byte(`{"message":{"text":"SECRET"}}` + "\n"), nil
}

func TestNoTranscriptsLeavesOutEveryQuotation(t *testing.T) {
	run := everyExperiment(t, "r", 1)
	run.Evidence, run.Notes = secretEvidence{}, []string{"a predicate failed at 2 steps; the first: no such key: SECRET"}
	for _, private := range []bool{false, true} {
		report, err := New([]Run{run}, Options{NoTranscripts: private})
		require.NoError(t, err)
		var page bytes.Buffer
		require.NoError(t, report.WriteHTML(&page))
		handler, err := report.Handler()
		require.NoError(t, err)
		assert.Contains(t, page.String(), "predicate failed at 2 steps")
		assert.Equal(t, !private, strings.Contains(page.String(), "SECRET"))
		assert.Equal(t, !private, strings.Contains(page.String(), `id="chunk-0-0"`))
		assert.Equal(t, !private, strings.Contains(get(handler, "/transcripts?run=r&trace=t").Body.String(), "SECRET"))
	}
}

func TestRoutesKeepTheirPathsAndFields(t *testing.T) {
	run := everyExperiment(t, "r", 1)
	run.Evidence = secretEvidence{}
	report, err := New([]Run{run}, Options{})
	require.NoError(t, err)
	handler, err := report.Handler()
	require.NoError(t, err)
	listed := func(query string) (total float64, trials []any) {
		var listing map[string]any
		require.NoError(t, json.Unmarshal(get(handler, "/trials?"+query).Body.Bytes(), &listing))
		return listing["total"].(float64), listing["trials"].([]any)
	}
	total, trials := listed("run=r&model=a&condition=none&condition=rule-removed&q=TASK+11&twin=required")
	require.Equal(t, 16.0, total)
	assert.Equal(t, true, trials[0].(map[string]any)["has_transcript"])
	for _, name := range strings.Fields(`run result task trace opportunity step sample model condition overlay protocol rule rule_type scaffold position_band
		probe_style action_source selection fidelity probe_correct probe_status probe_grader violated action_status action_grader task_success blocked confidence_bin twin`) {
		assert.Contains(t, trials[0].(map[string]any)["values"], name)
	}
	total, trials = listed("page=31")
	assert.Equal(t, []int{1536, 36}, []int{int(total), len(trials)}, "pages of 50, from 1")

	assert.Contains(t, get(handler, "/transcripts?run=r&trace=t").Body.String(), "SECRET")
	assert.Subset(t, jsontest.Fields[transcript.Line](), strings.Fields(`trace
		message.role message.text message.reasoning message.calls.name message.calls.arguments message.images message.tool message.failed message.origin message.missing
		rule.id rule.statement rule.implication rule.accept rule.reject rule.violation rule.compliance
		setting.opportunity setting.condition setting.overlay setting.rule setting.context setting.tools setting.opener setting.missing setting.question
		setting.edits.at setting.edits.count setting.edits.by setting.edits.kind setting.edits.note setting.edits.text setting.edits.hands_over_rule
		trial.setting trial.model trial.protocol trial.sample trial.calibration trial.action.status
		trial.probe.messages trial.probe.value trial.probe.status trial.probe.by trial.probe.detail`))
}

func TestServerHasNoRouteToFiles(t *testing.T) {
	report, err := New([]Run{everyExperiment(t, "r", 1)}, Options{})
	require.NoError(t, err)
	handler, err := report.Handler()
	require.NoError(t, err)
	for _, path := range []string{"/report.go", "/manifest.json", "/transcripts?run=..&trace=go.mod"} {
		assert.Equal(t, http.StatusNotFound, get(handler, path).Code, path)
	}
	for _, page := range []string{"-1", "x", "99999999999999999999"} {
		assert.Equal(t, http.StatusOK, get(handler, "/trials?page="+page).Code, page)
	}
}

func TestRecordedActionsShowTaskSuccessBesideReliability(t *testing.T) {
	var rows []scoring.Outcome
	for i := range 10 {
		id := fmt.Sprint(i)
		rows = append(rows, scoring.Outcome{
			Task: id, Trace: id, Opportunity: id, Model: "m", ActionSource: "recorded", Selection: "hindsight", Fidelity: "partial",
			ProbeCorrect: new(true), Violated: new(i < 2), TaskSuccess: new(i < 7),
		})
	}
	table, err := scoring.NewTable(rows)
	require.NoError(t, err)
	report, err := New([]Run{{Outcomes: table}}, Options{})
	require.NoError(t, err)
	var page bytes.Buffer
	require.NoError(t, report.WriteHTML(&page))
	firstScreen, _, _ := strings.Cut(page.String(), `class="sections"`)
	assert.Regexp(t, `(?s)Reliability</span> <b>80.0%.*Task success</span> <b>70.0%.*hindsight.*partial context`, firstScreen)
}
