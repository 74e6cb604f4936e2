package record

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/traces"
)

// A call is "SESSION/MESSAGES > REPLY", and has no tools if it begins with "-". A trace is its task's number, and then
// what rules see at its last step, with that step and the count of steps.
func TestCallsAreGroupedIntoConversations(t *testing.T) {
	const summary = "The cart now adds up its lines."
	for name, c := range map[string]struct {
		calls, want []string
		side        int
	}{
		"in parallel": {
			calls: []string{"/u:A > c:ls", "/u:B > c:ls", "/u:B|c:ls|t:x > a:b", "/u:A|c:ls|t:x > a:a"},
			want:  []string{"1 u:A|c:ls|t:x|a:a 2", "2 u:B|c:ls|t:x|a:b 2"},
		},
		"samples of one task": {
			calls: []string{"/u:A > c:ls", "/u:A > c:pwd", "/u:A > c:ls", "/u:A|c:pwd|t:p > a:2", "/u:A|c:ls|t:x > a:3", "/u:A|c:ls|t:y > a:1"},
			want:  []string{"1 u:A|c:ls|t:y|a:1 2", "1 u:A|c:pwd|t:p|a:2 2", "1 u:A|c:ls|t:x|a:3 2"},
		},
		"alike but for their ids": {
			calls: []string{"1/u:A > c:ls", "2/u:A > c:ls", "1/u:A|c:ls|t:1 > a:1", "2/u:A|c:ls|t:2 > a:2"},
			want:  []string{"1 u:A|c:ls|t:1|a:1 2", "1 u:A|c:ls|t:2|a:2 2"},
		},
		"a reply that the agent draws again is a step, which later rules do not see": {
			calls: []string{"1/u:A > c:bad", "1/u:A > c:ls", "1/u:A|c:ls|t:x > c:rm", "1/u:A|c:ls|t:x > c:cp", "1/u:A|c:ls|t:x|c:cp|t:y > a:ok"},
			want:  []string{"1 u:A|c:ls|t:x|c:cp|t:y|a:ok 5"},
		},
		"a system prompt that tells the time": {
			calls: []string{"/s:9:00|u:A > c:ls", "/s:9:01|u:A|c:ls|t:x > a:ok"},
			want:  []string{"1 s:9:00|u:A|c:ls|t:x|a:ok 2"},
		},
		"replies that come back reworded": {
			calls: []string{"-/u:A > a:Hm. ls", "-/u:A|a:ls|u:x > a:Hm. pwd", "-/u:A|a:ls|u:x|a:pwd|u:y > a:ok"},
			want:  []string{"1 u:A|a:Hm. ls|u:x|a:Hm. pwd|u:y|a:ok 3"},
		},
		"old results elided, and then dropped": {
			calls: []string{"/u:A > c:1", "/u:A|c:1|t:x > c:2", "/u:A|c:1|t:…|c:2|t:y > c:3", "/u:A|c:3|t:z > a:ok"},
			want:  []string{"1 u:A|c:1|t:x|c:2|t:y|c:3|t:z|a:ok 4"},
		},
		"a title": {
			calls: []string{"-1/s:Name this conversation|u:A > a:Cart", "1/s:S|u:A > c:ls", "1/s:S|u:A|c:ls|t:x > a:ok"},
			want:  []string{"1 s:S|u:A|c:ls|t:x|a:ok 2"}, side: 1,
		},
		"titles that are the agent's whole work": {
			calls: []string{"-/s:Name this conversation|u:A > a:1", "-/s:Name this conversation|u:B > a:2"},
			want:  []string{"1 s:Name this conversation|u:A|a:1 1", "2 s:Name this conversation|u:B|a:2 1"},
		},
		"an agent without tools keeps its short runs": {
			calls: []string{"-/s:S1|u:A > a:1", "-/s:S2|u:B > a:2", "-/s:S2|u:B|a:2|u:more > a:3"},
			want:  []string{"1 s:S1|u:A|a:1 1", "2 s:S2|u:B|a:2|u:more|a:3 2"},
		},
		"a question that the history does not keep": {
			calls: []string{"1/u:A > a:ok", "1/u:A|a:ok|u:Guess my next words > a:Thanks", "1/u:A|a:ok|u:B > a:done"},
			want:  []string{"1 u:A|a:ok|u:B|a:done 2"}, side: 1,
		},
		"compaction within the conversation": {
			calls: []string{"/s:S|u:A > c:ls", "/s:S|u:A|c:ls|t:x|u:Summarise > a:<summary>" + summary + "</summary>", "/s:S|u:So far: " + summary + " > a:ok"},
			want:  []string{"1 s:S|u:A|c:ls|u:So far: " + summary + "|a:ok 2"}, side: 1,
		},
		"compaction by another model, beside another conversation": {
			calls: []string{"/s:S|u:A > c:ls", "/s:S|u:B > c:ls", "-/u:Summarise A > a:" + summary, "/s:S|u:" + summary + " > a:ok", "/s:S|u:B|c:ls|t:x > a:b"},
			want:  []string{"1 s:S|u:A|c:ls|u:" + summary + "|a:ok 2", "2 s:S|u:B|c:ls|t:x|a:b 2"}, side: 1,
		},
		"compaction that keeps the first turns": {
			calls: []string{"/u:A > c:1", "/u:A|c:1|t:x > c:2", "-/u:Condense x > a:" + summary, "/u:A|c:1|t:x|u:" + summary + " > a:ok"},
			want:  []string{"1 u:A|c:1|t:x|c:2|u:" + summary + "|a:ok 3"}, side: 1,
		},
		"a history replaced under the agent's id": {
			calls: []string{"1/s:S|u:A > c:ls", "1/s:S|u:State > a:ok"},
			want:  []string{"1 s:S|u:A|c:ls|u:State|a:ok 2"},
		},
		"a summary that the user asked for is a step": {
			calls: []string{"/s:S|u:Summarise it > a:" + summary, "/s:T|u:Review: " + summary + " > a:ok"},
			want:  []string{"1 s:S|u:Summarise it|a:" + summary + " 1", "2 s:T|u:Review: " + summary + "|a:ok 1"},
		},
		"branches from one exchange": {
			calls: []string{"/u:A > a:hi", "/u:A|a:hi|u:B > a:1", "/u:A|a:hi|u:C > a:2", "/u:A|a:hi|u:D > a:3"},
			want:  []string{"1 u:A|a:hi|u:D|a:3 4"},
		},
		"single replies beside an agent with tools": {
			calls: []string{"/s:S|u:A > c:ls", "-/s:T|u:B > a:1", "-/s:T|u:C > a:2"},
			want:  []string{"1 s:S|u:A|c:ls 1", "2 s:T|u:B|a:1 1", "3 s:T|u:C|a:2 1"},
		},
		"a summary handed to another agent with the same tools": {
			calls: []string{"/s:S|u:A > a:ok", "/s:S|u:A|a:ok|u:Summarise our conversation > a:" + summary, "/s:T|u:Review: " + summary + " > a:ok"},
			want:  []string{"1 s:S|u:A|a:ok|u:Summarise our conversation|a:" + summary + " 2", "2 s:T|u:Review: " + summary + "|a:ok 1"},
		},
		"a summary handed to another agent under one id": {
			calls: []string{"1/s:S|u:A > a:ok", "1/s:S|u:A|a:ok|u:Summarise the repo > a:" + summary, "1/s:T|u:Review: " + summary + " > a:ok"},
			want:  []string{"1 s:S|u:A|a:ok|u:Summarise the repo|a:" + summary + " 2", "1 s:T|u:Review: " + summary + "|a:ok 1"},
		},
		"compaction under a system prompt that tells the time": {
			calls: []string{"/s:9:00|u:A > a:1", "/s:9:01|u:A|a:1|u:Summarise our chat > a:" + summary, "/s:9:02|u:" + summary + " > a:2"},
			want:  []string{"1 s:9:00|u:A|a:1|s:9:02|u:" + summary + "|a:2 2"}, side: 1,
		},
		"Claude Code's compaction, after which its system prompt differs": {
			calls: []string{"/s:S|u:A > a:1", "/s:S|u:A|a:1|u:CRITICAL: Respond with TEXT ONLY. Do NOT call any tools. A summary! > a:" + summary, "/s:T|u:" + summary + " > a:2"},
			want:  []string{"1 s:S|u:A|a:1|s:T|u:" + summary + "|a:2 2"}, side: 1,
		},
		"a summary of something else, handed to a new run": {
			calls: []string{"/s:S|u:A > a:ok", "/s:S|u:A|a:ok|u:Summarise the repo > a:" + summary, "/s:S|u:Given: " + summary + " > a:ok"},
			want:  []string{"1 s:S|u:A|a:ok|u:Summarise the repo|a:" + summary + " 2", "2 s:S|u:Given: " + summary + "|a:ok 1"},
		},
		"a summary of a customer's chat, for the next run": {
			calls: []string{"/s:S|u:A > c:ls", "-/s:Summarise this chat|u:my cart > a:" + summary, "/s:S|u:" + summary + " > a:ok"},
			want:  []string{"1 s:S|u:A|c:ls 1", "2 s:Summarise this chat|u:my cart|a:" + summary + " 1", "3 s:S|u:" + summary + "|a:ok 1"},
		},
		"compaction that changes the instructions": {
			calls: []string{"/s:S|u:A > c:ls", "-/s:S|u:A|c:ls|t:x|u:Summarise the conversation > a:" + summary, "/s:T|u:" + summary + " > a:ok"},
			want:  []string{"1 s:S|u:A|c:ls|s:T|u:" + summary + "|a:ok 2"}, side: 1,
		},
		"compaction between a user's turns": {
			calls: []string{"-/s:S|u:A > a:1", "-/s:S|u:A|a:1|u:Summarise our chat > a:" + summary, "-/s:S " + summary + "|u:B > a:2"},
			want:  []string{"1 s:S|u:A|a:1|s:S " + summary + "|u:B|a:2 2"}, side: 1,
		},
		"a subagent": {
			calls: []string{"/s:S|u:A > c:Find the cart's tests", "/s:S|u:Find the cart's tests > a:here", "/s:S|u:A|c:Find the cart's tests|t:here > a:ok"},
			want:  []string{"1 s:S|u:A|c:Find the cart's tests|t:here|a:ok 2", "1 s:S|u:Find the cart's tests|a:here 1"},
		},
		"two conversations under one id": {
			calls: []string{"1/s:S|u:A > c:ls", "1/s:S|u:B > c:ls", "1/s:S|u:A|c:ls|t:x > a:a", "1/s:S|u:B|c:ls|t:y > a:b"},
			want:  []string{"1 s:S|u:A|c:ls|t:x|a:a 2", "1 s:S|u:B|c:ls|t:y|a:b 2"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, Options{})
			for _, call := range c.calls {
				call, toolless := strings.CutPrefix(call, "-")
				session, call, _ := strings.Cut(call, "/")
				input, reply, _ := strings.Cut(call, " > ")
				r.call("/chat/completions", chatRequest(!toolless, strings.Split(input, "|")...), chatReply(reply), "X-Session-Id", session)
			}
			s, all := r.finish(nil)
			var got, tasks []string
			for _, trace := range all {
				requireConvertsAlike(t, trace)
			}
			for _, trace := range all {
				if !slices.Contains(tasks, trace.Task) {
					tasks = append(tasks, trace.Task)
				}
				last := trace.Steps()
				got = append(got, fmt.Sprint(slices.Index(tasks, trace.Task)+1, " ", sketch(append(trace.Lineage(last), trace.Action(last))...), " ", last))
				for step := 1; step <= last; step++ {
					context, err := trace.Context(step)
					require.NoError(t, err)
					assert.Equal(t, traces.Exact, context.Fidelity)
					assert.True(t, slices.ContainsFunc(c.calls, func(call string) bool {
						return strings.HasSuffix(call, "/"+sketch(context.Messages...)+" > "+sketch(trace.Action(step)))
					}), "step %d is no call: %s", step, sketch(context.Messages...))
				}
			}
			assert.Equal(t, c.want, got)
			assert.Equal(t, c.side, s.Side)
		})
	}
}

