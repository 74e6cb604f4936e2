package provider

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/probe/model"
)

// BatchIntent is what to save before submitting a job, so that the job can be found if its receipt is lost.
type BatchIntent struct {
	// ID must be unique to this submission, across runs too: make it random. It has at most 512 characters.
	ID string `json:"id"`
	// Time is just before the first try at submitting.
	Time  time.Time `json:"time"`
	Lines int       `json:"lines"`
}

// BatchStatus is how far a job has come.
type BatchStatus struct {
	// Ended means that nothing more will happen, whether or not every line was answered.
	Ended       bool
	Done, Total int
	// Cancelled means that someone has stopped the job at the provider.
	Cancelled bool
	// Failure is why an ended job never ran, if it did not. Throttled means that the provider's queue was full.
	Failure *model.Fault
}

// BatchResult is what became of one line.
type BatchResult struct {
	// ID is the one given to BatchLine.
	ID string

	client *Client
	status int
	body   []byte
	// unanswered is why the line never ran.
	unanswered string
}

// ErrUnsettled means that the provider cannot yet say whether a job was submitted.
var ErrUnsettled = errors.New("the provider cannot say whether the batch job was submitted")

// batchAPI is the part of a batch interface that differs between providers.
type batchAPI interface {
	// envelope is what stands between a line's id and its request.
	envelope() string
	submit(ctx context.Context, intent BatchIntent, lines [][]byte) (job string, err error)
	find(ctx context.Context, intent BatchIntent, known []string) (job string, err error)
	poll(ctx context.Context, job string) (BatchStatus, error)
	// resultFiles names what download can read of an ended job.
	resultFiles(ctx context.Context, job string) ([]string, error)
	download(ctx context.Context, file string) (io.ReadCloser, error)
	discard(ctx context.Context, job string) error
	// result reads a line of results, and leaves the intent's tag on its ID.
	result(line []byte) (BatchResult, error)
}

const (
	// A line's custom id starts with a tag of its intent, which is the only label that Anthropic keeps.
	// BatchLine leaves room for it, and SubmitBatch fills it in.
	tagLength = 12
	lineStart = `{"custom_id":"`
	untagged  = lineStart + "000000000000"
	// listPage is the number of jobs asked for at a time.
	listPage = 100
	// clockSkew is how far our clock may be ahead of the provider's without a job being overlooked.
	clockSkew = 24 * time.Hour
)

