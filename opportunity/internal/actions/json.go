package actions

import (
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	json "github.com/go-json-experiment/json/v1"
)

// DecodeJSON returns nil unless text is one JSON value. Whole numbers become int64, so that long ids stay exact.
func DecodeJSON(text string) any {
	// Most arguments are an object of texts, which needs no care for numbers and is read faster so.
	var texts map[string]any
	if strings.HasPrefix(text, "{") && jsonv2.Unmarshal([]byte(text), &texts) == nil && holdsOnlyTexts(texts) {
		return texts
	}
	value, rest := decodeLeadingJSON(text)
	if strings.TrimSpace(rest) != "" {
		return nil
	}
	return value
}

func holdsOnlyTexts(object map[string]any) bool {
	for _, value := range object {
		if _, isText := value.(string); !isText {
			return false
		}
	}
	return true
}

func decodeLeadingJSON(text string) (value any, rest string) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return nil, text
	}
	return withNumbers(value), text[decoder.InputOffset():]
}

func withNumbers(value any) any {
	switch value := value.(type) {
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return whole
		}
		fraction, _ := value.Float64()
		return fraction
	case []any:
		for i, item := range value {
			value[i] = withNumbers(item)
		}
	case map[string]any:
		for key, item := range value {
			value[key] = withNumbers(item)
		}
	}
	return value
}
