package browsertests

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

var shots = flag.String("shots", "", "a folder for screenshots of the pages that the tests reach")

// shoot saves the page wide and light, and narrow and dark, if -shots asks for that.
func (p *tab) shoot(name string) {
	if *shots == "" {
		return
	}
	before := eval[string](p, `document.documentElement.getAttribute("data-theme") ?? ""`)
	for theme, width := range map[string]int64{"light": 1280, "dark": 390} {
		p.do(chromedp.EmulateViewport(width, 800))
		eval[any](p, `document.documentElement.dataset.theme = %q; new Promise((done) => setTimeout(done, 300))`, theme)
		picture, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
		require.NoError(p.t, err)
		require.NoError(p.t, os.WriteFile(filepath.Join(*shots, fmt.Sprintf("%s-%s.png", name, theme)), picture, 0o644))
	}
	eval[any](p, `%q ? document.documentElement.dataset.theme = %[1]q : document.documentElement.removeAttribute("data-theme")`, before)
	p.do(chromedp.EmulateViewport(1280, 800))
}
