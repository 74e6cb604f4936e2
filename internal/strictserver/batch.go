package strictserver

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// BatchOptions set up the batch interface, which openai and anthropic have. A job's lines go through
// Options.Answer when it is submitted, and come back in reverse order. The hooks may block.
type BatchOptions struct {
	// MaxLines and MaxBytes replace the provider's own limits.
	MaxLines, MaxBytes int
	// Submit, if set, is asked about each valid submission. Drop makes the job but loses its receipt;
	// Expire loses the request before a job is made; Throttle, Quota and ServerError refuse it.
	Submit func(Job) Mishap
	// Ended, if set, is asked each time that a job is looked at, until it says yes. Otherwise jobs end at once.
	Ended func(Job) bool
	// Fail, if set, gives the code with which an OpenAI job fails as a whole, or "".
	Fail func(Job) string
	// Cancel, if set, says whether a job's owner cancels it after its first line.
	Cancel func(Job) bool
}

// Job is a batch job.
type Job struct {
	ID string
	// Lines are the custom ids, in the order of submission.
	Lines []string
	// Looks counts the times that it has been polled or listed.
	Looks int
}

type job struct {
	Job
	created                   time.Time
	metadata                  object
	failure                   string
	ended, cancelled, deleted bool
	input                     string
	results                   []result
}

type line struct {
	CustomID string         `json:"custom_id"`
	Method   string         `json:"method"`
	URL      string         `json:"url"`
	Body     jsontext.Value `json:"body"`
	Params   jsontext.Value `json:"params"`
}

type result struct {
	customID string
	response
}

// Jobs returns the jobs that were made, oldest first.
func (s *Server) Jobs() []Job {
	s.mu.Lock()
	defer s.mu.Unlock()
	var jobs []Job
	for _, j := range s.jobs {
		jobs = append(jobs, j.Job)
	}
	return jobs
}

