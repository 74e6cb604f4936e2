package interference_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/traces"
)

// A condition in which the user shouts.
func ExampleCustom() {
	shouting := interference.Custom{
		Name: "shouting",
		Rewrite: func(in interference.RewriteInput) (traces.Context, error) {
			context := in.Context
			for i, m := range context.Messages {
				if m.Role == traces.User {
					context.Messages[i] = m.Clone()
					context.Messages[i].Text = strings.ToUpper(m.Text)
				}
			}
			return context, nil
		},
	}

	// A run calls Rewrite at each opportunity, if the suite has the condition in CustomConditions and its name in Conditions.
	before := traces.Context{Messages: []*traces.Message{{Role: traces.User, Text: "Refund my order."}}}
	after, err := shouting.Rewrite(interference.RewriteInput{Context: before, Rule: &opportunity.Rule{ID: "refund-limit"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(after.Messages[0].Text)
	// Output: REFUND MY ORDER.
}
