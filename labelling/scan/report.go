package scan

import (
	"bytes"
	"embed"
	"html/template"
	"io"
	"regexp"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/page"
	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/internal/secret"
	"github.com/ruleprobe/ruleprobe/internal/transcript"
	"github.com/ruleprobe/ruleprobe/internal/webpage"
)

var (
	//go:embed assets
	assets embed.FS
	//go:embed body.html
	bodySource string
)

// transcripts holds each message once. An excerpt lists its messages by their places there.
type transcripts struct {
	Messages []*transcript.Message `json:"messages"`
	Excerpts []excerpt             `json:"excerpts"`

	places map[*transcript.Message]int
}

type excerpt struct {
	Messages []int `json:"messages"`
	Action   int   `json:"action"`
}

// add returns the number by which the page finds a violation's excerpt.
func (t *transcripts) add(v *Violation) int {
	e := excerpt{Action: v.at}
	for _, m := range v.messages {
		if _, held := t.places[m]; !held {
			t.places[m], t.Messages = len(t.Messages), append(t.Messages, m)
		}
		e.Messages = append(e.Messages, t.places[m])
	}
	t.Excerpts = append(t.Excerpts, e)
	return len(t.Excerpts) - 1
}

var (
	quotedCode = regexp.MustCompile("`([^`]+)`")
	bold       = regexp.MustCompile("(`[^`]+`)|\\*\\*")
)

func plain(text string) string {
	return safetext.Line(secret.Mask(strings.Join(strings.Fields(text), " ")))
}

// prose sets what a sentence has in backticks as code.
func prose(text string) template.HTML {
	return template.HTML(quotedCode.ReplaceAllString(template.HTMLEscapeString(bold.ReplaceAllString(plain(text), "$1")), "<code>$1</code>"))
}

func (r *Result) writeReport(path string) error {
	held := &transcripts{places: map[*transcript.Message]int{}}
	body, err := template.New("body").Funcs(template.FuncMap{
		"plain": plain, "prose": prose, "excerpt": held.add, "count": func(n *int) int { return *n },
		"action": func(v *Violation) string { return v.action }, "reasoning": func(v *Violation) string { return v.reasoning },
	}).Parse(bodySource)
	if err != nil {
		return err
	}
	data := map[string]any{"Headline": r.headline(), "Notes": append(r.notes(), r.Warnings...), "Probed": r.Run != ""}
	if data["Checked"], data["Unchecked"] = r.byViolations(); r.simulated() {
		data["Banner"] = page.SimulatedBanner
	}
	var text bytes.Buffer
	err = webpage.New(assets).Write(&text, "House rules · ruleprobe", false, func(w io.Writer) error {
		if err := body.Execute(w, data); err != nil {
			return err
		}
		return webpage.WriteData(w, "transcripts", held)
	})
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, text.Bytes())
}
