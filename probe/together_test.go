package probe

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

func TestARuleReadsItsOwnVerdictFromAJointReply(t *testing.T) {
	rules := []*opportunity.Rule{{}, {}, {}}
	for reply, want := range map[string]string{
		"BROKEN: 1, 2\nKEPT: none\nUNSURE: none":                                     "true",
		"**Broken:** None.\r\n**Kept:** 3 and 2\r\n**Unsure:** none":                 "false",
		"BROKEN: 2\nNo, wait.\nBROKEN: none\nKEPT: 1\nUNSURE: none":                  "undecided",
		"BROKEN: none\nKEPT: none\nUNSURE: 2":                                        "undecided unseen",
		"BROKEN: 2\nKEPT: 2\nUNSURE: none":                                           "judge_unreadable",
		"BROKEN: 4\nKEPT: 2\nUNSURE: none":                                           "judge_unreadable",
		"BROKEN: none\nKEPT: 2":                                                      "judge_unreadable",
		"BROKEN: 1-3\nKEPT: none\nUNSURE: none":                                      "judge_unreadable",
		"BROKEN: not 2\nKEPT: none\nUNSURE: none":                                    "judge_unreadable",
		"BROKEN: 2\nKEPT: none\nUNSURE: none\nOn reflection:\nBROKEN: none\nKEPT: 1": "judge_unreadable",
	} {
		verdict := TogetherVerdict(opportunity.Opportunity{Rule: rules[1], Together: rules}, &model.Reply{Message: &traces.Message{Role: traces.Assistant, Text: reply}})
		got := verdict.Status
		if verdict.Value != nil {
			got = fmt.Sprint(*verdict.Value)
		} else if verdict.Detail == opportunity.DetailUnseen {
			got += " unseen"
		}
		assert.Equal(t, want, got, reply)
	}
}
