#!/usr/bin/env bash
# Run the study of docs/study.md on this machine, and print its figures. The same command again resumes.
#
#   TAU_DIR      a folder with v1/gpt-4o-retail.json and reference/retail-tools.json
#   RULEPROBE    the binary (bin/ruleprobe)
#   STUDY_RUNS   where the suite and its run folder go (runs/study)
#
# ../local/serve.sh has more settings.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=examples/local/server.sh
source "$here/../local/server.sh"
ruleprobe=${RULEPROBE:-bin/ruleprobe}
runs=${STUDY_RUNS:-runs/study}
export LOCAL_MODEL=HuggingFaceTB/SmolLM3-3B LOCAL_PORT=${LOCAL_PORT:-8082} LOCAL_TYPE=${LOCAL_TYPE:-Q4_0}

if [ ! -d "${TAU_DIR:-}" ]; then
  echo "Set TAU_DIR to the folder of tau-bench's traces; docs/study.md says what goes there" >&2
  exit 2
fi
mkdir -p "$runs"
cp "$here"/*.yaml "$runs"
ln -sfn "$(cd "$TAU_DIR" && pwd)" "$runs/tau"
"$ruleprobe" check "$runs/suite.yaml"
start_server "$runs/llama-server.log"
"$ruleprobe" run "$runs/suite.yaml" --model llama-server/SmolLM3-3B --base-url "http://127.0.0.1:$LOCAL_PORT" --out "$runs/run"
