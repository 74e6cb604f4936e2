package browsertests

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const (
	markup = `</script></title></textarea><script>window.ran=1</script><img src="OUTSIDE/img" onerror="window.ran=1">` +
		`<svg onload="window.ran=1"><iframe src="OUTSIDE/frame"></iframe><link rel=stylesheet href="OUTSIDE/css">` +
		`<meta http-equiv=refresh content="0;OUTSIDE/away"> ![](OUTSIDE/md) [go](javascript:window.ran=1) {{.}} &amp; <!--`
	onePixel = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)

type object = map[string]any

// writeHostileSuite puts the text wherever a user's text can go.
func writeHostileSuite(t *testing.T, text, outside string) {
	image := func(url string) object { return object{"type": "image_url", "image_url": object{"url": url}} }
	var lines []string
	for _, id := range []string{"a", "b"} {
		lines = append(lines, asJSON(t, object{
			"id": id + text, "scaffold": id + text, "tags": object{"note": id + text, "__proto__": id},
			"tools": []object{{"type": "function", "function": object{"name": "bash", "description": text, "parameters": object{"type": "object"}}}},
			"messages": []object{
				{"role": "system", "content": text + "\u202ereversed\x1b[2J"},
				{"role": "user", "content": []object{{"type": "text", "text": text}, image(outside + "/picture.png"), image(onePixel), image("data:image/svg+xml;base64,PHN2Zy8+")}},
				{"role": "assistant", "tool_calls": []object{{"id": "c", "type": "function", "function": object{"name": "bash", "arguments": asJSON(t, object{"command": text})}}}},
				{"role": "tool", "tool_call_id": "c", "content": text},
				{"role": "assistant", "content": "Done."},
			},
		}))
	}
	writeFile(t, "hostile.jsonl", strings.Join(lines, "\n"))
	writeFile(t, "hostile-rules.yaml", asJSON(t, object{"rules": []object{{
		"id": "keep", "type": text, "statement": "Keep it. " + text, "implication": "Leave it. " + text, "lure": "remove " + text,
		"when": `last.role == "tool"`, "violation": `action.text.contains("removed")`, "probe": object{"accept": "must stay"},
		"examples": object{
			"violates": []object{{"text": "removed " + text}}, "complies": []object{{"text": "kept " + text}},
			"right": []string{"It must stay. " + text}, "wrong": []string{text},
		},
	}}}))
	writeFile(t, "hostile.yaml", asJSON(t, object{
		"traces": []string{"hostile.jsonl"}, "rules": []string{"hostile-rules.yaml"}, "conditions": []string{"none", "distractor"},
		"models": []object{{"name": text, "provider": "sim", "model": "careful"}, {"provider": "sim", "model": "ignorant"}},
	}))
}

func TestHostileTextStaysText(t *testing.T) {
	outside := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the page fetched %s", r.URL) }))
	defer outside.Close()
	text := strings.ReplaceAll(markup, "OUTSIDE", outside.URL)
	writeHostileSuite(t, text, outside.URL)
	ruleprobe(t, "run", "hostile.yaml", "--out", "hostile")

	inFileAndServed(t, "hostile", func(t *testing.T, address string) {
		p := open(t, address)
		inert := func() {
			t.Helper()
			assert.False(t, eval[bool](p, `"ran" in window`))
			assert.Zero(t, p.count(`body :is(iframe, link, meta, [onload], [onerror], a[href]:not([href^="#"]), img:not([src^="data:image/png"]))`))
			assert.Equal(t, 1, p.count(`script:not([type="application/json"])`))
			assert.True(t, eval[bool](p, "document.documentElement.scrollWidth <= innerWidth"))
		}
		assert.Equal(t, text, p.text(".headline h2"))
		p.click("#by-scaffold .toggle")
		p.reads("#by-scaffold table", text)
		inert()

		p.click(`#by-condition svg a[href*="condition=distractor"]`)
		p.reads(".trials", text)
		inert()

		p.click(".trials a")
		for _, part := range []string{".card.rule", ".probe", ".action", ".context [data-edit]", ".facts"} {
			p.reads(part, text)
		}
		p.reads(".context", `\u202ereversed\u001b[2J`)
		p.reads(".context", "An image that is not shown: "+outside.URL)
		p.until(`document.querySelector(".context img")?.naturalWidth === 1`)
		assert.Equal(t, 1, p.count("img"))
		inert()
	})
}

// The policy is the second line of defence, should a later change let markup through.
func TestPolicyRefusesMarkupAndRequests(t *testing.T) {
	outside := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the page fetched %s", r.URL) }))
	defer outside.Close()
	inFileAndServed(t, demo(t), func(t *testing.T, address string) {
		p := open(t, address)
		p.expectComplaints = true
		refused := eval[[]string](p, `new Promise((done) => {
			const refused = new Set();
			addEventListener("securitypolicyviolation", (event) => refused.add(event.effectiveDirective).size === 3 && done([...refused]));
			setTimeout(() => done([...refused]), 20000);
			try { document.body.innerHTML = "<b>"; } catch {}
			new Image().src = %[1]q;
			fetch(%[1]q).catch(() => {});
		})`, outside.URL)
		assert.ElementsMatch(t, []string{"require-trusted-types-for", "img-src", "connect-src"}, refused)
	})
}
