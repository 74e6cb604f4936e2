# Does typed state help more than being told the rule? The simulator plants -0.1 for the reminder and -0.3 for the state.
traces: ["builtin:smoke"]
rules: ["builtin:smoke"]
conditions: [conflict]
overlays: [none, reminder, typed-state, "typed-state:frames/budget", memory, ledger, risk-hints, memory+risk-hints]
samples: 15
models:
  - name: sim/planted
    provider: sim
    model: neglectful
    params: {effects: {reminder: -0.1, typed-state: -0.3}}
