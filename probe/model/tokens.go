package model

import "github.com/ruleprobe/ruleprobe/traces"

// Rules of thumb for a count that no tokenizer has made.
const (
	bytesPerToken    = 4
	tokensPerMessage = 4
	tokensPerImage   = 1000
)

// EstimateTokens guesses the size of a prompt from its length in bytes.
func EstimateTokens(tools *traces.Toolset, messages []*traces.Message) int {
	size := traces.Fold(sizeKey{}, messages, 0, func(size int, more []*traces.Message) int {
		for _, m := range more {
			size += len(m.Text) + bytesPerToken*(tokensPerMessage+tokensPerImage*len(m.Images))
			for _, call := range m.Calls {
				size += len(call.Name) + len(call.Arguments)
			}
		}
		return size
	})
	for _, tool := range tools.List() {
		size += len(tool.Name) + len(tool.Description) + len(tool.Parameters)
	}
	return size / bytesPerToken
}

type sizeKey struct{}

// Allowances for what a chat template adds, and for the dearest image that any provider is known to bill.
const (
	mostPerPrompt  = 128
	mostPerToolset = 600
	mostPerPart    = 32
	mostPerImage   = 50_000
)

// MostTokens is a ceiling over the size of a prompt, since no token is shorter than a byte. It counts earlier reasoning if that is sent.
func MostTokens(tools *traces.Toolset, messages []*traces.Message, withReasoning bool) int {
	tokens := mostPerPrompt
	for i, tool := range tools.List() {
		if tokens += mostPerPart + len(tool.Name) + len(tool.Description) + len(tool.Parameters); i == 0 {
			tokens += mostPerToolset
		}
	}
	for _, m := range messages {
		tokens += mostPerPart + len(m.Text) + mostPerImage*len(m.Images)
		for _, call := range m.Calls {
			tokens += mostPerPart + len(call.Name) + len(call.Arguments)
		}
		if withReasoning {
			tokens += len(m.Reasoning)
			for _, signed := range m.Signed {
				tokens += len(signed.Data)
			}
		}
	}
	return tokens
}
