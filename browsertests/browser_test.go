// Package browsertests drives the built program's pages in headless Chromium.
// It is a module of its own, so that ruleprobe does not depend on a browser driver.
package browsertests

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// patience is long, since it only bounds a test that has failed.
const patience = time.Minute

var (
	// scratch holds the program and the runs that tests share.
	scratch string
	// chromium is the browser that every tab opens in.
	chromium context.Context
)

func TestMain(m *testing.M) {
	code, err := runWithBrowser(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func runWithBrowser(m *testing.M) (code int, err error) {
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "" {
		fmt.Println("skipped: chromium is not on PATH")
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	if scratch, err = os.MkdirTemp("", "ruleprobe-browser-"); err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	build := exec.Command("go", "build", "-o", filepath.Join(scratch, "ruleprobe"), "./cmd/ruleprobe")
	build.Dir, build.Env = "..", append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%w\n%s", err, output)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	for _, flag := range []string{"disable-quic", "disable-background-networking", "disable-component-update", "disable-sync"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	defer stopAllocator()
	var stop context.CancelFunc
	chromium, stop = chromedp.NewContext(allocator)
	defer stop()
	if err := chromedp.Do(chromium); err != nil {
		return 0, err
	}
	return m.Run(), nil
}

func command(args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(scratch, "ruleprobe"), args...)
	cmd.Dir = scratch
	return cmd
}

// ruleprobe runs a command in scratch, and requires it to succeed.
func ruleprobe(t testing.TB, args ...string) {
	t.Helper()
	output, err := command(args...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// serve starts a command that prints its address first, and returns that.
func serve(t testing.TB, args ...string) string {
	t.Helper()
	cmd := command(args...)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		assert.NoError(t, cmd.Process.Signal(os.Interrupt))
		assert.NoError(t, cmd.Wait())
	})
	address, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(address)
}

func writeFile(t testing.TB, name, text string) {
	require.NoError(t, os.WriteFile(filepath.Join(scratch, name), []byte(text), 0o644))
}

func asJSON(t testing.TB, value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	assert.NoError(t, encoder.Encode(value))
	return strings.TrimSpace(text.String())
}

func fileURL(name string) string { return "file://" + filepath.Join(scratch, name) }

// tab is an open page. Its test fails if the page logs an error, breaks its policy, or asks anything of another address.
type tab struct {
	t   testing.TB
	ctx context.Context
	// expectComplaints is for a test that tries the page's policy.
	expectComplaints bool

	mutex      sync.Mutex
	requests   []string
	complaints []string
}

func open(t testing.TB, address string) *tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(chromium)
	p := &tab{t: t, ctx: ctx}
	require.NoError(t, chromedp.Listen(ctx, func(event any) {
		if request, ok := event.(*network.EventRequestWillBeSent); ok {
			p.note(&p.requests, request.Request.URL)
		}
	}))
	messages := chromedp.Console(ctx)
	go func() {
		for message, err := range messages {
			if err == nil {
				p.note(&p.complaints, message.Text)
			}
		}
	}()
	own, _, _ := strings.Cut(address, "#")
	t.Cleanup(func() {
		closeTab()
		if p.expectComplaints {
			return
		}
		p.mutex.Lock()
		defer p.mutex.Unlock()
		assert.Empty(t, p.complaints)
		assert.NotEmpty(t, p.requests, "the page's own request was not seen, so no other would be")
		for _, request := range p.requests {
			assert.True(t, strings.HasPrefix(request, own) || strings.HasPrefix(request, "data:"), "the page asked for %s", request)
		}
	})
	p.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(address))
	return p
}

func (p *tab) note(list *[]string, text string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	*list = append(*list, text)
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	require.NoError(p.t, chromedp.Do(ctx, steps...))
}

func eval[T any](p *tab, format string, args ...any) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	require.NoError(p.t, err)
	return value
}

// until waits for an expression to hold.
func (p *tab) until(format string, args ...any) {
	p.t.Helper()
	expression := fmt.Sprintf(format, args...)
	for deadline := time.Now().Add(patience); !eval[bool](p, "!!(%s)", expression); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("never true: %s\nthe page says:\n%s", expression, eval[string](p, "document.body.innerText"))
		}
	}
}

// text waits for an element to be shown, and returns what it says.
func (p *tab) text(selector string) string {
	p.t.Helper()
	p.until("document.querySelector(%q)?.checkVisibility()", selector)
	return eval[string](p, "(e => e.innerText ?? e.textContent)(document.querySelector(%q))", selector)
}

// reads waits for an element to hold a text.
func (p *tab) reads(selector, text string) {
	p.t.Helper()
	p.until("(e => e?.checkVisibility() && e.textContent.includes(%q))(document.querySelector(%q))", text, selector)
}

func (p *tab) count(selector string) int {
	p.t.Helper()
	return eval[int](p, "document.querySelectorAll(%q).length", selector)
}

// click presses the mouse on an element, so it fails if something covers it.
func (p *tab) click(selector string, options ...chromedp.MouseOption) {
	p.t.Helper()
	p.text(selector)
	at := eval[[2]float64](p, `(e => {
		e.scrollIntoView({block: "center"});
		const box = e.getClientRects()[0];
		return [box.x + box.width / 2, box.y + box.height / 2];
	})(document.querySelector(%q))`, selector)
	p.do(chromedp.MouseClickXY(at[0], at[1], options...))
}

func (p *tab) onScreen(element string) bool {
	p.t.Helper()
	return eval[bool](p, "(box => box.top >= 0 && box.bottom <= innerHeight)(%s.getBoundingClientRect())", element)
}

// press sends a key as a keyboard does, so that a page which takes it for a shortcut keeps it from being typed.
func (p *tab) press(key rune) {
	p.t.Helper()
	name := strings.Replace(string(key), "\r", "Enter", 1)
	_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: name, Text: string(key)})
	require.NoError(p.t, err)
}

// forgetTheme keeps a chosen theme from the tabs that follow.
func (p *tab) forgetTheme() {
	eval[string](p, `localStorage.clear(), document.cookie = "ruleprobe-theme=; max-age=0"`)
}

// visit goes to a list or a trial of the same page, which is quicker than a new tab.
func (p *tab) visit(hash string) {
	p.t.Helper()
	eval[string](p, `document.querySelector("#explorer").replaceChildren(), location.hash = %q`, hash)
	p.text("#explorer h1")
}

// choose picks an option of a list by its text.
func (p *tab) choose(selector, option string) {
	p.t.Helper()
	p.text(selector)
	require.True(p.t, eval[bool](p, `(e => {
		e.selectedIndex = [...e.options].findIndex(o => o.text === %q);
		return e.selectedIndex >= 0 && e.dispatchEvent(new Event("change"));
	})(document.querySelector(%q))`, option, selector), "%s has no option %s", selector, option)
}
