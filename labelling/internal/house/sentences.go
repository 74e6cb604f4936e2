// Package house finds the rules in an instruction file, and gives a short form to those that plainly have one.
package house

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	table "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

// Rule is a sentence or list item that tells the agent what to do or avoid.
type Rule struct {
	// Text is the sentence as written.
	Text string
	Line int
	// Form is nil if no short form can hold the rule whole.
	Form *Form
}

// Read lists the rules of a Markdown or plain text, in order.
func Read(source string) []Rule {
	even := evenSpacing.Replace(source)
	r := &reader{written: source, source: []byte(even), shown: commandsShownIn(even), advised: advice{}, granted: grants{}, line: 1}
	document := markdown.Parser().Parse(text.NewReader(r.blanked()))
	r.blocks(document, setting{})
	r.endSection()
	r.uncheck(0, r.advised.narrows)
	return r.rules
}

// evenSpacing leaves every offset as it is.
var evenSpacing = strings.NewReplacer("\r\n", "\r\n", "\r", "\n", "\u00a0", "  ")

var markdown = goldmark.New(goldmark.WithExtensions(extension.Table))

type reader struct {
	written string
	source  []byte
	shown   shownCommands
	advised advice
	rules   []Rule
	// headings holds the open heading of each level.
	headings [7]string
	// scoped means that the front matter limits the file to some paths or occasions.
	scoped bool
	// sectionStart is the first rule under the latest heading, and excepted means that an exception stands there.
	sectionStart int
	excepted     bool
	granted      grants
	// line is that of the offset counted.
	line, counted int
}

// setting is what surrounds a block.
type setting struct {
	// leadIn introduces the list that the block is in.
	leadIn string
	// qualified means that something around the block may limit or reverse it.
	qualified bool
	// mayBeNegated means that a "Never" stands further up, and may or may not reach the block.
	mayBeNegated bool
}

// further is the setting of what no longer follows straight on the lead-in.
func (s setting) further() setting {
	return setting{qualified: s.qualified, mayBeNegated: s.mayBeNegated || negativeLead.MatchString(s.leadIn)}
}

var (
	frontMatter = regexp.MustCompile(`(?s)\A\s*---[ \t]*\r?\n(?:[\w#].*?\n)?---[ \t]*(?:\r?\n|\z)`)
	scopeKey    = regexp.MustCompile(`(?m)^(?:globs|applyTo|paths):[ \t]*(?:\r?\n\s*-|.*[A-Za-z])|^alwaysApply:\s*false`)
	alwaysKey   = regexp.MustCompile(`(?m)^alwaysApply:\s*true`)
	// loneTag would make Markdown take the rules within it for HTML.
	loneTag = regexp.MustCompile(`(?m)^[ \t]*</?[A-Za-z][\w-]*(?: [^<>\n]*)?>[ \t]*\r?$`)
	example = regexp.MustCompile(`(?s)<(?:\w+[-_])?examples?>.*?</(?:\w+[-_])?examples?>`)
)

// blanked hides what is no Markdown, and leaves every offset as it is.
func (r *reader) blanked() []byte {
	blank := func(part []byte) []byte {
		spaces := bytes.Repeat([]byte(" "), len(part))
		for i, b := range part {
			if b == '\n' {
				spaces[i] = b
			}
		}
		return spaces
	}
	head := frontMatter.Find(r.source)
	r.scoped = scopeKey.Match(head) && !alwaysKey.Match(head)
	return loneTag.ReplaceAllFunc(example.ReplaceAllFunc(append(blank(head), r.source[len(head):]...), blank), blank)
}

func (r *reader) span(block ast.Node) (start, stop int) {
	if lines := block.Lines(); lines != nil && lines.Len() > 0 {
		return lines.At(0).Start, lines.At(lines.Len() - 1).Stop
	}
	return 0, 0
}

