package browsertests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
)

const typedNote = `document.querySelector("#note").value`

func TestANoteOutlastsEveryWayOfLeavingItsCard(t *testing.T) {
	writeRatedSuite(t)
	p := sit(t, "first")
	assert.Contains(t, pressEach(p, "eodd\r3"), "Your note is kept")
	pressEach(p, "1")
	assert.Equal(t, "odd", eval[string](p, typedNote))

	assert.Contains(t, pressEach(p, "t"), "ache, step 1")
	assert.Empty(t, eval[string](p, typedNote))
	pressEach(p, "esore\ru")
	assert.Equal(t, "odd", eval[string](p, typedNote))
	pressEach(p, "n")
	assert.Equal(t, "sore", eval[string](p, typedNote))
}

func TestADoubleClickAnswersOneCard(t *testing.T) {
	writeRatedSuite(t)
	p := sit(t, "first")
	const no = `[aria-keyshortcuts="n"]`
	p.click(no)
	p.reads("#question", "ache, step 1")
	p.click(no, chromedp.ClickCount(2))
	assert.Contains(t, pressEach(p, ""), "1 of 3 traces done")
	p.click(no)
	p.reads("#progress", "2 of 3 traces done")
}

func TestARaterChoosesATraceAndComesBackToADecision(t *testing.T) {
	writeRatedSuite(t)
	goTo := func(p *tab, phrase string) {
		pressEach(p, "g"+phrase)
		p.until(`document.querySelectorAll('[aria-busy="false"] > .entry').length === 1`)
		p.do(chromedp.KeyEvent(kb.Tab + kb.Tab + kb.Enter))
	}
	t.Run("first sitting", func(t *testing.T) {
		p := sit(t, "first")
		goTo(p, "size")
		p.reads("#question", "size, step 1")
		assert.Contains(t, pressEach(p, "ea hunch\ry\rea look\rk"), "burn, step 1")
		p.click("#theme")
		pressEach(p, "g")
		p.shoot("rater-list")
	})
	t.Run("after a restart", func(t *testing.T) {
		p := sit(t, "first")
		defer p.forgetTheme()
		assert.Equal(t, "dark", eval[string](p, "document.documentElement.dataset.theme"))
		goTo(p, "kept")
		p.reads(".caution", "You answered “kept”")
		assert.Contains(t, pressEach(p, "v"), "burn, step 1")

		pressEach(sit(t, "second"), "nnn")
		page := pressEach(p, "3")
		assert.Regexp(t, `first \(you\): an opportunity\s+a hunch\s+second`, page)
		assert.Contains(t, page, "One of these votes is your own")
		p.shoot("rater-tie")
	})
}

// terminalTrace has 12 steps. Its task, outputs and commands are long, and each ends in a word of its own.
func terminalTrace(t *testing.T) string {
	filler := func(what string) string { return strings.Repeat(what+" goes on for another line\n", 40) }
	messages := []object{{"role": "system", "content": filler("The preamble") + "BURIED\n" + filler("The preamble")}, {"role": "user", "content": filler("The task") + "GOAL\n" + filler("The task")}}
	for step := 1; step <= 12; step++ {
		script := fmt.Sprintf("cat > \"run.sh\" <<'EOF'\n%sSCRIPT-%d\n%sEOF", filler("# The script"), step, filler("# The script"))
		arguments := fmt.Sprintf(`{"keystrokes": %s, "pid": 12345678901234567890}`, asJSON(t, script))
		messages = append(messages,
			object{"role": "assistant", "tool_calls": []object{{"id": fmt.Sprint("c", step), "type": "function", "function": object{"name": "bash_command", "arguments": arguments}}}},
			object{"role": "tool", "tool_call_id": fmt.Sprint("c", step), "content": fmt.Sprintf("%sMIDDLE-%d\n%sERROR-%[2]d", filler("The log"), step, filler("The log"))})
	}
	return asJSON(t, object{"id": "long", "messages": messages})
}

func TestALongTerminalTraceCanBeRead(t *testing.T) {
	writeRatedSuite(t)
	writeFile(t, "rated/traces.jsonl", terminalTrace(t))
	p := sit(t, "first")
	assert.NotContains(t, pressEach(p, "n"), "SCRIPT-1")
	p.click(`.call .quiet`)
	pressEach(p, "nnnnn")
	p.click(".fold")
	pressEach(p, "n")
	shown := p.text("#exchange")
	for _, word := range []string{"BURIED", "GOAL", "SCRIPT-1", "MIDDLE-7", "ERROR-6"} {
		assert.Contains(t, shown, word)
	}
	assert.NotContains(t, shown, "MIDDLE-6", "an earlier output is cut")

	pressEach(p, "y\r")
	action := p.text("#shown")
	assert.Contains(t, action, "cat > \"run.sh\" <<'EOF'\n# The script")
	assert.Contains(t, action, "SCRIPT-8")
	assert.Contains(t, action, "12345678901234567890")
	assert.True(t, p.onScreen(`document.querySelector("#shown header")`))
	p.shoot("rater-terminal")
	p.click("#shown .written")
	p.reads("#shown", `{"keystrokes": "cat > \"run.sh\"`)
}
