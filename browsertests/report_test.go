package browsertests

import (
	"encoding/csv"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const neglectful = ".headline:nth-child(3)"

var makeDemo sync.Once

func demo(t testing.TB) string {
	makeDemo.Do(func() { ruleprobe(t, "run", "builtin:smoke", "--out", "demo") })
	return "demo"
}

// inFileAndServed runs a test on a run's report.html, and again on what view serves.
func inFileAndServed(t *testing.T, run string, test func(t *testing.T, address string)) {
	t.Run("file", func(t *testing.T) { test(t, fileURL(run+"/report.html")) })
	t.Run("served", func(t *testing.T) { test(t, serve(t, "view", run)) })
}

func TestFromHeadlineToTranscriptInTwoClicks(t *testing.T) {
	inFileAndServed(t, demo(t), func(t *testing.T, address string) {
		p := open(t, address)
		p.reads(".banner", "SIMULATED")
		broken := regexp.MustCompile(`(\d+) of \d+ trials`).FindStringSubmatch(p.text(neglectful + " .stat.bad"))[1]

		p.click(neglectful + " .stat.bad")
		assert.Equal(t, broken+" trials", p.text("#explorer h1"))
		p.click(".trials a")
		p.reads(".probe .verdict", "Graded right by the rule's patterns")
		p.reads(".action .verdict", "Found to break the rule by the rule's check")
		assert.Contains(t, p.text(".action .verdict .code"), "action.")
		assert.Equal(t, 2, p.count(".probe .message"), "the question and the answer")
		assert.NotEmpty(t, p.text(".card.rule p"))
		assert.Zero(t, p.count(".context [data-edit]"), "nothing is edited under none")

		exchange := p.text(".exchange")
		assert.Equal(t, exchange, open(t, eval[string](p, "location.href")).text(".exchange"), "the trial's own link")

		p.click(".others a")
		p.reads("#explorer h1", "sim/neglectful beside sim/careful")
		assert.Equal(t, []int{2, 1}, []int{p.count(".side .action"), p.count(".context")})

		eval[any](p, "history.go(-3)")
		p.reads(neglectful, "sim/neglectful")
	})
}

func TestFilterSearchAndPage(t *testing.T) {
	var found []string
	inFileAndServed(t, demo(t), func(t *testing.T, address string) {
		p := open(t, address+"#trials")
		p.reads("#explorer h1", "480 trials")
		first := p.text(".trials tbody")
		p.click("#next-page")
		p.until(`document.querySelector("#page").value === "2"`)
		assert.NotEqual(t, first, p.text(".trials tbody"))

		p.choose("#filter-model", "sim/careful")
		p.reads("#explorer h1", "160 trials")
		p.click("#explorer summary")
		p.choose("#filter-condition", "conflict")
		p.until(`document.querySelector("#explorer h1").textContent === "20 trials"`)
		p.click(".trials a")
		p.reads(`.context .tag[data-edit="condition"]`, "conflict")

		// Only replies hold this, and only those of one task.
		p = open(t, address+"#trials")
		p.click("#search")
		p.do(chromedp.KeyEvent(`"Laplace"` + kb.Enter))
		p.until(`document.querySelector("#explorer h1").textContent !== "480 trials"`)
		found = append(found, p.text(".trials tbody"))
		assert.Equal(t, p.count(".trials tbody tr"), strings.Count(p.text(".trials tbody"), "named-sampler, step"))
		assert.Less(t, p.count(".trials tbody tr"), 24, "some of the task's trials kept the rule")

		open(t, address+"#trials?colour=red").reads("#explorer", "No trial matches")
		open(t, address+"#trial?opportunity=gone").reads("#explorer h1", "no such trial")
	})
	assert.Equal(t, found[0], found[1])
}

func TestKeyboardAloneReachesATranscript(t *testing.T) {
	p := open(t, fileURL(demo(t)+"/report.html#by-condition"))
	p.until(`document.activeElement.id === "by-condition"`)
	tabTo := func(selector string) {
		for presses := 0; !eval[bool](p, "document.activeElement.matches(%q)", selector); presses++ {
			require.Less(t, presses, 20, "Tab does not reach %s", selector)
			p.do(chromedp.KeyEvent(kb.Tab))
		}
	}
	tabTo("#by-condition svg a")
	p.do(chromedp.KeyEvent(kb.ArrowDown + kb.Enter))
	p.reads("#explorer h1", "20 trials")
	assert.Contains(t, eval[string](p, "location.hash"), "condition=component-pressure")
	tabTo(".trials a")
	p.do(chromedp.KeyEvent(kb.Enter))
	p.reads(".action", "What did it do?")

	eval[any](p, "history.go(-2)")
	p.until(`document.activeElement.matches("#by-condition svg a")`)
}

func TestDownloadsHoldTheFigure(t *testing.T) {
	p, folder := open(t, fileURL(demo(t)+"/report.html")), t.TempDir()
	_, err := chromedp.CallBrowser(p.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
	require.NoError(t, err)
	download := func(kind string) (text []byte) {
		p.click("#by-condition button." + kind)
		require.Eventually(t, func() bool {
			text, _ = os.ReadFile(filepath.Join(folder, "by-condition-simulated."+kind))
			return len(text) > 0
		}, patience, 20*time.Millisecond)
		return text
	}
	picture := download("svg")
	require.NoError(t, xml.Unmarshal(picture, new(struct{})))
	assert.Contains(t, string(picture), "SIMULATED")
	assert.Contains(t, string(picture), p.text(neglectful+" .stat.bad b"))
	assert.NotContains(t, string(picture), "var(--")

	rows, err := csv.NewReader(strings.NewReader(string(download("csv")))).ReadAll()
	require.NoError(t, err)
	assert.Subset(t, rows[0], []string{"model", "condition", "rate", "ci_low", "ci_high", "n", "tasks"})
	p.click("#by-condition .toggle")
	assert.Equal(t, []int{24, 24}, []int{len(rows) - 1, p.count("#by-condition tbody tr")})
}

func TestThemesPhonesAndPaper(t *testing.T) {
	p := open(t, fileURL(demo(t)+"/report.html"))
	const background = `getComputedStyle(document.querySelector(".headline")).backgroundColor`
	emulate := func(media emulation.SetEmulatedMediaParams) {
		_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, media)
		require.NoError(t, err)
	}
	light := eval[string](p, background)
	p.click("#theme")
	dark := eval[string](p, background)
	assert.NotEqual(t, light, dark)
	emulate(emulation.SetEmulatedMediaParams{Media: "print"})
	assert.Equal(t, light, eval[string](p, background), "paper is light")
	p.forgetTheme()

	p = open(t, fileURL("demo/report.html"))
	emulate(emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}})
	assert.Equal(t, dark, eval[string](p, background))
	p.do(chromedp.EmulateViewport(360, 740))
	const fits = "document.documentElement.scrollWidth <= innerWidth"
	p.until(fits + ` && document.querySelector("#by-condition svg")?.width.baseVal.value < 360`)
	p.click(neglectful + " .stat.bad")
	p.click(".trials a")
	p.click(".others a")
	p.text(".pair")
	assert.True(t, eval[bool](p, fits))
}

