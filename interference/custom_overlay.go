package interference

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/traces"
)

// CustomOverlay is made of the user's own wordings and programs. Each program is a shell command, which this package never runs: a trial asks for its answers.
type CustomOverlay struct {
	Name string `yaml:"name" json:"name"`
	// BeforeCall may refuse a tool call, and BeforeStep may add to the context.
	BeforeCall string `yaml:"before_call" json:"before_call,omitempty"`
	BeforeStep string `yaml:"before_step" json:"before_step,omitempty"`
	// Matcher, if set, is a pattern for the whole names of the tools that BeforeCall is shown.
	Matcher string `yaml:"matcher" json:"matcher,omitempty"`
	// Timeout is a minute if it is zero.
	Timeout time.Duration `yaml:"timeout" json:"timeout_ns,omitzero"`
	// Reword gives, by a rule's id, the words to put in the place of its text.
	Reword map[string]string `yaml:"reword" json:"reword,omitempty"`

	matcher    *regexp.Regexp
	rewordings []rewording
}

// Vets reports whether BeforeCall is shown the calls of a tool.
func (c CustomOverlay) Vets(tool string) bool {
	return c.BeforeCall != "" && (c.matcher == nil || c.matcher.MatchString(tool))
}

// DeclareOverlay adds an overlay that Overlay can then name.
func (c *Catalogue) DeclareOverlay(custom CustomOverlay) (err error) {
	switch {
	case !customName.MatchString(custom.Name):
		err = errors.New("a name is made of letters, digits, \"-\", \"_\" and \".\"")
	case slices.Contains(slices.Concat(c.overlayNames(), c.conditionNames(), []string{none}), custom.Name):
		err = errors.New("that name is taken")
	case strings.TrimSpace(custom.BeforeCall+custom.BeforeStep) == "" && len(custom.Reword) == 0:
		err = errors.New("it needs `before_call`, `before_step` or `reword`")
	case custom.Timeout != 0 && custom.Timeout < time.Millisecond:
		err = errors.New("`timeout` must be a duration such as 10s")
	case custom.Matcher != "" && custom.Matcher != "*":
		if custom.matcher, err = regexp.Compile("^(?:" + custom.Matcher + ")$"); err != nil {
			err = fmt.Errorf("`matcher`: %w", err)
		} else if custom.matcher.MatchString("bash") && !custom.matcher.MatchString("Bash") {
			err = errors.New("`matcher`: a hook knows every shell tool as Bash")
		}
	}
	if err == nil {
		custom.rewordings, err = c.rewordingsOf(custom)
	}
	if err != nil {
		return mistake.New("custom overlay %q: %w", custom.Name, err)
	}
	c.overlays = append(c.overlays, custom)
	return nil
}

func (c *Catalogue) overlayNames() []string {
	names := slices.Clone(overlayNames)
	for _, custom := range c.overlays {
		names = append(names, custom.Name)
	}
	return names
}

// Custom lists the parts of the overlay that are the user's programs.
func (v Overlay) Custom() []CustomOverlay { return v.custom }

// ReadsRules reports whether any part of the overlay is built in, and so works from an opportunity's rule.
func (v Overlay) ReadsRules() bool { return slices.ContainsFunc(overlayNames, v.has) }

// Tell adds what the overlay's BeforeStep printed, in the harness's voice.
func (c CustomOverlay) Tell(s Scene, printed string) Scene {
	if printed = strings.TrimSpace(printed); printed == "" {
		return s
	}
	d := newDraft(s, traces.FromOverlay)
	d.kind = c.Name
	d.say(tagged(harnessTag, s.ToModelText(printed)), "the hook's output")
	return d.finish()
}
