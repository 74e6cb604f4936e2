package store

import (
	"regexp"
	"sync"

	"github.com/tiktoken-go/tokenizer/codec"

	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/traces"
)

var (
	o200k = sync.OnceValue(codec.NewO200kBase)
	// o200kModels are OpenAI's from gpt-4o on, also behind a gateway's prefix.
	o200kModels = regexp.MustCompile(`(^|[/.:])(gpt-(4o|4\.\d|[5-9]|oss)|o[134]($|-))`)
)

// UseTokenizers has likely tokens counted where a model's tokenizer is at hand. That costs far more than a call, so only a plan does it.
func (all Models) UseTokenizers() {
	for _, e := range all {
		if e.Client == nil && o200kModels.MatchString(e.Model) {
			e.Tokenizer = "o200k_base"
		}
	}
}

type tokensKey struct{}

func (e *Model) promptTokens(call *model.Call) int {
	if e.Tokenizer == "" {
		return model.EstimateTokens(call.Tools, call.Messages)
	}
	total := traces.Fold(tokensKey{}, call.Messages, 0, func(total int, more []*traces.Message) int {
		for _, m := range more {
			total += m.Derived(tokensKey{}, func() any { return messageTokens(m) }).(int)
		}
		return total
	})
	if len(call.Tools.List()) > 0 {
		total += call.Tools.Derived(tokensKey{}, func() any { return toolTokens(call.Tools) }).(int)
	}
	return total
}

// messageTokens keeps the estimate's allowances for the template and for images.
func messageTokens(m *traces.Message) int {
	tokens := countTokens(m.Text) + model.EstimateTokens(nil, []*traces.Message{{Images: m.Images}})
	for _, call := range m.Calls {
		tokens += countTokens(call.Name) + countTokens(call.Arguments)
	}
	return tokens
}

func toolTokens(tools *traces.Toolset) (tokens int) {
	for _, tool := range tools.List() {
		tokens += countTokens(tool.Name) + countTokens(tool.Description) + countTokens(string(tool.Parameters))
	}
	return tokens
}

func countTokens(text string) int {
	tokens, _ := o200k().Count(text) // It fails only on a timeout or in a strict mode, and neither is set.
	return tokens
}
