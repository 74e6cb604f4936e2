// Package webpage wraps a page's body with its styles, its script and a content security policy that
// allows nothing else. Every page also gets the themes and the trace view in assets/.
package webpage

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/secret"
)

//go:embed assets
var shared embed.FS

const entryPoint = "assets/main.js"

// moduleSyntax is left out, since the modules are joined into one. They must not share a top-level name.
var moduleSyntax = regexp.MustCompile(`(?m)^import [^;]*;\n|^export `)

// Shell is all of a page but its body.
type Shell struct{ styles, script string }

// New joins the shared assets with the page's own assets/*.css and assets/*.js, of which main.js runs last.
func New(own embed.FS) *Shell {
	return &Shell{
		styles: joined(shared, "assets/*.css") + joined(own, "assets/*.css"),
		script: moduleSyntax.ReplaceAllString(joined(shared, "assets/*.js")+joined(own, "assets/*.js"), ""),
	}
}

// Script joins some of a page's modules into one script.
func Script(own embed.FS, names ...string) (script string) {
	for _, name := range names {
		script += joined(own, name)
	}
	return moduleSyntax.ReplaceAllString(script, "")
}

// Styles gives the page's CSS.
func (s *Shell) Styles() string { return s.styles }

// joined can ignore errors, as the pattern is fixed and embedded files cannot fail to be read.
func joined(files embed.FS, pattern string) string {
	names, _ := fs.Glob(files, pattern)
	if i := slices.Index(names, entryPoint); i >= 0 {
		names = append(slices.Delete(names, i, i+1), entryPoint)
	}
	var all strings.Builder
	for _, name := range names {
		text, _ := files.ReadFile(name)
		all.Write(text)
	}
	// A browser hashes the text after it has normalised line ends.
	return strings.ReplaceAll(all.String(), "\r\n", "\n")
}

// Policy is the page's content security policy. Only a served page may make requests, and only to its server.
func (s *Shell) Policy(served bool) string {
	policy := fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
		hashOf(s.script), hashOf(s.styles))
	if served {
		policy += "; connect-src 'self'"
	}
	return policy
}

func hashOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Write writes the whole page around what body writes.
func (s *Shell) Write(w io.Writer, title string, served bool, body func(io.Writer) error) error {
	_, err := fmt.Fprintf(w, `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="%s">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>%s</title>
<style>%s</style>
</head>
<body>
`, s.Policy(served), html.EscapeString(title), s.styles)
	if err == nil {
		err = body(w)
	}
	if err == nil {
		_, err = fmt.Fprintf(w, "<script type=\"module\">%s</script>\n</body>\n</html>\n", s.script)
	}
	return err
}

// WriteData embeds a value, which the script gets from embedded(id). Marshal spells "<" as an escape,
// so no text in it can end the element. Bytes go in as they are, and anything else masked.
func WriteData(w io.Writer, id string, value any) error {
	text, err := json.Marshal(value)
	if _, packed := value.([]byte); !packed {
		text = secret.MaskBytes(text)
	}
	if err == nil {
		_, err = fmt.Fprintf(w, "<script type=\"application/json\" id=\"%s\">%s</script>\n", html.EscapeString(id), text)
	}
	return err
}