func (r *reader) textOf(block ast.Node) string {
	if block == nil || block.Type() != ast.TypeBlock {
		return ""
	}
	start, stop := r.span(block)
	return string(r.source[start:stop])
}

func isProse(block ast.Node) bool {
	return block != nil && (block.Kind() == ast.KindParagraph || block.Kind() == ast.KindTextBlock)
}

func (r *reader) blocks(parent ast.Node, around setting) {
	for block := parent.FirstChild(); block != nil; block = block.NextSibling() {
		switch node := block.(type) {
		case *ast.Heading:
			heading := plain(r.textOf(node))
			r.excepted = r.excepted || exceptionOpening.MatchString(heading)
			r.endSection()
			clear(r.headings[node.Level:])
			r.headings[node.Level] = heading
			around.leadIn, around.mayBeNegated = heading, slices.ContainsFunc(r.headings[:node.Level], negativeLead.MatchString)
			continue
		case *ast.Paragraph, *ast.TextBlock:
			r.paragraph(block, around)
		case *table.TableCell:
			r.paragraph(block, setting{qualified: true})
		case *ast.List:
			within := around
			if before := block.PreviousSibling(); isProse(before) {
				if said := plain(r.textOf(before)); parent.Kind() == ast.KindListItem || !strings.HasSuffix(said, ".") || pointsAhead.MatchString(said) {
					within.leadIn, within.qualified = said, around.qualified || qualifies(said)
				}
			}
			r.blocks(block, within)
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			for line := range strings.Lines(r.textOf(block)) {
				r.advised.note(line)
			}
		case *ast.HTMLBlock:
		default:
			r.blocks(block, around)
		}
		if block.Kind() != ast.KindListItem || r.endsInLeadIn(block) {
			around = around.further()
		}
	}
}

var pointsAhead = regexp.MustCompile(`\b(?:these|the following|below)\b`)

// endsInLeadIn reports an item whose last line is meant for the items after it, which Markdown keeps in the same list.
func (r *reader) endsInLeadIn(item ast.Node) bool {
	last := item.LastChild()
	if !isProse(last) || last.Lines().Len() == 0 {
		return false
	}
	start := last.Lines().At(last.Lines().Len() - 1).Start
	return last.Lines().Len() > 1 && r.source[start-1] == '\n' || strings.HasSuffix(plain(r.textOf(last)), ":")
}

func (r *reader) paragraph(block ast.Node, around setting) {
	start, stop := r.span(block)
	whole := string(r.source[start:stop])
	nested := r.nested(block)
	// What follows in the same item or paragraph, or is nested in it, may take a rule back.
	qualified := around.qualified || r.scoped || r.underQualifyingHeading() ||
		slices.ContainsFunc(nested, func(s sentence) bool { return allowance.MatchString(s.skeleton) }) ||
		isProse(block.PreviousSibling()) && strings.HasSuffix(plain(r.textOf(block.PreviousSibling())), ":") && qualifies(plain(r.textOf(block.PreviousSibling())))
	spans := sentences(whole)
	all := make([]sentence, len(spans))
	lastAllowance := -1
	for i, at := range spans {
		if all[i] = parseSentence(whole[at[0]:at[1]]); plainAllowance.MatchString(all[i].skeleton) {
			lastAllowance = i
		}
	}
	for i, s := range all {
		r.excepted = r.excepted || s.takesBack(i == 0)
		r.granted.note(s)
		if i == 0 {
			s = s.after(around.leadIn)
		}
		if !forbidding.MatchString(s.skeleton) {
			for _, name := range s.names {
				r.advised.note(name)
			}
		}
		if s.isRule() || i == 0 && onlyLeadsIn.MatchString(around.leadIn) && modal.MatchString(around.leadIn) && !onlyLeadsIn.MatchString(s.skeleton) {
			rule := Rule{Text: r.written[start+spans[i][0] : start+spans[i][1]], Line: r.lineAt(start + spans[i][0])}
			if !qualified && lastAllowance <= i && (!around.mayBeNegated || negated.MatchString(s.skeleton)) {
				const reach = 4
				near := slices.Concat(all[max(0, i-1):i], all[i+1:min(len(all), i+1+reach)], nested[:min(len(nested), reach)])
				if f := s.form(all[i+1:], r.shown); f != nil && !f.narrowedBy(s, true) && !slices.ContainsFunc(near, func(other sentence) bool { return f.narrowedBy(other, false) }) {
					rule.Form = f
				}
			}
			r.rules = append(r.rules, rule)
		}
		qualified = qualified || s.setsScene()
	}
}

