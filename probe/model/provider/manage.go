package provider

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider/internal/answer"
)

var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

var errGone = errors.New("it is gone already")

func unlessGone(err error) error {
	if errors.Is(err, errGone) {
		return nil
	}
	return err
}

// manage sends a request about batch jobs, and turns any answer but success into a fault.
func (c *Client) manage(request *http.Request) (*http.Response, error) {
	response, err := c.endpoint.send(request, nil)
	if err == nil && request.Method == http.MethodDelete && response.StatusCode == http.StatusNotFound {
		return nil, errors.Join(errGone, response.Body.Close())
	}
	if err != nil || response.StatusCode/100 == 2 {
		return response, err
	}
	body, err := c.endpoint.read(response)
	if err != nil {
		return nil, err
	}
	return nil, c.jobFault(response.StatusCode, response.Header, body)
}

// jobFault is always a fault: a job that is too large, or is not found, says nothing of a prompt or a model.
func (c *Client) jobFault(status int, header http.Header, body []byte) *model.Fault {
	reply, err := answer.Classify(status, header, body)
	fault, failed := errors.AsType[*model.Fault](err)
	switch {
	case !failed:
		return &model.Fault{Kind: model.Rejected, Message: reply.Detail}
	case fault.Kind == model.UnknownModel && status == http.StatusNotFound:
		fault.Kind = model.Rejected
	}
	return c.explain(fault)
}

// fetch decodes a successful response.
func (c *Client) fetch(request *http.Request, into any) error {
	response, err := manager{c}.Do(request) //nolint:bodyclose // Do has closed it.
	if err == nil && json.UnmarshalRead(response.Body, into, lenient) != nil {
		return foreignAnswer(request)
	}
	return err
}

func foreignAnswer(request *http.Request) error {
	return &model.Fault{Kind: model.Passing, Message: "the answer to " + request.Method + " " + request.URL.Path + " is not that of a batch interface"}
}

func (c *Client) get(ctx context.Context, path string, into any) error {
	request, err := c.endpoint.request(ctx, http.MethodGet, path, nil)
	if err != nil {
		return err
	}
	return c.fetch(request, into)
}

// manager is go-openai's HTTP client for batch jobs.
type manager struct{ *Client }

func (m manager) Do(request *http.Request) (*http.Response, error) {
	response, err := m.manage(request)
	if err != nil || strings.HasSuffix(request.URL.Path, "/content") {
		return response, err
	}
	body, err := m.endpoint.read(response)
	if err != nil {
		return nil, err
	}
	// Taken for an empty list, another answer would have a job submitted twice.
	var fields map[string]jsontext.Value
	if request.Method != http.MethodDelete && (json.Unmarshal(body, &fields, lenient) != nil || fields["id"] == nil && fields["data"] == nil) {
		return nil, foreignAnswer(request)
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}
