package page

import (
	_ "embed"
	"html/template"
	"io"

	"github.com/ruleprobe/ruleprobe/internal/safetext"
)

//go:embed page.html
var pageSource string

// WriteHTML writes the page as one file, with no script and nothing to fetch.
func (p *Page) WriteHTML(w io.Writer) error {
	parsed, err := template.New("page").Funcs(template.FuncMap{"plain": safetext.Line}).Parse(pageSource)
	if err != nil {
		return err
	}
	return parsed.Execute(w, p)
}
