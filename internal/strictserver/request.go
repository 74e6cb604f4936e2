package strictserver

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Request is a call as the model sees it, whichever format it came in.
type Request struct {
	// Number counts the server's requests from 1.
	Number int
	// API is chat, responses, messages or gemini.
	API    string
	Header http.Header
	Body   []byte
	// Batched marks a line of a batch job.
	Batched bool
	Stream  bool

	Model string
	// Fields are the body's top-level fields.
	Fields map[string]jsontext.Value
	// Tools are the tools' names.
	Tools    []string
	Messages []Message
}

// Last returns the final message.
func (r *Request) Last() Message { return r.Messages[len(r.Messages)-1] }

// Message is a turn, with the roles of OpenAI chat. Each tool result is a message of its own.
type Message struct {
	Role   string
	Text   string
	Images []string
	Calls  []Call
	CallID string
	Phase  string
	// Reasoning is all the reasoning that came with the message, plain or signed.
	Reasoning []string
	// Marks counts the message's cache marks.
	Marks int
}

// Call is a tool call.
type Call struct{ ID, Name, Arguments string }

// format is one API.
type format struct {
	path   string
	read   func(r *Request, rules rules) error
	reply  func(r *Request, a Answer, u usage, rules rules) object
	events func(r *Request, reply object) []object
}

var formats = map[string]format{
	"chat":      {"/chat/completions", readChat, chatReply, chatEvents},
	"responses": {"/responses", readResponses, responsesReply, responsesEvents},
	"messages":  {"/messages", readMessages, messagesReply, messagesEvents},
	"gemini":    {"", readGemini, geminiReply, geminiEvents},
}

func (s *Server) read(r *Request) error {
	if err := json.Unmarshal(r.Body, &r.Fields); err != nil {
		return err
	}
	if err := errors.Join(r.field("model", &r.Model), r.field("stream", &r.Stream)); err != nil {
		return err
	}
	if r.Model == "" {
		return errors.New("model is required")
	}
	if r.Batched && r.Stream {
		return errors.New("a batch cannot stream")
	}
	if err := formats[r.API].read(r, s.rules); err != nil {
		return err
	}
	return cmp.Or(s.rules.check(r), s.checkHabits(r))
}

// field decodes a field, if it is there, and refuses members that into does not have.
func (r *Request) field(name string, into any) error {
	raw, set := r.Fields[name]
	if !set {
		return nil
	}
	if raw.Kind() == 'n' {
		return fmt.Errorf("%s cannot be null", name)
	}
	if err := json.Unmarshal(raw, into, json.RejectUnknownMembers(true)); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (r *Request) refuseFields(names ...string) error {
	for _, name := range names {
		if r.Fields[name] != nil {
			return fmt.Errorf("unsupported parameter: %s", name)
		}
	}
	return nil
}

// part is a piece of content in either of OpenAI's formats.
type part struct {
	Type            string         `json:"type"`
	Text            *string        `json:"text"`
	ImageURL        jsontext.Value `json:"image_url"`
	Detail          string         `json:"detail"`
	CacheControl    jsontext.Value `json:"cache_control"`
	CacheBreakpoint jsontext.Value `json:"prompt_cache_breakpoint"`
}

// readContent reads a string or a list of parts.
func (m *Message) readContent(raw jsontext.Value, textType, imageType string, rules rules) error {
	if raw.Kind() == '"' {
		return json.Unmarshal(raw, &m.Text)
	}
	var parts []part
	if err := json.Unmarshal(raw, &parts, json.RejectUnknownMembers(true)); err != nil || len(parts) == 0 {
		return fmt.Errorf("the content of a %s message must be a string or a list of parts, not %.60s", m.Role, raw)
	}
	for _, p := range parts {
		switch {
		case p.Type == textType && p.Text != nil:
			m.Text += *p.Text
		case p.Type == imageType && imageType == "image_url":
			var image struct {
				URL string `json:"url"`
			}
			if err := json.Unmarshal(p.ImageURL, &image); err != nil {
				return err
			}
			m.Images = append(m.Images, image.URL)
		case p.Type == imageType:
			m.Images = append(m.Images, "")
			if err := json.Unmarshal(p.ImageURL, &m.Images[len(m.Images)-1]); err != nil {
				return err
			}
		default:
			return fmt.Errorf("a %s message cannot hold a part of the type %q", m.Role, p.Type)
		}
		for name, mark := range map[string]jsontext.Value{"cache_control": p.CacheControl, "prompt_cache_breakpoint": p.CacheBreakpoint} {
			if mark != nil && name != rules.mark {
				return fmt.Errorf("unknown parameter: %s", name)
			} else if mark != nil {
				m.Marks++
			}
		}
	}
	return nil
}

func oneOf(word string, words ...string) bool { return slices.Contains(words, word) }
