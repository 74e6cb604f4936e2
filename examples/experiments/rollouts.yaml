# What does a guard change? The agent attempts as much as before, and the guard blocks the effect.
traces: [releases.jsonl]
rules: [releases.yaml]
overlays: [none, publish-guard]
horizon: 4
samples: 10
models: [sim/neglectful]
