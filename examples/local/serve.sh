#!/usr/bin/env bash
# Serve a small open model with llama-server on loopback, fetching and converting it the first time.
#
#   RULEPROBE_CACHE  where downloads and models are kept (.cache)
#   LOCAL_MODEL      a Hugging Face repository of SmolLM2, SmolLM3 or Granite 3 (HuggingFaceTB/SmolLM2-1.7B-Instruct)
#   LOCAL_TYPE       how its weights are quantised (Q4_0, or Q8_0 if this script installs llama.cpp)
#   LOCAL_PORT       the port (8080)
#   LOCAL_THREADS    how many threads compute (one for each core)
#
# Arguments go to llama-server. With --prepare alone, it does all but serve.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${RULEPROBE_CACHE:=.cache}"
cache=$(cd "$RULEPROBE_CACHE" && pwd)
repository=${LOCAL_MODEL:-HuggingFaceTB/SmolLM2-1.7B-Instruct}
name=${repository#*/}
template=$here/templates/${name%%-*}.jinja
if [ ! -f "$template" ]; then
  echo "LOCAL_MODEL=$repository has no chat template: $template does not exist" >&2
  exit 2
fi

tuning=()
if ! command -v llama-server >/dev/null; then
  PATH=$PATH:$cache/llama.cpp/bin
  # conda-forge's build has no AVX2 kernels. Without them, 8-bit weights and a 32-bit cache write several times faster.
  : "${LOCAL_TYPE:=Q8_0}"
  tuning=(--cache-type-k f32 --cache-type-v f32)
fi
if ! command -v llama-server >/dev/null; then
  if ! command -v micromamba >/dev/null; then
    echo "llama-server is not on PATH: install llama.cpp, or micromamba so that this script can" >&2
    exit 1
  fi
  micromamba create --yes --quiet --prefix "$cache/llama.cpp" --channel conda-forge 'llama.cpp=9222=cpu*'
fi

weights=$cache/$name-${LOCAL_TYPE:=Q4_0}.gguf
if [ ! -f "$weights" ]; then
  echo "Downloading and converting $name into $cache (needed once)" >&2
  work=$(mktemp -d "$cache/convert.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  python3 -m venv "$work/venv"
  "$work/venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$here/requirements.txt"
  TMPDIR=$work "$work/venv/bin/python" "$here/convert.py" "$repository" "$cache/huggingface" "$work/f16.gguf"
  llama-quantize "$work/f16.gguf" "$work/small.gguf" "$LOCAL_TYPE" >"$work/log" 2>&1 || { cat "$work/log" >&2; exit 1; }
  mv "$work/small.gguf" "$weights"
  rm -rf "$work"
fi

if [ "$*" != --prepare ]; then
  # One slot has the whole context, and keeps one trace's prefix until the next trace needs it.
  # On a CPU, flash attention writes a third as fast after a long prompt.
  exec llama-server --model "$weights" --alias "$name" --host 127.0.0.1 --port "${LOCAL_PORT:-8080}" \
    --chat-template-file "$template" --ctx-size 8192 --parallel 1 --cache-ram 3072 --flash-attn off \
    --threads "${LOCAL_THREADS:-$(getconf _NPROCESSORS_ONLN)}" ${tuning[@]+"${tuning[@]}"} "$@"
fi
