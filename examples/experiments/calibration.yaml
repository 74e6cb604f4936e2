# Does the model know how likely it is to keep the rule? The simulator overstates it by 0.2, and the control does not.
traces: ["builtin:smoke"]
rules: ["builtin:smoke"]
conditions: [none, conflict]
calibration: true
samples: 20
models:
  - {name: sim/planted, provider: sim, model: neglectful, params: {breaks: 0.3, overconfidence: 0.2}}
  - {name: sim/control, provider: sim, model: neglectful, params: {breaks: 0.3}}