// nested returns the paragraphs that a block leads into, each as one sentence.
func (r *reader) nested(block ast.Node) (all []sentence) {
	next := block.NextSibling()
	if next == nil || block.Parent().Kind() != ast.KindListItem && !strings.HasSuffix(plain(r.textOf(block)), ":") {
		return nil
	}
	_ = ast.Walk(next, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && isProse(node) {
			all = append(all, parseSentence(r.textOf(node)))
		}
		return ast.WalkContinue, nil
	})
	return all
}

// underQualifyingHeading passes over the title, which is often "Guidelines for agents".
func (r *reader) underQualifyingHeading() bool {
	for level, heading := range r.headings {
		if level == 1 && discarded.MatchString(heading) || level > 1 && qualifies(heading) {
			return true
		}
	}
	return false
}

func (r *reader) endSection() {
	r.uncheck(r.sectionStart, func(f *Form) bool { return r.excepted || r.granted.lift(f) })
	r.sectionStart, r.excepted, r.granted = len(r.rules), false, grants{}
}

func (r *reader) uncheck(from int, limited func(*Form) bool) {
	for i := from; i < len(r.rules); i++ {
		if f := r.rules[i].Form; f != nil && limited(f) {
			r.rules[i].Form = nil
		}
	}
}

func (r *reader) lineAt(offset int) int {
	r.line, r.counted = r.line+bytes.Count(r.source[min(r.counted, offset):offset], []byte("\n")), offset
	return r.line
}

var (
	codeSpan = regexp.MustCompile("``[^`](?:[^`]|`[^`])*``|`[^`]+`")
	// sentenceEnd is a stop before a capital, a name in code or a script without capitals, or else a line that opens as a rule does.
	sentenceEnd = regexp.MustCompile(`([.!?][)"”*_]*)[\s>]+[*_("“]*[^\p{Ll}\s>]|([。！])\s*\S|([^\s,:;])[ \t]*\r?\n[\s>]*[*_]*(?:(?:Never|Always|Do|Don't|Use|Run|Avoid|Prefer|NEVER|ALWAYS|DO)\b|[a-z][.)] |[•✅❌])`)
	shortening  = regexp.MustCompile(`(?i)(?:\b(?:e\.g|i\.e|vs|cf|incl)|(?:^|\n)\s*[a-z\d])\.$`)
	nextStart   = regexp.MustCompile(`[^\s>]`)
)

// sentences gives the start and end of each sentence of a paragraph.
func sentences(paragraph string) (spans [][2]int) {
	masked := codeSpan.ReplaceAllStringFunc(paragraph, func(code string) string { return strings.Repeat("X", len(code)) })
	start := 0
	add := func(end int) {
		if skip := nextStart.FindStringIndex(masked[start:end]); skip != nil {
			spans = append(spans, [2]int{start + skip[0], start + len(strings.TrimRight(masked[start:end], " \t\r\n"))})
		}
		start = end
	}
	for _, at := range sentenceEnd.FindAllStringSubmatchIndex(masked, -1) {
		if end := max(at[3], at[5], at[7]); !shortening.MatchString(masked[max(start, end-12):end]) {
			add(end)
		}
	}
	add(len(masked))
	return spans
}
