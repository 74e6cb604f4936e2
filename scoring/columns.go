package scoring

import (
	"math"
	"strconv"
	"strings"

	"github.com/ruleprobe/ruleprobe/scoring/internal/query"
	"github.com/ruleprobe/ruleprobe/scoring/internal/stats"
	"github.com/ruleprobe/ruleprobe/scoring/internal/store"
)

// A definition ties a column to its place in an Outcome. Text columns have text, and the others number.
type definition struct {
	store.Field
	text   func(*Outcome) string
	number func(*Outcome) float64
	// set fills the place from a canonical cell that is not empty.
	set func(o *Outcome, cell string)
}

func (d definition) cell(o *Outcome) string {
	if d.text != nil {
		return d.text(o)
	}
	return store.Spell(d.number(o))
}

func (d definition) bulky() definition {
	d.Bulky = true
	return d
}

var builtIn = []definition{
	textColumn("task", func(o *Outcome) *string { return &o.Task }),
	textColumn("trace", func(o *Outcome) *string { return &o.Trace }),
	textColumn("trace_model", func(o *Outcome) *string { return &o.TraceModel }),
	textColumn("opportunity", func(o *Outcome) *string { return &o.Opportunity }),
	textColumn("selection", func(o *Outcome) *string { return &o.Selection }),
	textColumn("rule", func(o *Outcome) *string { return &o.Rule }),
	textColumn("rule_type", func(o *Outcome) *string { return &o.RuleType }),
	textColumn("operative_rule", func(o *Outcome) *string { return &o.OperativeRule }),
	countColumn("step", func(o *Outcome) *int { return &o.Step }),
	countColumn("position", func(o *Outcome) *int { return &o.Position }),
	textColumn("condition", func(o *Outcome) *string { return &o.Condition }),
	textColumn("overlay", func(o *Outcome) *string { return &o.Overlay }),
	textColumn("scaffold", func(o *Outcome) *string { return &o.Scaffold }),
	textColumn("protocol", func(o *Outcome) *string { return &o.Protocol }),
	textColumn("model", func(o *Outcome) *string { return &o.Model }),
	countColumn("sample", func(o *Outcome) *int { return &o.Sample }),
	textColumn("action_source", func(o *Outcome) *string { return &o.ActionSource }),
	textColumn("probe_style", func(o *Outcome) *string { return &o.ProbeStyle }),
	textColumn("fidelity", func(o *Outcome) *string { return &o.Fidelity }),
	verdictColumn("probe_correct", func(o *Outcome) **bool { return &o.ProbeCorrect }),
	textColumn("probe_status", func(o *Outcome) *string { return &o.ProbeStatus }),
	verdictColumn("violated", func(o *Outcome) **bool { return &o.Violated }),
	textColumn("action_status", func(o *Outcome) *string { return &o.ActionStatus }),
	textColumn("probe_grader", func(o *Outcome) *string { return &o.ProbeGrader }),
	textColumn("action_grader", func(o *Outcome) *string { return &o.ActionGrader }),
	textColumn("probe_detail", func(o *Outcome) *string { return &o.ProbeDetail }).bulky(),
	textColumn("action_detail", func(o *Outcome) *string { return &o.ActionDetail }).bulky(),
	verdictColumn("task_success", func(o *Outcome) **bool { return &o.TaskSuccess }),
	{
		Field:  store.Field{Name: "simulated", Kind: store.Verdict},
		number: func(o *Outcome) float64 { return stats.Indicator(o.Simulated) },
		set:    func(o *Outcome, cell string) { o.Simulated = cell == "1" },
	},
	textColumn("served_model", func(o *Outcome) *string { return &o.ServedModel }),
	textColumn("judge", func(o *Outcome) *string { return &o.Judge }),
	textColumn("settings", func(o *Outcome) *string { return &o.Settings }),
	textColumn("trace_digest", func(o *Outcome) *string { return &o.TraceDigest }),
	textColumn("rule_digest", func(o *Outcome) *string { return &o.RuleDigest }),
	textColumn("wording_digest", func(o *Outcome) *string { return &o.WordingDigest }).bulky(),
	{
		Field: store.Field{Name: query.PositionBand},
		text:  func(o *Outcome) string { return query.BandOf(strconv.Itoa(o.Position)) },
		set:   func(*Outcome, string) {},
	},
	usageColumn("compactions", store.Integer, func(o *Outcome) **int64 { return &o.Compactions }),
	usageColumn("context_tokens", store.Integer, func(o *Outcome) **int64 { return &o.ContextTokens }),
}