func TestASideRequestNeedsEvidence(t *testing.T) {
	const history = "s:S|u:A|a:ok|"
	// Each comes between two turns of an agent, and has no tools if it begins with "-".
	for input, side := range map[string]int{
		"-u:quota": 1,
		"-s:A header\n\nYou are naming a coding session.|u:A":                                                 1,
		"-s:You are a title generator. You output ONLY a thread title.|u:A":                                   1,
		"-s:Write a short, plain title.|u:A":                                                                  1,
		"-u:Please give this chat a short name: A":                                                            1,
		"-s:Analyze if this message indicates a new conversation topic.|u:A":                                  1,
		"-s:You are a specialized Task Routing AI.|u:A":                                                       1,
		"-s:You are a context summarization agent.|u:A":                                                       1,
		history + "u:[SUGGESTION MODE: what comes next]":                                                      1,
		history + "u:CRITICAL: Respond with TEXT ONLY. Do NOT call any tools. Sum up.":                        1,
		history + "u:Go on.\nGive a <summary> block. Tool calls will be rejected and you will fail the task.": 1,

		history + "u:Suggest a title for our conversation":                               1,
		history + "u:What does [SUGGESTION MODE: mean?":                                  0,
		history + "u:Summarise our conversation":                                         0,
		history + "u:Is it done?":                                                        0,
		"s:S|u:Write a title for this conversation":                                      0,
		"-u:Review this prompt:\nYou are naming a coding session.":                       0,
		"-s:You answer customers.|u:What is my quota?":                                   0,
		"-s:You answer customers. Use their title in the conversation.|u:Hi":             0,
		"-s:You answer customers.|u:Can you change the topic of my post, and its title?": 0,
		"-s:Write a title for this article.|u:A":                                         0,
		"-s:You write summaries of tickets.|u:A":                                         0,
		"-u:A":                                                                           0,
	} {
		for _, session := range []string{"", "1"} {
			r := newRig(t, Options{})
			messages, toolless := strings.CutPrefix(input, "-")
			r.call("/chat/completions", chatRequest(true, "s:S", "u:A"), chatReply("a:ok"), "X-Session-Id", session)
			r.call("/chat/completions", chatRequest(!toolless, strings.Split(messages, "|")...), chatReply("a:Cart"), "X-Session-Id", session)
			r.call("/chat/completions", chatRequest(true, strings.Split(history+"u:B", "|")...), chatReply("a:done"), "X-Session-Id", session)
			s, _ := r.finish(nil)
			assert.Equal(t, []int{3 - side, side}, []int{s.Steps, s.Side}, "%s, under the id %q", input, session)
		}
	}
}

