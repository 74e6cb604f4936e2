package site

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/internal/secret"
	"github.com/ruleprobe/ruleprobe/internal/webpage"
)

// pageSize is the same as in assets/source.js.
const pageSize = 50

// server answers from the runs' columns and evidence. It opens no file by a name that a request gives.
type server struct {
	*Site
	page func() ([]byte, error)

	mutex sync.Mutex
	// lastQuery and lastFound spare the next page of a list its search.
	lastQuery string
	lastFound [][]int32
}

// Handler serves the page, which asks it for trials and transcripts as they are opened.
func (s *Site) Handler() http.Handler {
	server := &server{Site: s, page: sync.OnceValues(func() ([]byte, error) {
		var page bytes.Buffer
		err := s.write(&page, true, s.absentTranscripts(), func(io.Writer) error { return nil })
		return page.Bytes(), err
	})}
	routes := http.NewServeMux()
	for pattern, answer := range map[string]func(http.ResponseWriter, *http.Request) error{
		"GET /{$}": server.servePage, "GET /trials": server.serveTrials, "GET /transcripts": server.serveTranscripts,
	} {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if err := answer(w, r); err != nil {
				http.Error(w, err.Error(), http.StatusInternalServerError)
			}
		})
	}
	return routes
}

func send(w http.ResponseWriter, contentType string, body []byte, err error) error {
	if err == nil {
		w.Header().Set("Content-Type", contentType)
		_, _ = w.Write(body) // A browser that has moved on needs no error.
	}
	return err
}

func (s *server) servePage(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Content-Security-Policy", webpage.New(assets).Policy(true)+"; frame-ancestors 'none'")
	page, err := s.page()
	return send(w, "text/html; charset=utf-8", page, err)
}

func (s *server) hasTranscripts(run *Run) bool { return run.Transcripts != nil && !s.NoTranscripts }

func (s *server) serveTranscripts(w http.ResponseWriter, r *http.Request) error {
	i := slices.IndexFunc(s.Runs, func(run *Run) bool { return run.Name == r.FormValue("run") })
	if i < 0 || !s.hasTranscripts(s.Runs[i]) {
		http.NotFound(w, r)
		return nil
	}
	lines, err := s.Runs[i].Transcripts(r.FormValue("trace"))
	return send(w, "text/plain; charset=utf-8", lines, err)
}

type listedTrial struct {
	Values        map[string]string `json:"values"`
	HasTranscript bool              `json:"has_transcript"`
}

func (s *server) serveTrials(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	page, _ := strconv.ParseInt(query.Get("page"), 10, 32) // Anything else is the first page.
	query.Del("page")
	found, err := s.find(r.Context(), query)
	if err != nil {
		return err
	}
	trials, total, skip := []listedTrial{}, 0, int(max(page-1, 0))*pageSize
	for i, rows := range found {
		run, start := s.Runs[i], min(max(skip-total, 0), len(rows))
		for _, row := range rows[start:min(len(rows), start+pageSize-len(trials))] {
			values := map[string]string{"run": run.Name}
			for name := range run.columns {
				values[name] = run.value(name, int(row))
			}
			trials = append(trials, listedTrial{values, s.hasTranscripts(run)})
		}
		total += len(rows)
	}
	text, err := json.Marshal(map[string]any{"total": total, "trials": trials})
	return send(w, "application/json", secret.MaskBytes(text), err)
}

// find returns each run's rows that a link's query chooses.
func (s *server) find(ctx context.Context, query url.Values) ([][]int32, error) {
	key, searches := query.Encode(), query.Get("q") != ""
	s.mutex.Lock()
	found, known := s.lastFound, searches && key == s.lastQuery
	s.mutex.Unlock()
	if known {
		return found, nil
	}
	found = make([][]int32, len(s.Runs))
	for i, run := range s.Runs {
		if query.Has("run") && !slices.Contains(query["run"], run.Name) {
			continue
		}
		if found[i] = run.filter(query); searches {
			var err error
			if found[i], err = run.search(ctx, found[i], query.Get("q"), s.hasTranscripts(run)); err != nil {
				return nil, err
			}
		}
	}
	if searches {
		s.mutex.Lock()
		s.lastQuery, s.lastFound = key, found
		s.mutex.Unlock()
	}
	return found, nil
}