var lineID = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,52}$`)

// BatchLimits returns the most lines that one job takes, and the most that their lengths may add up to.
// Both are 0 for a provider that has no batch interface.
func (c Config) BatchLimits() (lines, bytes int) {
	// Room is left for the commas or line breaks between the lines, and for what surrounds them.
	const margin = 1e6
	switch c.Provider {
	case "openai":
		return 50_000, 200e6 - margin
	case "anthropic":
		return 100_000, 256e6 - margin
	}
	return 0, 0
}

func (c *Client) batchAPI() (batchAPI, error) {
	switch c.config.Provider {
	case "openai":
		return openAIBatches{c, c.endpoint.openAI(manager{c})}, nil
	case "anthropic":
		return anthropicBatches{c}, nil
	}
	return nil, mistake.New("provider %s has no batch interface: only openai and anthropic do", c.config.Provider)
}

// BatchLine encodes a call as a line of a job. Its request is the one that Complete sends, but never streamed.
// The id is 1 to 52 letters, digits, dashes or underscores, and must be unique in the job.
func (c *Client) BatchLine(id string, call *model.Call) ([]byte, error) {
	api, err := c.batchAPI()
	if err != nil {
		return nil, err
	}
	if !lineID.MatchString(id) {
		return nil, fmt.Errorf("%q cannot be the id of a batch line", id)
	}
	buffer := c.buffers.Get().(*[]byte)
	defer c.buffers.Put(buffer)
	*buffer, err = c.encode(c.unstreamed, append((*buffer)[:0], untagged+id+api.envelope()...), call)
	if err != nil {
		return nil, err
	}
	return slices.Concat(*buffer, []byte{'}'}), nil
}

// SubmitBatch makes one try at submitting lines from BatchLine as a job, and returns the job's id. After a
// Passing fault, or any error that is not a *model.Fault, the job may exist: ask FindBatch before trying again.
func (c *Client) SubmitBatch(ctx context.Context, intent BatchIntent, lines [][]byte) (job string, err error) {
	api, err := c.batchAPI()
	if err != nil {
		return "", err
	}
	if intent.ID == "" || intent.Time.IsZero() || intent.Lines != len(lines) || len(lines) == 0 {
		return "", fmt.Errorf("the intent %+v does not describe a job of %d lines", intent, len(lines))
	}
	if slices.ContainsFunc(lines, func(line []byte) bool { return !bytes.HasPrefix(line, []byte(untagged)) }) {
		return "", errors.New("a line of the job does not come from BatchLine")
	}
	if job, err = api.submit(ctx, intent, lines); err == nil && job == "" {
		err = &model.Fault{Kind: model.Passing, Message: "the receipt names no job"}
	}
	return job, err
}

// FindBatch returns the job that was submitted under an intent, or "" if there is none. Known lists jobs that
// belong to other intents. If the error is ErrUnsettled it names the jobs in doubt, and asking again once
// they have ended settles the matter.
func (c *Client) FindBatch(ctx context.Context, intent BatchIntent, known ...string) (job string, err error) {
	api, err := c.batchAPI()
	if err != nil {
		return "", err
	}
	return api.find(ctx, intent, known)
}

// PollBatch asks once how far a job has come.
func (c *Client) PollBatch(ctx context.Context, job string) (BatchStatus, error) {
	api, err := c.batchAPI()
	if err != nil {
		return BatchStatus{}, err
	}
	return api.poll(ctx, job)
}

// BatchResults streams the results of an ended job, in no order. An error is that of the download and ends
// it; it can be started again. A line for which a whole download has no result was not answered.
func (c *Client) BatchResults(ctx context.Context, job string) iter.Seq2[BatchResult, error] {
	return func(yield func(BatchResult, error) bool) {
		var files []string
		api, err := c.batchAPI()
		if err == nil {
			files, err = api.resultFiles(ctx, job)
		}
		wanted := true
		for i := 0; i < len(files) && wanted && err == nil; i++ {
			err = c.readResults(ctx, api, files[i], func(result BatchResult) bool {
				result.ID, result.client = result.ID[min(tagLength, len(result.ID)):], c
				wanted = yield(result, nil)
				return wanted
			})
		}
		if err != nil {
			yield(BatchResult{}, err)
		}
	}
}

// Reply returns what Complete would have for the line's call. An expired or cancelled line is a Passing fault.
func (r BatchResult) Reply(call *model.Call) (model.Reply, error) {
	if r.unanswered != "" {
		return model.Reply{}, &model.Fault{Kind: model.Passing, Message: "the batch line was not answered: " + r.unanswered}
	}
	return r.client.decode(call, r.status, nil, r.body)
}

// DiscardBatch deletes what the provider holds of an ended job: its requests, which are whole traces, and its results.
func (c *Client) DiscardBatch(ctx context.Context, job string) error {
	api, err := c.batchAPI()
	if err != nil {
		return err
	}
	return api.discard(ctx, job)
}

func (c *Client) readResults(ctx context.Context, api batchAPI, file string, take func(BatchResult) bool) error {
	body, err := api.download(ctx, file)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxReply)
	for lines.Scan() {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		result, err := api.result(c.endpoint.secrets().scrub(lines.Bytes()))
		if err != nil || result.ID == "" {
			return &model.Fault{Kind: model.Passing, Message: "the job's results are cut short or damaged"}
		}
		if !take(result) {
			return nil
		}
	}
	if err := lines.Err(); err != nil {
		return c.endpoint.dropped(ctx, err)
	}
	return nil
}

func (i BatchIntent) tag() string {
	sum := sha256.Sum256([]byte(i.ID))
	return hex.EncodeToString(sum[:tagLength/2])
}

// upload is a request whose body is tagged lines. It reads them where they lie, since they may fill 256 MB.
func (c *Client) upload(ctx context.Context, path string, intent BatchIntent, head string, lines [][]byte, separator, tail string) (*http.Request, error) {
	start := separator + lineStart + intent.tag()
	readers, size := []io.Reader{strings.NewReader(head)}, len(head)+len(tail)-len(separator)
	for i, line := range lines {
		opening := start
		if i == 0 {
			opening = start[len(separator):]
		}
		readers = append(readers, strings.NewReader(opening), bytes.NewReader(line[len(untagged):]))
		size += len(separator) + len(line)
	}
	request, err := c.endpoint.request(ctx, http.MethodPost, path, io.MultiReader(append(readers, strings.NewReader(tail))...))
	if err != nil {
		return nil, err
	}
	request.ContentLength = int64(size)
	return request, nil
}