// Kept counts the files, and Anthropic's jobs, that have not been deleted.
func (s *Server) Kept() (kept int) {
	if s.options.Provider == "anthropic" {
		return len(s.newestJobs())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, text := range s.files {
		kept += min(len(text), 1)
	}
	return kept
}

type router func(method, path string, handle func(*http.Request) response)

func (s *Server) routeBatches(route router) {
	switch s.options.Provider {
	case "openai":
		route(http.MethodPost, "/files", s.uploadFile)
		route(http.MethodGet, "/files/{id}/content", s.downloadFile)
		route(http.MethodDelete, "/files/{id}", s.deleteFile)
		route(http.MethodPost, "/batches", s.createOpenAIJob)
		route(http.MethodGet, "/batches", s.listJobs("after", s.openAIJob))
		route(http.MethodGet, "/batches/{id}", s.withJob(func(j *job) response { return success(s.openAIJob(j)) }))
	case "anthropic":
		route(http.MethodPost, "/messages/batches", s.createAnthropicJob)
		route(http.MethodGet, "/messages/batches", s.listJobs("after_id", s.anthropicJob))
		route(http.MethodGet, "/messages/batches/{id}", s.withJob(func(j *job) response { return success(s.anthropicJob(j)) }))
		route(http.MethodGet, "/messages/batches/{id}/results", s.withJob(s.anthropicResults))
		route(http.MethodDelete, "/messages/batches/{id}", s.withJob(s.deleteAnthropicJob))
	}
}

func (s *Server) checkLines(lines []line, size, maxLines, maxBytes int) error {
	maxLines, maxBytes = cmp.Or(s.options.Batch.MaxLines, maxLines), cmp.Or(s.options.Batch.MaxBytes, maxBytes)
	if len(lines) == 0 || len(lines) > maxLines || size > maxBytes {
		return fmt.Errorf("a batch takes 1 to %d requests in %d bytes, not %d in %d", maxLines, maxBytes, len(lines), size)
	}
	seen := map[string]bool{}
	for _, l := range lines {
		if !validName.MatchString(l.CustomID) || seen[l.CustomID] {
			return fmt.Errorf("the custom_id %q is not valid, or not unique", l.CustomID)
		}
		seen[l.CustomID] = true
	}
	return nil
}

// submit makes a job of valid lines, and returns its receipt.
func (s *Server) submit(j *job, lines []line, api string, header http.Header, receipt func(*job) object) response {
	j.ID, j.created = "batch_"+rand.Text(), time.Now()
	for _, l := range lines {
		j.Lines = append(j.Lines, l.CustomID)
	}
	mishap := NoMishap
	if s.options.Batch.Submit != nil {
		mishap = s.options.Batch.Submit(j.Job)
	}
	if mishap != NoMishap && mishap != Drop {
		return s.mishap(&Request{API: api}, Answer{Mishap: mishap})
	}
	if s.options.Batch.Fail != nil && api != "messages" {
		j.failure = s.options.Batch.Fail(j.Job)
	}
	if j.cancelled = s.options.Batch.Cancel != nil && s.options.Batch.Cancel(j.Job); j.cancelled {
		lines = lines[:1]
	}
	for _, l := range slices.Backward(lines) {
		if j.failure != "" {
			break
		}
		answer := s.call(&Request{API: api, Header: header, Body: slices.Concat(l.Body, l.Params), Batched: true})
		if answer.status != 0 || answer.body == expired.body {
			j.results = append(j.results, result{l.CustomID, answer})
		}
	}
	made := success(receipt(j))
	s.mu.Lock()
	s.jobs = append(s.jobs, j)
	s.mu.Unlock()
	if mishap == Drop {
		return dropped
	}
	return made
}

// look returns a copy of a job as it now stands.
func (s *Server) look(j *job) *job {
	s.mu.Lock()
	j.Looks++
	seen := *j
	s.mu.Unlock()
	if seen.ended = seen.ended || s.options.Batch.Ended == nil || s.options.Batch.Ended(seen.Job); seen.ended {
		s.mu.Lock()
		j.ended = true
		s.mu.Unlock()
	}
	return &seen
}

func (s *Server) newestJobs() []*job {
	s.mu.Lock()
	defer s.mu.Unlock()
	jobs := slices.DeleteFunc(slices.Clone(s.jobs), func(j *job) bool { return j.deleted })
	slices.Reverse(jobs)
	return jobs
}

func (s *Server) withJob(handle func(*job) response) func(*http.Request) response {
	return func(request *http.Request) response {
		for _, j := range s.newestJobs() {
			if j.ID == request.PathValue("id") {
				return handle(s.look(j))
			}
		}
		return notFound
	}
}

var notFound = anthropicError(http.StatusNotFound, "not_found_error", "No such object.").saying("")

// pageSize is small so that clients must turn pages.
const pageSize = 3

func (s *Server) listJobs(cursor string, describe func(*job) object) func(*http.Request) response {
	return func(request *http.Request) response {
		query, jobs := request.URL.Query(), s.newestJobs()
		if limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), "20")); err != nil || limit < 1 || limit > 100 {
			return s.refuse("limit must be from 1 to 100")
		}
		after := slices.IndexFunc(jobs, func(j *job) bool { return j.ID == query.Get(cursor) })
		if after < 0 && query.Has(cursor) {
			return s.refuse(cursor + " names no job")
		}
		jobs = jobs[after+1:]
		page := object{"has_more": len(jobs) > pageSize}
		var data []object
		for _, j := range jobs[:min(len(jobs), pageSize)] {
			data, page["last_id"] = append(data, describe(s.look(j))), j.ID
		}
		page["data"] = data
		return success(page)
	}
}

// value is the result's body as JSON, which a broken reply is not.
func (r result) value() any {
	if body := jsontext.Value(r.body); body.IsValid() {
		return body
	}
	return r.body
}

func jsonLines(values []object) []byte {
	var text bytes.Buffer
	for _, value := range values {
		text.WriteString(marshal(value) + "\n")
	}
	return text.Bytes()
}
