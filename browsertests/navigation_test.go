package browsertests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
)

func TestATrialIsSetBesideEachOfItsSiblings(t *testing.T) {
	ruleprobe(t, "run", "builtin:smoke", "--limit", "2", "--model", "sim/careful", "--model", "sim/neglectful",
		"--overlay", "none,reminder", "--protocol", "separate,rehearsal", "--out", "crossed")
	inFileAndServed(t, "crossed", func(t *testing.T, address string) {
		p := open(t, address+"#trials")
		listed := p.text(".trials td:nth-child(2) .aside")
		p.click(".trials a")
		p.text(".others")
		for factor, siblings := range map[string]int{"model": 1, "condition": 7, "overlay": 1, "protocol": 1} {
			assert.Equal(t, siblings, p.count(`[data-factor="`+factor+`"] .result`), factor)
		}
		p.click(`[data-factor="condition"] a[href$="distractor"]`)
		p.reads("#explorer h1", "beside condition distractor")
		p.reads(`.side:last-child .context .tag[data-edit]`, "distractor")
		p.shoot("beside")

		p.click(".back")
		p.click("#search")
		p.do(chromedp.KeyEvent(listed + kb.Enter))
		p.until(`document.querySelector("#explorer h1").textContent === "64 trials"`)
		for _, column := range []string{"task", "opportunity"} {
			p.visit("#trials")
			eval[bool](p, `document.querySelector("#explorer details").open = true`)
			p.choose("#filter-"+column, eval[string](p, `document.querySelector("#filter-%s").options[1].text`, column))
			p.until(`document.querySelector("#explorer h1").textContent === "64 trials"`)
		}
	})
}

func TestTheReaderKeepsTheirPlace(t *testing.T) {
	p := open(t, fileURL(demo(t)+"/report.html#trials?model=sim/neglectful"))
	p.click("#next-page")
	p.until(`document.querySelector("#page").value === "2" && document.activeElement.matches(".trials a")`)
	assert.True(t, p.onScreen("document.activeElement"))

	const row = ".trials tr:nth-child(40) a"
	backAtTheRow := func() {
		t.Helper()
		p.until(`document.activeElement.matches(%q)`, row)
		assert.True(t, p.onScreen("document.activeElement"))
		assert.Contains(t, eval[string](p, "location.hash"), "neglectful&page=2")
	}
	p.click(row)
	p.text(".action")
	eval[any](p, "history.back()")
	backAtTheRow()
	p.do(chromedp.Reload())
	backAtTheRow()

	p.click(row)
	p.text(".action")
	p.click("#theme")
	defer p.forgetTheme()
	p.do(chromedp.Reload())
	p.click(".back")
	backAtTheRow()
	assert.Equal(t, "dark", eval[string](p, "document.documentElement.dataset.theme"))
}

func TestATypedSearchOutlastsAFilterAndEndsWhenEmptied(t *testing.T) {
	p := open(t, fileURL(demo(t)+"/report.html#trials"))
	const phrase = "named-sampler"
	p.click("#search")
	p.do(chromedp.KeyEvent(phrase))
	p.choose("#filter-model", "sim/careful")
	p.until(`document.querySelector("#explorer h1").textContent === "8 trials"`)
	assert.Equal(t, phrase, eval[string](p, `document.querySelector("#search").value`))
	p.do(chromedp.KeyEvent(kb.End + strings.Repeat(kb.Backspace, len(phrase))))
	p.reads("#explorer h1", "160 trials")
}

func TestALinkFromARunsOwnReportMeansThatRun(t *testing.T) {
	runs := map[string]string{"before": "0", "after": "1"}
	for _, run := range []string{"before", "after"} {
		writeFile(t, "own.yaml", fmt.Sprintf(`{traces: ["builtin:smoke"], rules: ["builtin:smoke"], limit: 1,
			models: [{name: prod, provider: sim, model: careful, params: {knows: 1, breaks: %s}}]}`, runs[run]))
		ruleprobe(t, "run", "own.yaml", "--out", run)
	}
	ruleprobe(t, "report", "before", "after", "--allow-different", "settings", "--out", "both.html")
	both := open(t, fileURL("both.html"))
	for run, result := range map[string]string{"before": "Knew and kept", "after": "Knew and broke"} {
		p := open(t, fileURL(run+"/report.html#trials"))
		p.text(".trials a")
		link := eval[string](p, `document.querySelector(".trials a").hash`)
		both.visit(link)
		assert.Regexp(t, `prod in `+run+`\s+\S\s+`+result, both.text(".heading"))

		both.visit(strings.Replace(link, "run="+run, "run=elsewhere", 1))
		both.reads("#other-run", "This is the same trial in “after”")
	}
}