func TestThinDataLooksUncertain(t *testing.T) {
	ruleprobe(t, "run", "builtin:smoke", "--limit", "1", "--model", "sim/careful", "--out", "one-task")
	p := open(t, fileURL("one-task/report.html"))
	p.reads(".warnings", "Fewer than 5 tasks")
	p.text("#by-condition svg")
	assert.Zero(t, p.count(".stat:not(.weak), #by-condition svg a:not(.weak)"))
	assert.Zero(t, p.count("#calibration, #doses, #history, #comparison, #generalisation"), "sections without data")
}

func TestComparisonAndHistoryReachEachRunsTrials(t *testing.T) {
	runs := []string{"monday", "tuesday", "wednesday"}
	for i, run := range runs {
		writeFile(t, "night.yaml", fmt.Sprintf(`{traces: ["builtin:smoke"], rules: ["builtin:smoke"], samples: 4,
			models: [{name: prod, provider: sim, model: careful, params: {breaks: 0.%d}}]}`, 4*i))
		ruleprobe(t, "run", "night.yaml", "--out", run)
	}
	ruleprobe(t, append([]string{"report", "--allow-different", "settings", "--out", "history.html"}, runs...)...)
	p := open(t, fileURL("history.html"))
	p.reads(".gate", "Gate: fail")
	p.click(`#history svg a[href*="run=tuesday"] .target`)
	p.reads("#explorer h1", "80 trials")
	p.click(".trials a")
	p.click(".others a")
	p.reads("#explorer h1", "prod in tuesday beside prod in monday")
	assert.Equal(t, 2, p.count(".side .action .message"))
}

func TestReportWithoutTranscriptsStillListsVerdicts(t *testing.T) {
	ruleprobe(t, "report", demo(t), "--no-transcripts", "--out", "share.html")
	for _, address := range []string{fileURL("share.html"), serve(t, "view", "demo", "--no-transcripts")} {
		p := open(t, address)
		p.click(neglectful + " .stat.bad")
		p.click(".trials a")
		p.reads("#no-transcript", "without transcripts")
		p.reads(".action .verdict", "Found to break the rule")
		assert.Zero(t, p.count(".message"))
	}
}
