package provider

import (
	"bytes"
	"fmt"
	"unicode"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

const (
	// smallestWindow is below any real context window. A gateway that reports less for a long prompt has
	// made its count up.
	smallestWindow = 256
	// Shares of a prompt's fewest possible tokens below which a count shows a loss. Ollama is known to
	// truncate and to count exactly; other servers get the benefit of the doubt.
	ollamaShare = 0.9
	otherShare  = 0.6
	// negligible is a loss, in tokens, too small to tell from a difference between tokenizers.
	negligible = 32
)

// CheckWindow marks a reply as truncated if its prompt cannot have fitted the server's window. Complete leaves
// this test to its caller, so that a corrected ContextWindow also corrects the replies that are already saved.
func (c Config) CheckWindow(call *model.Call, reply model.Reply) model.Reply {
	if reply.Usage == nil || reply.Stop == model.Overflow || reply.Stop == model.Truncated {
		return reply
	}
	counted := reply.Usage.Input
	if c.ContextWindow > 0 && counted <= c.ContextWindow {
		if likely := model.EstimateTokens(call.Tools, call.Messages); likely > c.ContextWindow {
			reply.Stop, reply.Detail = model.Truncated, fmt.Sprintf(
				"a prompt of about %d tokens does not fit context_window %d, yet the server answered and counted %d", likely, c.ContextWindow, counted)
			return reply
		}
	}
	if c.isOllama(reply) {
		if evidence := cutByOllama(call, counted, c.ContextWindow); evidence != "" {
			reply.Stop, reply.Detail = model.Truncated, evidence+"; raise OLLAMA_CONTEXT_LENGTH, and set context_window to the same number"
		}
	}
	return reply
}

func (c Config) isOllama(reply model.Reply) bool {
	return c.Provider == "ollama" || bytes.Contains(reply.Raw, []byte(`"fp_ollama"`))
}

// truncation returns the evidence, if any, that the server answered after dropping part of the prompt.
// It depends on this call alone, so that the order of calls cannot change an outcome.
func (c Config) truncation(call *model.Call, reply model.Reply) string {
	if reply.Usage == nil || reply.Stop == model.Overflow {
		return ""
	}
	counted := reply.Usage.Input
	share := otherShare
	if c.isOllama(reply) {
		share = ollamaShare
	} else if counted < smallestWindow {
		return ""
	}
	if float64(counted) >= share*float64(model.EstimateTokens(call.Tools, call.Messages)) {
		return "" // The usual case, which needs no reading of the text.
	}
	if least := leastTokens(call); float64(counted) < share*float64(least) && least-counted > negligible {
		return fmt.Sprintf("the server counted %d tokens in a prompt of at least %d", counted, least)
	}
	return ""
}

type leastTokensKey struct{}

// leastTokens is a floor under the size of a prompt. It leaves out what a chat template may rightly drop or
// respell: reasoning, images, and the JSON around arguments and schemas.
func leastTokens(call *model.Call) int {
	total := 0
	for _, tool := range call.Tools.List() {
		total += leastTextTokens(tool.Description)
	}
	for _, m := range call.Messages {
		total += m.Derived(leastTokensKey{}, func() any { return leastMessageTokens(m) }).(int)
	}
	return total
}

func leastMessageTokens(m *traces.Message) int {
	tokens := leastTextTokens(m.Visible())
	for _, call := range m.Calls {
		tokens += leastTextTokens(call.Arguments) / 2
	}
	return tokens
}

// leastTextTokens counts runs of letters and of digits, which tokenizers do not join, so that a long row of
// dashes or spaces does not look like a loss.
func leastTextTokens(text string) int {
	const other, letter, digit = 0, 1, 2
	runs, previous := 0, other
	for _, r := range text {
		kind := other
		if unicode.IsLetter(r) || unicode.IsMark(r) {
			kind = letter
		} else if unicode.IsDigit(r) {
			kind = digit
		}
		if kind != other && kind != previous {
			runs++
		}
		previous = kind
	}
	return min(runs, len(text)/4)
}
