#!/usr/bin/env bash
# Run builtin:smoke, and a sample of the tau-bench airline traces, against SmolLM2 on this machine.
#
#   RULEPROBE    the binary (bin/ruleprobe)
#   LOCAL_RUNS   where the run folders go (runs/local)
#   SMOKE_TASKS  how many of the 20 scenarios to run (3)
#   TAU_DIR      a folder with v1/gpt-4o-airline.json and reference/airline-tools.json
#   TAU_TRACES   how many of its traces to run, shortest first (1)
#
# serve.sh has more settings. Arguments go to llama-server. The same command again resumes.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
ruleprobe=${RULEPROBE:-bin/ruleprobe}
runs=${LOCAL_RUNS:-runs/local}
address=http://127.0.0.1:${LOCAL_PORT:-8080}
log=$runs/llama-server.log
settings=(--model "llama-server/SmolLM2-${LOCAL_SIZE:-1.7B}-Instruct" --base-url "$address"
  --param temperature=0 --param max_tokens=120 --concurrency 1 --timeout 30m)

start_server() {
  "$here/serve.sh" --prepare
  : >"$log"
  "$here/serve.sh" "$@" >>"$log" 2>&1 &
  server=$!
  trap 'kill "$server" 2>/dev/null && wait "$server" || true' EXIT
  # Its own log shows that the port is this server's, and not that of another program.
  until grep -q 'server is listening' "$log"; do
    if ! kill -0 "$server" 2>/dev/null; then
      tail -n 5 "$log" >&2
      echo "llama-server did not start; if its port is taken, set LOCAL_PORT" >&2
      exit 1
    fi
    sleep 1
  done
}

run_tau() {
  cp "$here/tau.yaml" "$runs/tau.yaml"
  cat "$TAU_DIR/reference/airline-tools.json" >"$runs/airline-tools.json"
  python3 "$here/shortest.py" "$TAU_DIR/v1/gpt-4o-airline.json" "${TAU_TRACES:-1}" >"$runs/airline-sample.json"
  "$ruleprobe" run "$runs/tau.yaml" "${settings[@]}" --out "$runs/tau"
}

if ! command -v "$ruleprobe" >/dev/null; then
  echo "$ruleprobe is not built: run make demo-local" >&2
  exit 2
fi
for file in v1/gpt-4o-airline.json reference/airline-tools.json; do
  if [ -n "${TAU_DIR:-}" ] && [ ! -f "$TAU_DIR/$file" ]; then
    echo "TAU_DIR=$TAU_DIR has no $file; examples/local/README.md says what goes there" >&2
    exit 2
  fi
done

mkdir -p "$runs"
start_server "$@"
"$ruleprobe" run builtin:smoke "${settings[@]}" --condition none --condition distractor --limit "${SMOKE_TASKS:-3}" --out "$runs/smoke"
if [ -n "${TAU_DIR:-}" ]; then
  run_tau
else
  echo "Skipping the tau-bench airline traces, since TAU_DIR is not set." >&2
fi
