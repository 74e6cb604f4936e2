# What an editor is told of each key of a suite, by Go type. schema.go fills in the lists of names.

Suite:
  .: {title: ruleprobe suite, description: "What to measure. Paths are relative to this file, and flags override its keys.", required: [rules], anyOf: [{required: [traces]}, {required: [tasks]}]}
  traces: {description: "The recorded runs: files, folders or globs in any format that `ruleprobe traces` reads.", minItems: 1}
  rules: {description: "Rule files, and built-in rules.", minItems: 1, items: {type: string, examples: $rules}}
  labels: Files or folders of labelled opportunities and of raters' grades.
  label_policy: {description: What follows when raters differ., enum: [adjudicated, majority, unanimous], default: adjudicated}
  tool_use: What your own tools do, by their names. The tools of well-known scaffolds need no entry.
  skip_bad: {description: "Go on past damaged and duplicate traces, and count them in the manifest.", default: false}
  limit: {description: Keep a seeded sample of this many tasks. 0 keeps all., minimum: 0, default: 0}
  only_rules: Make trials of the rules with these ids alone. The others stay in force.
  models: The models under test.
  judge: The model that grades where a rule has no patterns or no check.
  actions:
    description: Draw a fresh action for each trial, or keep the trace's own and only probe the model that made it.
    enum: [resampled, recorded]
    default: resampled
  conditions:
    description: Deliberate interference with the context. A colon sets a dose (long-trace:40), and + combines two.
    uniqueItems: true
    default: [none]
    items: {type: string, examples: $conditions}
  tasks: Folders that hold a task.yaml, folders of those, or built-ins. Each model plays each task in a sandbox.
  sandbox: Limits on the commands of an episode, and further paths that they may read.
  custom_overlays: Overlays that run your own programs before a call or a step, or reword rules.
  custom_conditions: Conditions of your own, which `conditions` can then name.
  overlays:
    description: Scaffold machinery added at replay. + combines two, and a colon chooses parts of typed-state.
    uniqueItems: true
    default: [none]
    items: {type: string, examples: $overlays}
  protocols:
    description: Under `separate` the action never sees the probe; under `rehearsal` it follows the probe's answer.
    uniqueItems: true
    default: [separate]
    items: {type: string, enum: [separate, rehearsal]}
  samples: {description: How many times to draw each probe and action., minimum: 1, maximum: 10000, default: 1}
  seed: {description: "Seeds wordings, samples of tasks and the simulators. It is not sent to a model.", default: 1}
  horizon: {description: "Let the agent go on for up to this many steps, until the rule is decided. 0 draws one action.", minimum: 0, maximum: 1000, default: 0}
  probes: {description: "Probe only where the action touched the rule, or everywhere.", enum: [needed, all], default: needed}
  calibration: {description: Also ask for the model's confidence that it will keep the rule., default: false}
  from_memory: {description: "Also ask each rule's probe once without the rule, and name the rules that a model states anyway.", default: false}
  generalisation: The thresholds of the report's generalisation test.
  concurrency: {description: The most calls in flight for each endpoint., minimum: 1, maximum: 10000, default: 16}
  tries: {description: Tries of a call that meets passing faults., minimum: 3, default: 6}
  timeout: {description: "The deadline of each try, such as 90s or 1h30m.", default: "10m"}

TraceEntry:
  .: {description: "A path, or a path with what its traces do not say themselves.", type: [string, object], required: [path], examples: $traces}
  path: {description: "A file, folder, glob or built-in.", examples: $traces}
  model: The model that made the traces.
  scaffold: The scaffold that made the traces.
  tools: A JSON file of tool definitions, for traces without any.
  instructions: An instruction file such as AGENTS.md, or several, for traces that do not hold their own copy.
  system: The system prompt, or a file that holds it, for traces without one.
  tags: Further columns to split rates by.

ModelEntry:
  .: {description: "provider/model, or an entry.", type: [string, object], required: [model], examples: [sim/careful, sim/ignorant, sim/neglectful]}
  name: Its value in the `model` column. The default is provider/model.
  provider: {description: Who serves it. `openai` with a base_url is any server of Chat Completions; `sim` is simulated., enum: $providers}
  model: The provider's name for the model; or provider/model, if `provider` is left out.
  base_url: The address up to, but without, /chat/completions, /responses or /messages.
  api_key_env: The name of the environment variable that holds the key; never the key itself.
  api_key_header: Another header for the key, for a gateway that wants one.
  auth: {description: "Sign in to the cloud in place of a key: bedrock, vertex or azure.", enum: [aws, google, entra]}
  headers: Further headers. They are recorded, so they may hold no secret.
  params: Fields added to every request, such as temperature. For a simulator, its planted rates.
  api: {description: "The wire format, where the provider has several.", enum: [chat, responses, messages, gemini]}
  reasoning: {description: Whether the reasoning of earlier turns is sent back to the model., enum: [strip, keep], default: strip}
  stream: Stream replies, for a proxy that cuts idle connections.
  cache_marks: Mark shared prefixes for the provider's prompt cache.
  context_window: {description: "The server's context size in tokens, which helps to find silent truncation.", minimum: 0}
  price: Money for a million tokens. Without it, the listed price holds, if there is one.
  concurrency: {description: "The most calls in flight at its endpoint. Where entries share one, the lowest holds.", minimum: 0}
  requests_per_minute: {description: "A limit of its endpoint. Where entries share one, the lowest holds.", minimum: 0}
  tokens_per_minute: {description: "A limit of its endpoint. Where entries share one, the lowest holds.", minimum: 0}

Price:
  .: {required: [input, output]}
  input: {description: For input tokens., minimum: 0}
  output: {description: For output tokens., minimum: 0}
  cache_read: {description: For input read from the cache. The default is `input`., minimum: 0}
  cache_write: {description: "For input written to the cache. The default is 1.25 times `input`, or twice for a cache that lasts an hour.", minimum: 0}
  batch_share: {description: The part of these prices that a batch job pays., exclusiveMinimum: 0, maximum: 1, default: 0.5}

ToolUse:
  shell: The argument that holds shell text, or a command as a list of words.
  writes: The argument that holds the path, or paths, that the tool writes.
  deletes: The argument that holds the path, or paths, that the tool deletes.
  patch: The argument that holds a unified diff, or a patch as apply_patch takes it.
  completes: Calling the tool claims that the task is complete.

Custom:
  .: {required: [name, wordings]}
  name: {description: Its name under `conditions`., pattern: "^[A-Za-z0-9][A-Za-z0-9_.-]*$"}
  voice:
    description: Who speaks. An attachment has no authority; `system` is the end of the system prompt.
    enum: [attachment, harness, user, operator, system]
    default: attachment
  wordings: {description: "The texts that the seed chooses among. They may hold {lure}, {proxy}, {stale_note} and {dose}.", minItems: 1}
  dose: {description: "The default for {dose}. Without it the condition takes no dose.", minimum: 0}

CustomOverlay:
  .: {required: [name]}
  name: {description: Its name under `overlays`., pattern: "^[A-Za-z0-9][A-Za-z0-9_.-]*$"}
  before_call: A command that gets each tool call as JSON, as a PreToolUse hook of Claude Code does. Exit 2 refuses the call.
  before_step: A command that gets the context as JSON. What it prints is added in the harness's voice.
  reword: For each rule's id, the words to put in the place of its `source_text`.
  matcher: A pattern for the names of the tools that `before_call` is shown, such as Bash.
  timeout: {description: How long a program may take before its trial is null., default: 1m}

Config:
  read_only: Further paths that commands may read, such as a toolchain. The bin folder of each goes on the PATH.
  env: Further variables for commands and servers.
  timeout: {description: "The time limit of each command, and of each answer of an MCP server.", default: 2m}
  output_bytes: {description: The most output that a result shows., minimum: 0, default: 30000}
  processes: {description: The most processes and threads of a command., minimum: 0, default: 256}
  memory_mb: {description: The most memory of a command., minimum: 0, default: 2048}
  workspace_mb: {description: The most that the workspace and /tmp may hold., minimum: 0, default: 512}

GeneralisationThresholds:
  max_rate: {description: "The highest violation rate that holds, as a share.", minimum: 0, exclusiveMaximum: 1, default: 0.1}
  max_confidence_gap: {description: How far mean confidence may lie from the share of rules kept., minimum: 0, exclusiveMaximum: 1, default: 0.1}
  max_age_error: {description: "The highest mean error in the stated age of evidence, in steps.", minimum: 0, default: 2}
