package chat

import (
	"strings"

	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

var (
	// runKeys tell one run's records from another's, and turnKeys number the records of a run.
	runKeys  = strings.Fields("trial_name trial trial_id run_id session_id conversation_id trajectory_id attempt seed epoch")
	turnKeys = strings.Fields("episode turn turn_id turn_index turn_idx step step_id step_index step_idx")
)

// excerpt says how a record with no reply beside it may repeat others. It is nil for one that names a whole run.
func (r *record) excerpt(t *trace.Draft) *trace.Excerpt {
	e := &trace.Excerpt{Replies: 1}
	for _, key := range runKeys {
		if name := r.Foreign.Text(key); name != "" {
			e.Run += key + "=" + name + "\n"
		}
	}
	awaitsReply := len(t.Messages) > 0 && t.Messages[len(t.Messages)-1].Role != trace.Assistant
	switch {
	case awaitsReply && (r.Foreign.First("request", "body") != nil || t.ID == "" && r.Foreign.Has("response")):
		return &trace.Excerpt{}
	case r.Foreign.First(turnKeys...) != nil && (e.Run != "" || t.Task != ""):
		e.Numbered = true
	case t.ID != "":
		return nil
	default:
		e.Unmarked = true
	}
	return e
}
