package claudecode

import (
	"cmp"
	"regexp"

	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

type line struct {
	Type          string     `json:"type"`
	Subtype       string     `json:"subtype"`
	UUID          string     `json:"uuid"`
	Parent        loose.Raw  `json:"parentUuid"`
	Session       string     `json:"sessionId"`
	Folder        loose.Raw  `json:"cwd"`
	Agent         string     `json:"agentId"`
	Sidechain     bool       `json:"isSidechain"`
	APIError      bool       `json:"isApiErrorMessage"`
	Time          loose.Time `json:"timestamp"`
	Message       loose.Raw  `json:"message"`
	Attachment    loose.Raw  `json:"attachment"`
	Compaction    loose.Raw  `json:"compactMetadata"`
	LogicalParent string     `json:"logicalParentUuid"`
	IsSummary     bool       `json:"isCompactSummary"`
	ForkedFrom    loose.Raw  `json:"forkedFrom"`
	// StreamSession and Caller belong to stream-json, which has no parents.
	StreamSession string `json:"session_id"`
	Caller        string `json:"parent_tool_use_id"`

	parent     string
	messages   []*trace.Message
	responseID string
}

func readLine(text []byte) (*line, error) {
	l, err := loose.Decode[line](text)
	if l.parent = loose.Maybe[string](l.Parent); err != nil || l.Type != "assistant" && l.Type != "user" {
		return &l, err
	}
	written, err := loose.Decode[struct {
		wire.Message
		ID string `json:"id"`
	}](l.Message)
	if err != nil {
		return nil, loose.Inside("message", err)
	}
	written.Role, written.Timestamp, l.responseID, l.Message = l.Type, l.Time, written.ID, nil
	l.messages, err = written.Drafts("\n")
	return &l, err
}

var providersID = regexp.MustCompile(`^msg_\w{20,}$`)

// event names a response alike in a session and its forks, some of which give each line a new uuid.
func (l *line) event() string {
	uuid := cmp.Or(loose.Members(l.ForkedFrom).Text("messageUuid"), l.UUID)
	if providersID.MatchString(l.responseID) {
		return l.responseID
	} else if uuid == "" {
		return ""
	}
	return l.responseID + " " + uuid
}

// lane tells apart the agents whose lines are in one file.
func (l *line) lane() string {
	if l.Sidechain {
		return "sidechain " + l.Agent
	}
	return l.Caller
}

func (l *line) isQueuedPrompt() bool {
	return loose.Members(l.Attachment).Text("type") == "queued_command"
}

// parentsFirst delays a line until its parent has come, since a quick tool's result can be written before its call.
func parentsFirst(lines []*line) (ordered []*line) {
	toCome := map[string]bool{}
	for _, l := range lines {
		toCome[l.UUID] = l.UUID != ""
	}
	waiting, placed := map[string][]*line{}, map[*line]bool{}
	for _, l := range lines {
		if toCome[l.parent] {
			waiting[l.parent] = append(waiting[l.parent], l)
			continue
		}
		for ready := []*line{l}; len(ready) > 0; ready = ready[1:] {
			next := ready[0]
			ordered, placed[next], toCome[next.UUID] = append(ordered, next), true, false
			ready = append(ready, waiting[next.UUID]...)
			delete(waiting, next.UUID)
		}
	}
	for _, l := range lines {
		if !placed[l] { // Its ancestors form a circle.
			ordered = append(ordered, l)
		}
	}
	return ordered
}
