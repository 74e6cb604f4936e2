package traces

import (
	"github.com/ruleprobe/ruleprobe/traces/internal/chat"
	"github.com/ruleprobe/ruleprobe/traces/internal/draft"
	"github.com/ruleprobe/ruleprobe/traces/internal/tau"
)

// formats is in the order of trying. Plain chat is last, since many others hold one.
var formats = []*draft.Format{
	&tau.V1, &tau.V2,
	&chat.Conversations, &chat.Lists,
}
