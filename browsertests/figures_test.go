package browsertests

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// night says in which share of tasks a model breaks or forgets its rule under distractor.
type night struct{ breaks, forgets float64 }

func writeTable(t *testing.T, path string, n night, models ...string) string {
	var table strings.Builder
	table.WriteString("task,trace,opportunity,model,condition,rule_type,position,probe_correct,probe_status,violated,action_status\n")
	for _, model := range models {
		for task := range 100 {
			for condition, under := range map[string]night{"none": {}, "distractor": n} {
				flag := map[bool]int{true: 1}
				fmt.Fprintf(&table, "t%[1]d,t%[1]d,o%[1]d,%s,%s,type-%d,%d,%d,ok,%d,ok\n", task, model, condition, task%2, 1+task%5*10,
					flag[float64(task) >= 100*under.forgets], flag[float64(task) < 100*under.breaks])
			}
		}
	}
	require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(scratch, path)), 0o755))
	writeFile(t, path, table.String())
	return path
}

func reportOn(t *testing.T, tables ...string) *tab {
	name := t.Name() + ".html"
	ruleprobe(t, slices.Concat([]string{"report", "--out", name}, tables)...)
	return open(t, fileURL(name))
}

// drawn returns the texts of a picture that match a selector, as a reader sees them.
func (p *tab) drawn(selector string) []string {
	p.text(selector)
	return eval[[]string](p, "[...document.querySelectorAll(%q)].map((e) => e.firstChild?.textContent ?? '')", selector)
}

func TestHistoryOpensOnTheFailureAndTheBannerNamesIt(t *testing.T) {
	p := reportOn(t, writeTable(t, "n1.csv", night{}, "prod"), writeTable(t, "n2.csv", night{breaks: 0.4}, "prod"), writeTable(t, "n3.csv", night{breaks: 0.29}, "prod"))
	p.reads(".gate", "in 1 of 2 strata: prod · distractor.")
	p.reads(".gate .earlier", "n2.csv (prod · distractor)")
	assert.Equal(t, "distractor", eval[string](p, `document.querySelector("#history select").value`))
	assert.Equal(t, []string{"fail", "fail"}, p.drawn("#history svg .remark"))
	p.shoot("history")

	p.choose("#type-by-position select", "distractor")
	assert.Len(t, p.drawn("#type-by-position .cell"), 2*len(p.drawn("#by-position svg a")))
}

func TestAFailureByForgettingIsDrawnAsOne(t *testing.T) {
	p := reportOn(t, writeTable(t, "knew.csv", night{}, "prod"), writeTable(t, "forgot.csv", night{forgets: 0.4}, "prod"))
	p.reads(".gate", "prod · distractor (fewer probes passed)")
	assert.Equal(t, []string{"+40.0", "fail: fewer probes passed"}, p.drawn("#comparison a.bad text"))
	p.shoot("forgetting")
}

func TestLongAndManyNamesStayApartAndInSight(t *testing.T) {
	var models, tables []string
	for _, middle := range []string{"8b-instruct-with-a-long-and-shared-part-v1", "8b-instruct-with-a-long-and-shared-part-v2", "70b-instruct-with-a-long-and-shared-part-v1"} {
		models = append(models, "accounts/research-team/deployments/europe-west/llama-"+middle+"-fine-tuned-on-support-chats-2026-01-15-checkpoint-final")
	}
	for day := range 14 {
		tables = append(tables, writeTable(t, fmt.Sprintf("nights/2026-01-%02d/nightly/outcomes.csv", day+1), night{}, models...))
	}
	p := reportOn(t, tables...)
	for selector, names := range map[string]int{"#split svg > text:not(.small)": 3, "#by-condition text.strong": 3, "#history g > text": 14} {
		assert.Len(t, slices.Compact(slices.Sorted(slices.Values(p.drawn(selector)))), names, selector)
	}
	assert.True(t, eval[bool](p, `[...document.querySelectorAll("#history text")].filter((e) => e.textContent).every((e) => {
		const [text, frame] = [e, e.ownerSVGElement].map((part) => part.getBoundingClientRect());
		return text.right <= frame.right + 1 && text.left >= frame.left - 1 && text.bottom <= frame.bottom + 1;
	})`))
	p.shoot("names")
}

func TestAWarningSetsItsKeysAsCode(t *testing.T) {
	writeRatedSuite(t)
	writeFile(t, "rated/traces.jsonl", strings.Replace(ratedTraces, "careful", "<b>other</b>", 1))
	writeFile(t, "rated/rules.yaml", ratedRules+`    when: "true"`)
	writeFile(t, "rated/suite.yaml", "{traces: [traces.jsonl], rules: [rules.yaml], actions: recorded, models: [sim/careful]}")
	ruleprobe(t, "run", "rated/suite.yaml", "--out", "rated/run")
	p := open(t, fileURL("rated/run/report.html"))
	assert.Equal(t, "model", p.text(".warnings code"))
	assert.Contains(t, p.text(".warnings"), "<b>other</b>")
	assert.NotContains(t, p.text(".warnings"), "`")
}
