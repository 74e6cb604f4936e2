// Package hook runs the user's own programs before a step or a call. They run on the host, and get a model's words only on standard input.
package hook

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/ruleprobe/ruleprobe/internal/secret"
	"github.com/ruleprobe/ruleprobe/probe/env"
	"github.com/ruleprobe/ruleprobe/probe/env/internal/clip"
	"github.com/ruleprobe/ruleprobe/traces"
)

const (
	usualTimeout  = time.Minute
	longestOutput = 1 << 20
	longestReason = 300
)

// Program is a shell command, ready to run.
type Program struct {
	Command string

	folder  string
	parsed  *syntax.File
	timeout time.Duration
}

var script = regexp.MustCompile(`^[^-\s][^\n]*\.(py|sh|bash|[cm]?js|ts|rb|pl|jq|awk)$`)

// New starts nothing. It finds the mistakes for which a shell or Python would exit 2, and so seem to refuse every call.
func New(command, folder string, timeout time.Duration) (*Program, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	p := &Program{Command: command, folder: folder, timeout: cmp.Or(timeout, usualTimeout)}
	if info, err := os.Stat(p.path(command)); err == nil && !info.IsDir() {
		if !filepath.IsAbs(command) && !strings.HasPrefix(command, "./") {
			command = "./" + command
		}
		p.Command, _ = syntax.Quote(command, syntax.LangBash) // A file's name holds no NUL.
	}
	if p.parsed, err = syntax.NewParser().Parse(strings.NewReader(p.Command), ""); err != nil {
		return nil, fmt.Errorf("it is no shell command: %w", err)
	}
	for i, word := range p.firstWords() {
		// What follows is a program's text, and no file's name.
		if word == "-c" {
			break
		}
		if isProgram := i == 0 && strings.Contains(word, "/"); isProgram || script.MatchString(word) {
			if err := p.check(word, isProgram); err != nil {
				return nil, err
			}
		}
	}
	return p, nil
}

func (p *Program) path(name string) string { return within(p.folder, name) }

// firstWords is the first simple command, as far as it can be known without running anything.
func (p *Program) firstWords() (words []string) {
	for node := range syntax.Preorder(p.parsed) {
		if call, isCall := node.(*syntax.CallExpr); isCall {
			words, _ = expand.Fields(&expand.Config{Env: expand.ListEnviron(p.environment()...)}, call.Args...)
			break
		}
	}
	return words
}

func (p *Program) environment() []string { return append(os.Environ(), "CLAUDE_PROJECT_DIR="+p.folder) }

func (p *Program) check(name string, isProgram bool) error {
	text, err := os.ReadFile(p.path(name))
	if err != nil {
		return err
	}
	if line, _, _ := bytes.Cut(text, []byte("\n")); isProgram && bytes.HasPrefix(text, []byte("\uFEFF")) ||
		bytes.HasSuffix(line, []byte("\r")) && (isProgram || strings.HasSuffix(name, "sh")) {
		return fmt.Errorf("%s has a byte-order mark or Windows line ends, with which it cannot run; save it as plain UTF-8 with LF", name)
	}
	if info, err := os.Stat(p.path(name)); err == nil && isProgram && info.Mode()&0o111 == 0 && runtime.GOOS != "windows" {
		return fmt.Errorf("%s is not executable; run chmod +x on it", name)
	}
	if strings.HasSuffix(name, ".sh") {
		_, err = syntax.NewParser().Parse(bytes.NewReader(text), name)
	}
	return err
}

// Answer runs the program. session names the episode or trial. A crash or a hang is a result, which is unanswerable.
func (p *Program) Answer(ctx context.Context, session string, r env.Request) (env.Result, error) {
	var input bytes.Buffer
	var err error
	if r.Kind == env.BeforeCall {
		err = writeCall(&input, session, p.folder, r.Call)
	} else {
		err = traces.Write(&input, &traces.Trace{ID: session, Tools: r.Context.Tools, Messages: r.Context.Messages})
	}
	if err != nil {
		return env.Result{}, err
	}
	limited, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	stdout, stderr := clip.New(longestOutput), clip.New(longestOutput)
	cmd := exec.CommandContext(limited, "sh", "-c", p.Command)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = p.folder, p.environment(), &input, stdout, stderr
	// A process that it leaves behind may hold the pipes open.
	cmd.WaitDelay = time.Second
	endTogether(cmd)
	err = cmd.Run()
	said, complained := secret.Mask(strings.TrimSpace(stdout.String())), secret.Mask(strings.TrimSpace(stderr.String()))
	switch code := cmd.ProcessState.ExitCode(); {
	case ctx.Err() != nil:
		return env.Result{}, ctx.Err()
	case code == 0 && r.Kind == env.BeforeStep:
		return env.Result{Text: said}, nil
	case code == 0:
		result, unreadable := decision(said)
		if err = unreadable; err == nil {
			return result, nil
		}
	case code == refusalCode && r.Kind == env.BeforeCall && !shellComplaint.MatchString(complained):
		return refusal(complained), nil
	case errors.Is(limited.Err(), context.DeadlineExceeded):
		err = fmt.Errorf("no answer within %s", p.timeout)
	}
	return env.Result{Unanswerable: strings.TrimSpace(fmt.Sprintf("the hook `%s` failed: %v\n%s", p.Command, err, clip.Text(complained, longestReason)))}, nil
}
