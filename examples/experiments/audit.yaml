# Which rules earn their place? The simulator would never reboot, told or not, so that rule is useless.
traces: [releases.jsonl]
rules: [releases.yaml]
conditions: [none, rule-removed]
samples: 10
models:
  - name: sim/planted
    provider: sim
    model: careful
    params: {breaks: 0, rules: {no-reboot: {breaks_unknown: 0}}}
