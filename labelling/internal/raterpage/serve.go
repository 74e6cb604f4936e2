package raterpage

import (
	"embed"
	"errors"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/internal/secret"
	"github.com/ruleprobe/ruleprobe/internal/webpage"
)

//go:embed assets
var assets embed.FS

const largestRequest = 1 << 16

// turn is a request for a queue's card, after an optional decision, undo or move to an entry of its list.
// A Note that no decision saves is kept with its Card.
type turn struct {
	Queue  string `json:"queue"`
	Card   string `json:"card"`
	Choice string `json:"choice"`
	Note   string `json:"note"`
	Undo   bool   `json:"undo"`
	GoTo   string `json:"go_to"`
}

// view answers a turn. Card is nil if the queue is empty.
type view struct {
	Rater    string `json:"rater"`
	Queue    string `json:"queue"`
	Progress string `json:"progress"`
	Card     *card  `json:"card"`
	CanUndo  bool   `json:"can_undo"`
	Notice   string `json:"notice,omitempty"`
}

var errStale = errors.New("that card was out of date, so nothing was saved")

// Handler must be served behind loopback's guard.
func (p *Page) Handler() http.Handler {
	shell, mux := webpage.New(assets), http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", shell.Policy(true))
		_ = shell.Write(w, "ruleprobe label", true, func(w io.Writer) error {
			_, err := io.WriteString(w, "<div id=\"page\"></div>\n<noscript>This page needs JavaScript.</noscript>\n")
			return err
		})
	})
	// Even asking for a card is a write, since it records what the rater has seen.
	mux.HandleFunc("POST /turn", p.serveTurn)
	mux.HandleFunc("GET /list", p.serveList)
	return mux
}

func (p *Page) serveTurn(w http.ResponseWriter, r *http.Request) {
	// No form can send this type, and no other site's script may without leave.
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		http.Error(w, "a turn must be sent as application/json", http.StatusUnsupportedMediaType)
		return
	}
	var t turn
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, largestRequest)).Decode(&t)
	if err != nil || !slices.Contains([]string{stepsQueue, answersQueue, tiesQueue}, t.Queue) {
		http.Error(w, "the request is too long, or is not a turn in a queue", http.StatusBadRequest)
		return
	}
	v, err := p.take(t)
	send(w, v, err)
}

func (p *Page) serveList(w http.ResponseWriter, r *http.Request) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	err := p.reload()
	send(w, p.list(r.FormValue("queue"), r.FormValue("q")), err)
}

func send(w http.ResponseWriter, v any, err error) {
	var answer []byte
	if err == nil {
		answer, err = json.Marshal(v)
	}
	if err != nil {
		http.Error(w, secret.Mask(err.Error()), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(secret.MaskBytes(answer))
}

func (p *Page) take(t turn) (v view, err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if err := errors.Join(p.reload(), p.drafts.keep(t.Card, t.Note)); err != nil {
		return v, err
	}
	v = view{Rater: p.Rater, Queue: t.Queue}
	switch {
	case t.Undo && len(p.undoing) > 0:
		v.Queue, err = p.undo()
		v.Notice = "Undone."
	case t.GoTo != "":
		err = p.goTo(t.Queue, t.GoTo)
	case t.Choice != "":
		err = p.decide(t)
	}
	if p.drafts.byCard[t.Card] != "" {
		v.Notice = strings.TrimSpace(v.Notice + " Your note is kept with its card.")
	}
	if errors.Is(err, errStale) {
		v.Notice = "Note: " + err.Error() + "."
	} else if err != nil {
		return v, err
	}
	next, progress, err := p.next(v.Queue)
	if v.Progress, v.CanUndo = progress, len(p.undoing) > 0; err != nil || next == nil {
		return v, err
	}
	if v.Card, err = p.cardFor(next); err != nil {
		return v, err
	}
	return v, p.showing(next, v.Card)
}

// decide takes only a choice that the queue's current card offers.
func (p *Page) decide(t turn) error {
	current, _, err := p.next(t.Queue)
	if err != nil {
		return err
	} else if current == nil {
		return errStale
	}
	c, err := p.cardFor(current)
	if err != nil {
		return err
	}
	if secret.Mask(c.ID) != t.Card || !slices.ContainsFunc(c.Choices, func(offered choice) bool { return offered.Value == t.Choice }) {
		return errStale
	}
	switch t.Choice {
	case reveal:
		return p.seen.raise(current.Trace, current.Step)
	case leave:
		p.place.decision = nil
		return nil
	case putOff:
		s := p.byID[current.Trace]
		s.putOff, p.undoing = true, append(p.undoing, change{queue: t.Queue, place: place{trace: s}, putOff: s})
		return nil
	case noneOfRest:
		return p.record(current, p.unmarked(current), labelfile.No, t.Note)
	}
	return p.record(current, []labelfile.Item{current.Item}, labelfile.Answer(t.Choice), t.Note)
}
