package provider

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const anthropicJobs = "/messages/batches"

type anthropicBatches struct{ client *Client }

type anthropicJob struct {
	ID      string    `json:"id"`
	Created time.Time `json:"created_at"`
	Status  string    `json:"processing_status"`
	// Cancelled is when that was asked for.
	Cancelled string         `json:"cancel_initiated_at"`
	Counts    map[string]int `json:"request_counts"`
}

func (j anthropicJob) status() BatchStatus {
	status := BatchStatus{Ended: j.Status == "ended", Cancelled: j.Cancelled != ""}
	for _, count := range j.Counts {
		status.Total += count
	}
	status.Done = status.Total - j.Counts["processing"]
	return status
}

func (anthropicBatches) envelope() string { return `","params":` }

func (b anthropicBatches) submit(ctx context.Context, intent BatchIntent, lines [][]byte) (string, error) {
	request, err := b.client.upload(ctx, anthropicJobs, intent, `{"requests":[`, lines, ",", "]}")
	if err != nil {
		return "", err
	}
	var job anthropicJob
	err = b.client.fetch(request, &job)
	return job.ID, err
}

// find has only a job's age and size to go by until the job ends, when its results show their tag.
func (b anthropicBatches) find(ctx context.Context, intent BatchIntent, known []string) (string, error) {
	candidates, err := b.jobsSince(ctx, intent.Time.Add(-clockSkew))
	if err != nil {
		return "", err
	}
	var doubtful []string
	for _, job := range candidates {
		status := job.status()
		if status.Total != intent.Lines || slices.Contains(known, job.ID) {
			continue
		}
		firstID := ""
		if status.Ended {
			takeFirst := func(result BatchResult) bool { firstID = result.ID; return false }
			if err := b.client.readResults(ctx, b, job.ID, takeFirst); err != nil {
				return "", err
			}
		}
		if strings.HasPrefix(firstID, intent.tag()) {
			return job.ID, nil
		} else if firstID == "" {
			doubtful = append(doubtful, job.ID)
		}
	}
	if len(doubtful) > 0 {
		return "", fmt.Errorf("%w: it may be %s, of %d requests, whose results will have ids that start with %s if so; try again once that has ended",
			ErrUnsettled, strings.Join(doubtful, " or "), intent.Lines, intent.tag())
	}
	return "", nil
}

func (b anthropicBatches) jobsSince(ctx context.Context, earliest time.Time) ([]anthropicJob, error) {
	var jobs []anthropicJob
	query := url.Values{"limit": {strconv.Itoa(listPage)}}
	for {
		var page struct {
			Data    []anthropicJob `json:"data"`
			HasMore bool           `json:"has_more"`
		}
		if err := b.client.get(ctx, anthropicJobs+"?"+query.Encode(), &page); err != nil {
			return nil, err
		}
		for _, job := range page.Data {
			if job.Created.Before(earliest) {
				return jobs, nil
			}
			jobs = append(jobs, job)
		}
		if !page.HasMore || len(page.Data) == 0 {
			return jobs, nil
		}
		if query.Get("after_id") == jobs[len(jobs)-1].ID {
			return nil, fmt.Errorf("%w: its list of jobs does not advance", ErrUnsettled)
		}
		query.Set("after_id", jobs[len(jobs)-1].ID)
	}
}

func anthropicJobPath(id string) string { return anthropicJobs + "/" + url.PathEscape(id) }

func (b anthropicBatches) poll(ctx context.Context, id string) (BatchStatus, error) {
	var job anthropicJob
	err := b.client.get(ctx, anthropicJobPath(id), &job)
	return job.status(), err
}

func (anthropicBatches) resultFiles(_ context.Context, id string) ([]string, error) {
	return []string{id}, nil
}

// download ignores the job's results_url, so that the key goes to no address but the configured one.
func (b anthropicBatches) download(ctx context.Context, id string) (io.ReadCloser, error) {
	return b.send(ctx, http.MethodGet, anthropicJobPath(id)+"/results")
}

func (b anthropicBatches) discard(ctx context.Context, id string) error {
	body, err := b.send(ctx, http.MethodDelete, anthropicJobPath(id))
	if err != nil {
		return unlessGone(err)
	}
	return body.Close()
}

func (b anthropicBatches) send(ctx context.Context, method, path string) (io.ReadCloser, error) {
	request, err := b.client.endpoint.request(ctx, method, path, nil)
	if err != nil {
		return nil, err
	}
	response, err := b.client.manage(request)
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}

// anthropicStatuses gives a line's error the status that it would have had on its own.
var anthropicStatuses = map[string]int{
	"invalid_request_error": http.StatusBadRequest,
	"authentication_error":  http.StatusUnauthorized,
	"billing_error":         http.StatusPaymentRequired,
	"permission_error":      http.StatusForbidden,
	"not_found_error":       http.StatusNotFound,
	"rate_limit_error":      http.StatusTooManyRequests,
}

func (anthropicBatches) result(line []byte) (BatchResult, error) {
	var parsed struct {
		CustomID string `json:"custom_id"`
		Result   struct {
			Type    string         `json:"type"`
			Message jsontext.Value `json:"message"`
			Error   jsontext.Value `json:"error"`
		} `json:"result"`
	}
	err := json.Unmarshal(line, &parsed, lenient)
	result := BatchResult{ID: parsed.CustomID}
	switch parsed.Result.Type {
	case "succeeded":
		result.status, result.body = http.StatusOK, parsed.Result.Message
	case "errored":
		var failure struct {
			Error struct {
				Type string `json:"type"`
			} `json:"error"`
		}
		_ = json.Unmarshal(parsed.Result.Error, &failure, lenient) // An error of another shape counts as the server's.
		result.status, result.body = cmp.Or(anthropicStatuses[failure.Error.Type], http.StatusInternalServerError), parsed.Result.Error
	default:
		result.unanswered = cmp.Or(parsed.Result.Type, "no reason is given")
	}
	return result, err
}
