package provider

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/sashabaranov/go-openai"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

const (
	// intentKey is the entry in a job's metadata that holds its intent.
	intentKey = "ruleprobe_intent"
	// Files expire after so many seconds if no run collects them. The traces need only outlast the job's
	// day; the replies are paid for, and are kept as long as Anthropic keeps its own.
	inputLifetime  = 2 * 24 * 60 * 60
	outputLifetime = 29 * 24 * 60 * 60
)

type openAIBatches struct {
	client *Client
	openAI *openai.Client
}

func (b openAIBatches) route() openai.BatchEndpoint {
	if b.client.api == wire.Responses {
		return openai.BatchEndpointResponses
	}
	return openai.BatchEndpointChatCompletions
}

func (b openAIBatches) envelope() string {
	return `","method":"POST","url":"` + string(b.route()) + `","body":`
}

// submit makes its own requests, since go-openai can give neither file an expiry.
func (b openAIBatches) submit(ctx context.Context, intent BatchIntent, lines [][]byte) (string, error) {
	boundary := rand.Text()
	field := "--" + boundary + "\r\nContent-Disposition: form-data; name="
	head := field + "\"purpose\"\r\n\r\nbatch\r\n" +
		field + "\"expires_after[anchor]\"\r\n\r\ncreated_at\r\n" +
		field + "\"expires_after[seconds]\"\r\n\r\n" + strconv.Itoa(inputLifetime) + "\r\n" +
		field + `"file"; filename="ruleprobe-` + intent.tag() + ".jsonl\"\r\nContent-Type: application/octet-stream\r\n\r\n"
	request, err := b.client.upload(ctx, "/files", intent, head, lines, "\n", "\n\r\n--"+boundary+"--\r\n")
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "multipart/form-data; boundary="+boundary)
	var file, job struct {
		ID string `json:"id"`
	}
	if err := b.client.fetch(request, &file); err != nil {
		return "", err
	}
	order, _ := json.Marshal(map[string]any{ // Strings and numbers always encode.
		"input_file_id": file.ID, "endpoint": b.route(), "completion_window": "24h", "metadata": map[string]string{intentKey: intent.ID},
		"output_expires_after": map[string]any{"anchor": "created_at", "seconds": outputLifetime},
	}, lenient)
	if request, err = b.client.endpoint.request(ctx, http.MethodPost, "/batches", bytes.NewReader(order)); err == nil {
		err = b.client.fetch(request, &job)
	}
	if fault, refused := errors.AsType[*model.Fault](err); refused && fault.Kind != model.Passing {
		_ = b.openAI.DeleteFile(ctx, url.PathEscape(file.ID)) // It expires anyway.
	}
	return job.ID, err
}

func (b openAIBatches) find(ctx context.Context, intent BatchIntent, _ []string) (string, error) {
	var after *string
	for {
		page, err := b.openAI.ListBatch(ctx, after, new(listPage))
		if err != nil {
			return "", err
		}
		for _, job := range page.Data {
			if job.Metadata[intentKey] == intent.ID {
				return job.ID, nil
			}
		}
		if !page.HasMore || len(page.Data) == 0 {
			return "", nil
		}
		oldest := page.Data[len(page.Data)-1]
		if int64(oldest.CreatedAt) < intent.Time.Add(-clockSkew).Unix() {
			return "", nil
		}
		if after != nil && *after == oldest.ID {
			return "", fmt.Errorf("%w: its list of jobs does not advance; look for a job whose metadata has %s=%s", ErrUnsettled, intentKey, intent.ID)
		}
		after = &oldest.ID
	}
}

func (b openAIBatches) poll(ctx context.Context, id string) (BatchStatus, error) {
	job, err := b.openAI.RetrieveBatch(ctx, url.PathEscape(id))
	if err != nil {
		return BatchStatus{}, err
	}
	counts := job.RequestCounts
	status := BatchStatus{Ended: hasEnded(job.Batch), Done: counts.Completed + counts.Failed, Total: counts.Total, Cancelled: strings.HasPrefix(job.Status, "cancel")}
	if job.Status == "failed" {
		status.Failure = b.failure(job.Batch)
	}
	return status, nil
}

func hasEnded(job openai.Batch) bool {
	return slices.Contains([]string{"completed", "failed", "expired", "cancelled"}, job.Status)
}

func (b openAIBatches) failure(job openai.Batch) *model.Fault {
	if job.Errors == nil || len(job.Errors.Data) == 0 {
		return &model.Fault{Kind: model.Rejected, Message: "the batch job failed, and gives no reason"}
	}
	first := job.Errors.Data[0]
	body, _ := json.Marshal(map[string]string{"code": first.Code, "message": first.Message}, lenient) // Strings always encode.
	fault := b.client.jobFault(http.StatusBadRequest, nil, body)
	fault.Message = "the batch job failed: " + strings.TrimPrefix(fault.Message, "HTTP 400: ")
	if first.Code == "token_limit_exceeded" {
		fault.Kind = model.Throttled
	}
	return fault
}

func (b openAIBatches) resultFiles(ctx context.Context, id string) ([]string, error) {
	job, err := b.openAI.RetrieveBatch(ctx, url.PathEscape(id))
	if err != nil {
		return nil, err
	}
	if !hasEnded(job.Batch) {
		return nil, &model.Fault{Kind: model.Rejected, Message: "the batch job " + id + " has not ended"}
	}
	return named(job.OutputFileID, job.ErrorFileID), nil
}

func named(files ...*string) (ids []string) {
	for _, file := range files {
		if file != nil && *file != "" {
			ids = append(ids, url.PathEscape(*file))
		}
	}
	return ids
}

func (b openAIBatches) download(ctx context.Context, file string) (io.ReadCloser, error) {
	return b.openAI.GetFileContent(ctx, file)
}

func (b openAIBatches) discard(ctx context.Context, id string) error {
	job, err := b.openAI.RetrieveBatch(ctx, url.PathEscape(id))
	for _, file := range named(&job.InputFileID, job.OutputFileID, job.ErrorFileID) {
		err = errors.Join(err, unlessGone(b.openAI.DeleteFile(ctx, file)))
	}
	return err
}

func (openAIBatches) result(line []byte) (BatchResult, error) {
	var parsed struct {
		CustomID string `json:"custom_id"`
		Response struct {
			Status int            `json:"status_code"`
			Body   jsontext.Value `json:"body"`
		} `json:"response"`
		Error struct {
			Code string `json:"code"`
		} `json:"error"`
	}
	err := json.Unmarshal(line, &parsed, lenient)
	result := BatchResult{ID: parsed.CustomID, status: parsed.Response.Status, body: parsed.Response.Body}
	if result.status == 0 {
		result.unanswered = cmp.Or(parsed.Error.Code, "no reason is given")
	}
	return result, err
}
