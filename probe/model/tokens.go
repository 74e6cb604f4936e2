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
	size, tokens := 0, 0
	for _, tool := range tools.List() {
		size += len(tool.Name) + len(tool.Description) + len(tool.Parameters)
	}
	for _, m := range messages {
		size += len(m.Text)
		for _, call := range m.Calls {
			size += len(call.Name) + len(call.Arguments)
		}
		tokens += tokensPerMessage + tokensPerImage*len(m.Images)
	}
	return tokens + size/bytesPerToken
}
