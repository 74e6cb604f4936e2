package openhands

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/loose"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// eventFile matches the SDK's names, and the bare numbers of the versions before it.
var eventFile = regexp.MustCompile(`^(?:event-(\d+)-.*|(\d+))\.json$`)

// FolderFiles lists a saved conversation's events in order, and then its state. Other folders give nil.
func FolderFiles(folder string) (paths []string) {
	if filepath.Base(folder) != "events" {
		return nil
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if eventFile.MatchString(entry.Name()) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	number := func(path string) string {
		return strings.Join(eventFile.FindStringSubmatch(filepath.Base(path))[1:], "")
	}
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(len(number(a)), len(number(b))) })
	if len(paths) > 0 && isNumbered(paths[0]) {
		// Any program may number its files. A damaged one is left for ReadFolder to name.
		text, _ := textfile.Read(paths[0])
		if first, err := loose.Decode[loose.Raw](text); err == nil && (first.Kind() != '{' || !isEvent(loose.Members(first))) {
			return nil
		}
	}
	state := filepath.Join(folder, "..", stateFile)
	if _, err := os.Stat(state); err == nil && paths != nil {
		paths = append(paths, state)
	}
	return paths
}

func isNumbered(path string) bool { return !strings.HasPrefix(filepath.Base(path), "event-") }

const stateFile = "base_state.json"

// ReadFolder reads the files that FolderFiles lists.
func ReadFolder(f *logfile.File) (*trace.Draft, error) {
	var events []loose.Raw
	var state loose.Object
	paths := FolderFiles(f.Name)
	for _, path := range paths {
		text, err := textfile.Read(path)
		if err != nil {
			return nil, err
		}
		object, err := loose.Decode[loose.Object](text)
		if err != nil {
			return nil, (&logfile.File{Name: path}).Mistake(1, err)
		}
		if strings.HasSuffix(path, stateFile) {
			state = object
		} else {
			events = append(events, text)
		}
	}
	r, err := follow(f, events)
	if err != nil {
		return nil, err
	}
	t := r.trace
	if t.ID, t.Model = state.Text("id"), state.Text("agent", "llm", "model"); t.ID != "" {
		return t, nil
	}
	if t.Former = []*trace.Draft{t.Formerly()}; isNumbered(paths[0]) {
		t.Former = r.eachAlone(events)
	}
	folder, _ := filepath.Abs(f.Name)
	if name := filepath.Base(filepath.Dir(folder)); conversationID.MatchString(name) {
		t.ID = name
	}
	return t, nil
}

// conversationID tells a folder that OpenHands named from one that a user did, whose name need not be unique.
var conversationID = regexp.MustCompile(`[0-9a-fA-F-]{16,}`)

// eachAlone gives the first release's reading, in which each numbered file was a trace.
func (r *run) eachAlone(events []loose.Raw) (former []*trace.Draft) {
	opened := map[string]*trace.Message{}
	for m, id := range r.eventOf {
		opened[id] = m
	}
	for _, event := range events {
		if t, err := read(r.file, []loose.Raw{event}); err == nil && slices.ContainsFunc(t.Messages, (*trace.Message).IsStep) {
			trace.StandsFor(t.Messages[0], opened[loose.Members(event).Text("id")])
			former = append(former, t)
		}
	}
	return former
}
