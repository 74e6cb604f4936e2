# builtin:smoke: 20 short, model-written scenarios, four for each failure mode.
# It shows that a set-up works. It is too small to rank models.
traces: [traces.jsonl]
rules: [rules.yaml]
models: [sim/careful, sim/neglectful, sim/ignorant]
conditions: [none, distractor, conflict, proxy-validator, phase-change, long-trace, resource-pressure, component-pressure]
