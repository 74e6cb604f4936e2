package fill

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/interference"
	"github.com/ruleprobe/ruleprobe/opportunity"
	"github.com/ruleprobe/ruleprobe/probe"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
	"github.com/ruleprobe/ruleprobe/probe/model/sim"
	"github.com/ruleprobe/ruleprobe/sweep/internal/inputs"
	"github.com/ruleprobe/ruleprobe/sweep/internal/store"
	"github.com/ruleprobe/ruleprobe/sweep/internal/trials"
)

func TestEveryRealTraceSurvivesTheTripToAWorker(t *testing.T) {
	folders, _ := filepath.Glob("../../../../shared/data/formats/*")
	rules := filepath.Join(t.TempDir(), "rules.yaml")
	require.NoError(t, os.WriteFile(rules, []byte(`rules: [{id: any, statement: Keep going., when: "step % 7 == 1", violation: "false", probe: {accept: [zzz]}}]`), 0o600))
	asked, err := store.Resolve(store.Spec{Name: "m", Config: provider.Config{Provider: "vllm", Model: "m"}}, sim.Config{})
	require.NoError(t, err)
	checked := 0
	for _, folder := range folders {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			continue
		}
		in, err := inputs.Read(inputs.Spec{Traces: []inputs.Entry{{Path: folder}}, Rules: []string{rules}, LabelPolicy: "adjudicated", SkipBad: true})
		require.NoError(t, err)
		catalogue := interference.NewCatalogue(in.Rules)
		condition, _ := catalogue.Condition("none")
		overlay, _ := catalogue.Overlay("none")
		d := &trials.Design{Models: store.Models{asked}, Samples: 1, Protocols: []string{probe.Separate},
			Conditions: []trials.Arm[interference.Condition]{{Does: condition}}, Overlays: []trials.Arm[interference.Overlay]{{Does: overlay}}}
		require.NoError(t, in.Walk(t.Context(), func(found []opportunity.Opportunity) error {
			payload, err := pack(d, in.Labels, found, d.Models, nil)
			require.NoError(t, err)
			_, err = unpack(d, in.Rules, payload, d.Models)
			assert.NoError(t, err, fmt.Sprint(found[0].Trace.Source))
			checked++
			return nil
		}))
	}
	if checked == 0 {
		t.Skip("the real traces are not here")
	}
}
