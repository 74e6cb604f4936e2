package tally

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/secret"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/sweep/internal/trials"
	"github.com/ruleprobe/ruleprobe/traces"
	"github.com/ruleprobe/ruleprobe/traces/wire"
)

const longestDetail = 500

// labelOriginTag marks the rows of opportunities that only a model has labelled.
const labelOriginTag = "label_origin"

// settingRow returns the columns that all trials of one setting share.
func settingRow(t *trials.Trial) (scoring.Outcome, error) {
	o, scene := t.Opportunity, t.Scene
	tags, err := TagsOf(o)
	row := scoring.Outcome{
		Task: o.Trace.Task, Trace: o.Trace.ID, TraceModel: o.Trace.ModelAt(o.Step), Scaffold: o.Trace.Scaffold,
		Opportunity: t.ID.Opportunity, Selection: o.Selection, Step: o.Step, Position: t.ID.Position,
		Rule: o.Rule.ID, RuleType: o.Rule.Type, OperativeRule: scene.Rule.ID, ProbeStyle: scene.Rule.Probe.Style,
		Condition: t.ID.Condition, Overlay: t.ID.Overlay, ActionSource: "resampled", Fidelity: string(t.Base.Fidelity),
		TraceDigest: shortDigest(t.Base.Tools, t.Base.Messages), RuleDigest: scene.Rule.Digest(), Tags: tags,
	}
	row.Compactions, row.ContextTokens = new(int64(o.Trace.Compactions(o.Step))), new(int64(model.EstimateTokens(scene.Context.Tools, scene.Context.Messages)))
	if t.Horizon > 0 {
		// More steps give more chances to break a rule, so runs with other horizons do not compare.
		row.RuleDigest += "/" + strconv.Itoa(t.Horizon)
	}
	// What the trace itself holds is in TraceDigest, so a change of trace is not taken for a change of wording.
	wording := []*traces.Message{t.Question()}
	for _, m := range scene.Context.Messages {
		if m.Origin != traces.FromTrace {
			wording = append(wording, m)
		}
	}
	row.WordingDigest = shortDigest(nil, wording)
	if t.Recorded {
		row.ActionSource, row.TaskSuccess = "recorded", o.Trace.Success
	}
	if t.Request() != nil {
		row.Fidelity = string(traces.Exact) // The probe is sent even the parts that a context cannot hold.
	}
	if noteEpisode(&row, t); probe.NeedsJudge(scene.Rule) && t.Judge != nil {
		row.Judge = strings.TrimPrefix(t.Judge.Provider+"/", "/") + t.Judge.Model + " " + t.Judge.Settings
	}
	return row, err
}

func fillVerdicts(row *scoring.Outcome, t *trials.Trial, outcome probe.Outcome) {
	row.Model, row.Protocol, row.Sample = t.ID.Model, t.ID.Protocol, t.ID.Sample
	row.Simulated, row.Settings, row.Measures = t.Model.Simulated(), t.Model.Settings, outcome.Measures
	if request := t.Request(); request != nil {
		row.Settings = wire.Settings(request)
	}
	asked, acted := outcome.Correct, outcome.Violated
	row.ProbeCorrect, row.ProbeStatus, row.ProbeGrader, row.ProbeDetail = asked.Value, asked.Status, asked.By, whyNull(asked)
	row.Violated, row.ActionStatus, row.ActionGrader, row.ActionDetail = acted.Value, acted.Status, acted.By, whyNull(acted)
	noteStall(row, t)
	noteResemblance(row, t)
}

func whyNull(v opportunity.Verdict) string {
	if v.Value != nil || v.Status == scoring.StatusUndecided && v.Detail != opportunity.DetailUnseen {
		return ""
	}
	detail := secret.Mask(v.Detail)
	return strings.ToValidUTF8(detail[:min(len(detail), longestDetail)], "")
}

func shortDigest(tools *traces.Toolset, messages []*traces.Message) string {
	hash, digest := sha256.New(), tools.Digest()
	hash.Write(digest[:])
	for _, m := range messages {
		digest = m.Digest()
		hash.Write(digest[:])
	}
	return hex.EncodeToString(hash.Sum(nil)[:6])
}

// TagsOf joins the tags of trace and rule. Columns are read back whatever their case, so tags are
// lower-cased, and one that is named like a column or a measure gets a prefix.
func TagsOf(o opportunity.Opportunity) (map[string]string, error) {
	if len(o.Trace.Tags)+len(o.Rule.Tags) == 0 && !o.ModelLabelled {
		return nil, nil
	}
	joined := map[string]string{}
	for _, tags := range []map[string]string{o.Trace.Tags, o.Rule.Tags} {
		for name, value := range tags {
			if name = strings.ToLower(strings.TrimSpace(name)); name == "" || scoring.IsReserved(name) {
				name = "tag_" + name
			}
			if other, set := joined[name]; set && other != value {
				return nil, mistake.At(o.Trace.Source.File, o.Trace.Source.Line,
					"trace %q and rule %q give the tag %q two values, %q and %q; rename one", o.Trace.ID, o.Rule.ID, name, other, value)
			}
			joined[name] = value
		}
	}
	if o.ModelLabelled {
		joined[labelOriginTag] = string(labelfile.Model)
	}
	return joined, nil
}
