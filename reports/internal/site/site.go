// Package site is the HTML report: one page that either embeds its trials or asks a server for them.
package site

import (
	"embed"
	"html/template"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/internal/webpage"
)

var (
	//go:embed assets
	assets embed.FS
	//go:embed body.html
	bodySource string
)

// Site is all that the page says. Its text is plain, and never read as markup.
type Site struct {
	Title string
	// Subtitle says which runs it covers, and how large they are.
	Subtitle string
	// Banner is set if any result is simulated.
	Banner    string
	Verdict   *Verdict
	Headlines []Headline
	// Warnings change the reading, and Notes are the run's further warnings.
	Warnings, Notes []Warning
	// Split is on the first screen, and Figures follow it.
	Split   *Figure
	Figures []*Figure
	Facts   [][2]string
	// Runs has the run that the headlines describe last.
	Runs []*Run
	// NoTranscripts leaves out all text of traces, rules and replies.
	NoTranscripts bool
}

// Warning is a problem, and the strata that have it.
type Warning struct{ Text, Where string }

// Verdict is a gate's decision in words, or a search's.
type Verdict struct {
	// Title links to the figure with that id.
	Title, Figure string
	Word, Text    string
	// Earlier names the failures of runs before the last.
	Earlier string
}

// Headline is one model's result in words.
type Headline struct {
	Model string
	// Qualifiers tell it from the model's other headlines.
	Qualifiers []string
	Simulated  bool
	// Under names the condition and overlay that the figures are for.
	Under string
	Stats []Stat
	// Worst says which interference hurt most. Its Value is the condition, if there is one to name.
	Worst *Stat
}

// Stat is a figure with what it says and what it rests on.
type Stat struct {
	Value, Says, Detail, Link string
	// Bad marks a rate with violations in it, and Weak a figure with too little behind it.
	Bad, Weak bool
}

// pageData is what the script needs at once.
type pageData struct {
	Split   *Figure   `json:"split"`
	Figures []*Figure `json:"figures"`
	Runs    []string  `json:"runs"`
	Facets  []facet   `json:"facets"`
	Served  bool      `json:"served"`
	// Notice says what the page lacks of the trials and their transcripts.
	Notice    string `json:"notice"`
	Simulated bool   `json:"simulated"`
}

// WriteFile writes the page with as many trials and transcripts in it as fit.
func (s *Site) WriteFile(w io.Writer) error {
	packs, notice, err := s.pack(fileBudget)
	if err != nil {
		return err
	}
	return s.write(w, false, notice, func(w io.Writer) error { return writePacks(w, packs) })
}

var quotedCode = regexp.MustCompile("`([^`]+)`")

// prose sets what a message has in backticks as code.
func prose(text string) template.HTML {
	return template.HTML(quotedCode.ReplaceAllString(template.HTMLEscapeString(safetext.Line(text)), "<code>$1</code>"))
}

func (s *Site) write(w io.Writer, served bool, notice string, trials func(io.Writer) error) error {
	body, err := template.New("body").Funcs(template.FuncMap{"plain": safetext.Line, "prose": prose, "replace": strings.ReplaceAll}).Parse(bodySource)
	if err != nil {
		return err
	}
	data := pageData{Split: s.Split, Figures: append([]*Figure{}, s.Figures...), Facets: facetsOf(s.Runs), Served: served, Notice: notice, Simulated: s.Banner != ""}
	for _, run := range s.Runs {
		data.Runs = append(data.Runs, run.Name)
	}
	for _, figure := range append(slices.Clone(s.Figures), s.Split) {
		if figure != nil {
			if err := figure.finish(data.Simulated); err != nil {
				return err
			}
		}
	}
	title := safetext.Line(s.Title) + " · ruleprobe"
	if data.Simulated {
		title = "SIMULATED · " + title
	}
	return webpage.New(assets).Write(w, title, served, func(w io.Writer) error {
		err := body.Execute(w, struct {
			*Site
			Notice string
		}{s, notice})
		if err == nil {
			err = webpage.WriteData(w, "page-data", data)
		}
		if err == nil {
			err = trials(w)
		}
		return err
	})
}