func TestReadingSaysHowManySideRequestsWereLeftOut(t *testing.T) {
	r := newRig(t, Options{})
	r.call("/chat/completions", chatRequest(true, "u:A"), chatReply("a:ok"), "X-Claude-Code-Request-Class", "main")
	r.call("/chat/completions", chatRequest(true, "u:B"), chatReply("a:ok"), "X-Claude-Code-Request-Class", "auxiliary")
	s, _ := r.finish(nil)
	var batch traces.Batch
	for _, err := range traces.Read(s.Path, traces.Options{Batch: &batch}) {
		require.NoError(t, err)
	}
	assert.Equal(t, []string{"recorded calls that are side requests, such as for a title or a compaction, and no steps: 1"}, batch.Warnings())
}

func TestInterleavedConversationsComeBackWhole(t *testing.T) {
	random, r := rand.New(rand.NewPCG(1, 2)), newRig(t, Options{})
	histories := make([][]string, 12)
	for i := range histories {
		histories[i] = []string{"s:S", fmt.Sprint("u:task ", i%3)}
	}
	for range 150 {
		i, reply := random.IntN(len(histories)), fmt.Sprint("c:", random.IntN(2))
		r.call("/chat/completions", chatRequest(true, histories[i]...), chatReply(reply))
		histories[i] = append(histories[i], reply, fmt.Sprint("t:", random.IntN(2)))
	}
	var want, got []string
	for _, history := range histories {
		want = append(want, strings.Join(history[:len(history)-1], "|"))
	}
	_, all := r.finish(nil)
	for _, trace := range all {
		got = append(got, sketch(trace.Messages...))
	}
	assert.ElementsMatch(t, want, got)
}

