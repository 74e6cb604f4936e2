package provider

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider/internal/answer"
)

var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// manage sends a request about batch jobs, and turns any answer but success into a fault.
func (c *Client) manage(request *http.Request) (*http.Response, error) {
	response, err := c.endpoint.send(request)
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
	response, err := c.manage(request) //nolint:bodyclose // read closes it.
	if err != nil {
		return err
	}
	body, err := c.endpoint.read(response)
	if err != nil {
		return err
	}
	var fields map[string]jsontext.Value
	if json.Unmarshal(body, &fields, lenient) != nil || fields["id"] == nil && fields["data"] == nil || json.Unmarshal(body, into, lenient) != nil {
		// Taken for an empty list, this would have a job submitted twice.
		return &model.Fault{Kind: model.Passing, Message: "the answer to " + request.Method + " " + request.URL.Path + " is not that of a batch interface"}
	}
	return nil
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
	var body jsontext.Value
	if err := m.fetch(request, &body); err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(body))}, nil
}