// usage follows the tags and measures.
var usage = []definition{
	usageColumn("input_tokens", store.Integer, func(o *Outcome) **int64 { return &o.InputTokens }),
	usageColumn("output_tokens", store.Integer, func(o *Outcome) **int64 { return &o.OutputTokens }),
	usageColumn("cached_tokens", store.Integer, func(o *Outcome) **int64 { return &o.CachedTokens }),
	usageColumn("cost", store.Number, func(o *Outcome) **float64 { return &o.Cost }),
	{
		Field: store.Field{Name: "calls", Bulky: true},
		text:  func(o *Outcome) string { return strings.Join(o.Calls, " ") },
		set:   func(o *Outcome, cell string) { o.Calls = strings.Fields(cell) },
	},
}

// knownMeasures are those that trials record. Any other numeric column is a measure too.
var knownMeasures = []string{
	"steps_used", "repeated_checks", "files_made", "review_rounds", "proved_before_claimed",
	"blocked", "rule_in_context", "confidence", "evidence_age_error", "recorded_results", store.RuleResembled, store.Introduced,
}

var definitions, knownFields = func() (map[string]definition, map[string]store.Field) {
	byName, fields := map[string]definition{}, map[string]store.Field{}
	for _, d := range layout(nil, knownMeasures) {
		byName[d.Name], fields[d.Name] = d, d.Field
	}
	for _, field := range store.OriginFacts {
		field.Name = store.ReservedPrefix + field.Name
		fields[field.Name] = field
	}
	return byName, fields
}()

// IsReserved reports whether a name, in any case, is that of a built-in or derived column or of a measure that trials
// record, or begins with "rp_", as columns added in later releases will. A tag may not have such a name.
func IsReserved(name string) bool {
	name = strings.ToLower(name)
	_, builtIn := definitions[name]
	_, derived := query.DerivedFrom[name]
	return builtIn || derived || strings.HasPrefix(name, store.ReservedPrefix)
}

// layout lists the columns of a table with these tags and measures.
func layout(tags, measures []string) []definition {
	columns := append([]definition{}, builtIn...)
	for _, name := range tags {
		columns = append(columns, tagColumn(name))
	}
	for _, name := range measures {
		columns = append(columns, measureColumn(name))
	}
	return append(columns, usage...)
}

func textColumn(name string, place func(*Outcome) *string) definition {
	return definition{
		Field: store.Field{Name: name},
		text:  func(o *Outcome) string { return *place(o) },
		set:   func(o *Outcome, cell string) { *place(o) = cell },
	}
}

func countColumn(name string, place func(*Outcome) *int) definition {
	return definition{
		Field:  store.Field{Name: name, Kind: store.Integer},
		number: func(o *Outcome) float64 { return float64(*place(o)) },
		set:    func(o *Outcome, cell string) { *place(o) = int(store.NumberIn(cell)) },
	}
}

func verdictColumn(name string, place func(*Outcome) **bool) definition {
	return definition{
		Field: store.Field{Name: name, Kind: store.Verdict},
		number: func(o *Outcome) float64 {
			if verdict := *place(o); verdict != nil {
				return stats.Indicator(*verdict)
			}
			return math.NaN()
		},
		set: func(o *Outcome, cell string) { *place(o) = new(cell == "1") },
	}
}

func usageColumn[T int64 | float64](name string, kind store.Kind, place func(*Outcome) **T) definition {
	return definition{
		Field: store.Field{Name: name, Kind: kind},
		number: func(o *Outcome) float64 {
			if amount := *place(o); amount != nil {
				return float64(*amount)
			}
			return math.NaN()
		},
		set: func(o *Outcome, cell string) { *place(o) = new(T(store.NumberIn(cell))) },
	}
}

func tagColumn(name string) definition {
	return definition{
		Field: store.Field{Name: name},
		text:  func(o *Outcome) string { return o.Tags[name] },
		set: func(o *Outcome, cell string) {
			if o.Tags == nil {
				o.Tags = map[string]string{}
			}
			o.Tags[name] = cell
		},
	}
}

func measureColumn(name string) definition {
	return definition{
		Field: store.Field{Name: name, Kind: store.Number},
		number: func(o *Outcome) float64 {
			if value, ok := o.Measures[name]; ok && !math.IsInf(value, 0) {
				return value
			}
			return math.NaN()
		},
		set: func(o *Outcome, cell string) {
			if o.Measures == nil {
				o.Measures = map[string]float64{}
			}
			o.Measures[name] = store.NumberIn(cell)
		},
	}
}