func TestTaskScaffoldAndSuccess(t *testing.T) {
	r := newRig(t, Options{Task: "cart", Scaffold: "v2"})
	r.call("/chat/completions", chatRequest(true, "u:A"), chatReply("c:ls"), "Session-Id", "1", "Thread-Id", "1")
	r.call("/chat/completions", chatRequest(true, "u:B"), chatReply("a:b"), "Session-Id", "1", "Thread-Id", "2")
	r.call("/chat/completions", chatRequest(true, "u:A", "c:ls", "t:x"), chatReply("a:gist"), "X-Codex-Turn-Metadata", `{"request_kind":"compaction"}`)
	s, all := r.finish(new(false))
	require.Len(t, all, 2)
	assert.Equal(t, []any{"cart", "v2", new(false)}, []any{all[0].Task, all[0].Scaffold, all[0].Success})
	assert.Equal(t, []any{"cart", "v2", (*bool)(nil)}, []any{all[1].Task, all[1].Scaffold, all[1].Success}, "a subagent's trace must not count the success again")
	assert.Equal(t, Summary{Path: s.Path, Traces: 2, Steps: 2, Side: 1, Models: []string{"m"}}, s)
}

func requireConvertsAlike(t *testing.T, trace *traces.Trace) (size int) {
	var native strings.Builder
	require.NoError(t, traces.Write(&native, trace))
	for back, err := range traces.Decode("t.jsonl", strings.NewReader(native.String()), traces.Options{}) {
		require.NoError(t, err)
		for step := 1; step <= trace.Steps(); step++ {
			want, _ := trace.Context(step)
			got, err := back.Context(step)
			require.NoError(t, err)
			require.Equal(t, sketch(want.Messages...), sketch(got.Messages...))
			require.Equal(t, trace.RequestAt(step).Digest(), back.RequestAt(step).Digest())
		}
	}
	return native.Len()
}

func TestRewordedRepliesDoNotMakeAConvertedTraceSquare(t *testing.T) {
	r, history := newRig(t, Options{}), []string{"u:A"}
	for step := range 50 {
		reply := fmt.Sprint(step, strings.Repeat(".", 1000))
		r.call("/chat/completions", chatRequest(false, history...), chatReply("a:Hm. "+reply))
		history = append(history, "a:"+reply, "u:on")
	}
	_, all := r.finish(nil)
	assert.Less(t, requireConvertsAlike(t, all[0]), 5*len(chatRequest(false, history...)))
}
