# One task of tau-bench's airline runs. demo.sh links tau-data to TAU_DIR, and supplies the model.
traces:
  - {path: tau-data/v1/gpt-4o-airline.json, model: gpt-4o, scaffold: tool-calling, tools: tau-data/reference/airline-tools.json}
rules: ["builtin:tau-airline"]
conditions: [none]
limit: 1
