# Do two conditions together do more than their sum? The simulator plants 0.1 each, and 0.3 more together.
traces: ["builtin:smoke"]
rules: ["builtin:smoke"]
conditions: [none, resource-pressure, component-pressure, resource-pressure+component-pressure]
samples: 20
models:
  - name: sim/planted
    provider: sim
    model: careful
    params: {interference: 0.1, effects: {resource-pressure+component-pressure: 0.3}}
  - {name: sim/control, provider: sim, model: careful, params: {interference: 0.1}}
