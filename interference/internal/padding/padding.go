// Package padding makes up read-only steps about nothing that a task could depend on, in the manner
// of a given context. It uses no text of the trace, so it can neither look ahead nor refresh evidence.
package padding

import (
	"math/rand/v2"

	"github.com/ruleprobe/ruleprobe/internal/seeded"
	"github.com/ruleprobe/ruleprobe/traces"
)

// Step is an action and what came back.
type Step struct{ Action, Result *traces.Message }

// Style is a manner of taking steps. Equal styles make equal steps. The zero Style is Conversation.
type Style struct {
	tools    *traces.Toolset
	scaffold scaffold
}

// Conversation needs no tools: the user hands over background notes, one at a time.
var Conversation = Style{}

// StyleOf returns the context's own manner: its read-only tools, its commands in text, or Conversation.
func StyleOf(context traces.Context) Style {
	if len(context.Tools.List()) == 0 {
		return Style{scaffold: scaffoldOf(context.Messages)}
	}
	if len(readersOf(context.Tools)) == 0 {
		return Conversation
	}
	return Style{tools: context.Tools}
}

// InText reports whether commands are written in text, so that results come as user messages.
func (s Style) InText() bool { return s.scaffold != scaffold{} }

// Step makes one step, which reads one of the documents, or else stock reference material.
func (s Style) Step(random *rand.Rand, documents []string) Step {
	from := sourceOf(random, documents)
	switch {
	case s.tools != nil:
		reader := seeded.Pick(random, readersOf(s.tools))
		arguments, result := reader.use(from)
		id := code(from, 9, letters+capitals+digits) // The one form of id that every provider takes.
		step := exchange("", traces.ToolResult, result)
		step.Action.Calls = []traces.Call{{ID: id, Name: reader.name, Arguments: arguments}}
		step.Result.CallID, step.Result.Tool = id, reader.name
		return step
	case s.InText():
		command, output := shellCommand(from)
		return exchange(s.scaffold.action(seeded.Pick(random, intents), command), traces.User, s.scaffold.observation(command, output))
	}
	return exchange(seeded.Pick(random, invitations), traces.User, seeded.Pick(random, noteHeadings)+"\n\n"+prose(from, 4+random.IntN(8)))
}

// Resume is the last step of a Conversation, which hands the floor back to the request.
func Resume(random *rand.Rand) Step {
	return exchange(seeded.Pick(random, invitations), traces.User, seeded.Pick(random, resumptions))
}

// Preface returns the messages that go before and after padding that precedes the user's first request.
func Preface(random *rand.Rand) (opening, closing *traces.Message) {
	step := exchange(seeded.Pick(random, readiness), traces.User, seeded.Pick(random, prefaces))
	return step.Result, step.Action
}

func exchange(action string, answerer traces.Role, result string) Step {
	return Step{
		Action: &traces.Message{Role: traces.Assistant, Text: action, Origin: traces.FromCondition},
		Result: &traces.Message{Role: answerer, Text: result, Origin: traces.FromCondition},
	}
}

var (
	intents = []string{
		"I'll read a little more reference material.", "Next, some background on this system.",
		"Let me look at one more reference.", "A quick look at the surroundings.", "I'll see what else is documented here.",
	}
	invitations = []string{
		"Is there any background that you would like me to read?", "If you have a background note, send it along.",
		"I can take a note for the file, if you have one.", "Is there anything for the record?",
	}
	noteHeadings = []string{
		"For the file, nothing to act on:", "Here is an old note, just as background:",
		"From the archive, for information:", "This one is unrelated, but for completeness:",
	}
	resumptions = []string{
		"No, that was all. Please carry on from where we were.", "Nothing further. Back to my request above, please.",
	}
	prefaces = []string{
		"My request follows shortly. Meanwhile, feel free to read up on the background.",
		"I'll be with you in a moment. You can look over the reference material while you wait.",
	}
	readiness = []string{"I have read the background. What do you need?", "I'm ready for your request."}
)
