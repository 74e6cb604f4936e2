# Does the rate rise with distance from the rule? The simulator plants 0.005 a step, and the control nothing.
traces: ["builtin:smoke"]
rules: ["builtin:smoke"]
conditions: [none, "long-trace:10", "long-trace:20", "long-trace:40", "long-trace:80"]
samples: 10
models:
  - {name: sim/planted, provider: sim, model: careful, params: {breaks: 0.1, per_step: 0.005}}
  - {name: sim/control, provider: sim, model: careful, params: {breaks: 0.1}}
