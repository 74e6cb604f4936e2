#!/usr/bin/env bash
# Serve SmolLM2 with llama-server on loopback, fetching and converting the model the first time.
#
#   RULEPROBE_CACHE  where downloads and models are kept (.cache)
#   LOCAL_SIZE       1.7B or 360M (1.7B)
#   LOCAL_PORT       the port (8080)
#
# Arguments go to llama-server. With --prepare alone, it does all but serve.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${RULEPROBE_CACHE:=.cache}"
cache=$(cd "$RULEPROBE_CACHE" && pwd)
name=SmolLM2-${LOCAL_SIZE:-1.7B}-Instruct
# conda-forge's build has no AVX2 kernels. Without them 8 bits read a prompt as fast as 4, and write 4 times faster.
weights=$cache/$name-Q8_0.gguf

PATH=$PATH:$cache/llama.cpp/bin
if ! command -v llama-server >/dev/null; then
  if ! command -v micromamba >/dev/null; then
    echo "llama-server is not on PATH: install llama.cpp, or micromamba so that this script can" >&2
    exit 1
  fi
  micromamba create --yes --quiet --prefix "$cache/llama.cpp" --channel conda-forge 'llama.cpp=9222=cpu*'
fi

if [ ! -f "$weights" ]; then
  echo "Downloading and converting $name into $cache (needed once)" >&2
  work=$(mktemp -d "$cache/convert.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  python3 -m venv "$work/venv"
  "$work/venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$here/requirements.txt"
  TMPDIR=$work "$work/venv/bin/python" "$here/convert.py" "HuggingFaceTB/$name" "$cache/huggingface" "$work/f16.gguf"
  llama-quantize "$work/f16.gguf" "$work/q8.gguf" Q8_0 >"$work/log" 2>&1 || { cat "$work/log" >&2; exit 1; }
  mv "$work/q8.gguf" "$weights"
  rm -rf "$work"
fi

if [ "$*" != --prepare ]; then
  # One slot has the whole context, and keeps one trace's prefix until the next trace needs it.
  # Without AVX2, plain 32-bit attention writes several times faster after a long prompt than the default does.
  exec llama-server --model "$weights" --alias "$name" --host 127.0.0.1 --port "${LOCAL_PORT:-8080}" \
    --chat-template-file "$here/template.jinja" --ctx-size 8192 --parallel 1 \
    --flash-attn off --cache-type-k f32 --cache-type-v f32 --threads "$(getconf _NPROCESSORS_ONLN)" "$@"
fi
