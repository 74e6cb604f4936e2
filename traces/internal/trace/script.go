package trace

import "regexp"

// ScriptEntry is a scripted tool result. Of a tool's entries with a Match or a When, the first that fits
// answers a call. Failing that, the tool's entry with neither does, wherever it stands in the script.
type ScriptEntry struct {
	Tool string
	// Match is searched for in the call's arguments text. Nil fits any.
	Match *regexp.Regexp
	// When is state that must hold, and Set is how the state changes. A name never set has the value "".
	// Numbers and booleans are kept as their JSON text.
	When, Set map[string]string
	Reply     string
	Failed    bool
}
