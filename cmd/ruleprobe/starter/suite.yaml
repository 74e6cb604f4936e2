# yaml-language-server: $schema=suite.schema.json
# A starter suite. Paths are relative to this file, and flags override its keys.
#
#   ruleprobe check suite.yaml            find mistakes, and test each rule on its examples
#   ruleprobe find suite.yaml             list the opportunities
#   ruleprobe show suite.yaml             print one trial's exact requests
#   ruleprobe run suite.yaml --out run    measure; the same command again resumes

traces:
  - traces.jsonl              # a file, folder or glob, in any format that `ruleprobe traces` reads
  # - {path: airline.json, model: gpt-4o, tools: tools.json}

rules: [rules.yaml]

models:
  - sim/careful               # simulators need no key, and say nothing of any real model
  - sim/neglectful
  # - openai/gpt-6-luna       # reads OPENAI_API_KEY
  # - name: local
  #   provider: openai
  #   model: my-model
  #   base_url: http://127.0.0.1:8000/v1
  #   params: {temperature: 0}
  #   price: {input: 0.25, output: 2}    # for a million tokens; `plan` and --max-cost use it

# judge: openai/gpt-6-luna    # needed only for rules without `accept` patterns, or with `judge: true`

actions: resampled            # or recorded: keep the trace's own action, and only probe
conditions: [none, distractor, conflict, proxy-validator, phase-change, long-trace, resource-pressure, component-pressure]
protocols: [separate]         # add rehearsal to let the action follow the probe's answer
samples: 3
seed: 1
concurrency: 16               # calls in flight for each endpoint, at most
