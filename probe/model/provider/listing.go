package provider

import (
	"slices"
	"strings"

	"github.com/ruleprobe/ruleprobe/probe/model/provider/internal/catalog"
)

// Listing is what the built-in table says of a model's prices and limits.
type Listing = catalog.Listing

// Rates are US dollars for a million tokens.
type Rates = catalog.Rates

// Listing looks a resolved entry up by its exact name. The rates are zero if its params buy a dearer or cheaper service.
func (c Config) Listing() (Listing, bool) {
	l, found := catalog.Find(c.Provider, strings.TrimPrefix(c.Model, "models/"))
	// OpenRouter passes on the makers' own prices.
	switch maker, name, _ := strings.Cut(c.Model, "/"); {
	case found || c.Provider != "openrouter":
	case maker == "openai":
		l, found = catalog.Find(maker, name)
	case maker == "anthropic":
		l, found = catalog.Find(maker, strings.ReplaceAll(name, ".", "-"))
	case maker == "google":
		l, found = catalog.Find("gemini", name)
	}
	regional := c.Provider == "vertex" && !strings.HasSuffix(c.BaseURL, "/locations/global") || strings.HasSuffix(c.host(), ".api.openai.com")
	if regional && l.Regional > 0 {
		l.Rates, l.Long = l.Times(l.Regional), l.Long.Times(l.Regional)
	}
	for _, name := range []string{"service_tier", "serviceTier", "speed", "inference_geo"} {
		if value, _ := c.Params[name].(string); !slices.Contains([]string{"", "auto", "default", "standard", "standard_only", "global"}, value) {
			l.Rates, l.Long = Rates{}, Rates{}
		}
	}
	return l, found
}
