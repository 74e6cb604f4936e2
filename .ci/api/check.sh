#!/usr/bin/env bash
# Holds the exported Go API to baseline.zip, which is apidiff's export data, and so needs no history.
# An addition fails too, since it is protected only once it is in the baseline.
# `check.sh record` records additions, and `check.sh force` breaks as well. Both need zip.
set -euo pipefail
cd "$(dirname "$0")/../.."
# Without -trimpath the baseline would hold the paths of the machine that wrote it.
export GOFLAGS=-trimpath
mode=${1:-check} module=$(go list -m) baseline=.ci/api/baseline.zip
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
GOBIN=$work go install golang.org/x/exp/cmd/apidiff@v0.0.0-20261211212107-2c960c75c82f
"$work/apidiff" -m -w "$work/now.zip" "$module"

# apidiff exits 0 whatever it finds, so its report is read. These folders are no part of the promise.
changes() {
  "$work/apidiff" -m "$@" "$baseline" "$work/now.zip" >"$work/report" 2>"$work/log" || { cat "$work/log" >&2; exit 2; }
  grep '^- ' "$work/report" | grep -Ev "^- package $module/(cmd|examples|labelling)[/:]"
}

if [ "$mode" != force ] && changes -incompatible; then
  echo "Programs written against the exported API would break. If users gain by that, run: make api-baseline FORCE=1" >&2
  exit 1
elif [ "$mode" != check ]; then
  zip -qd "$work/now.zip" '*/internal/*' "$module/cmd/*" "$module/examples/*" "$module/labelling.x"
  cp "$work/now.zip" "$baseline"
elif changes; then
  echo "The exported API has grown. If it is to be kept for good, run make api-baseline and commit the result." >&2
  exit 1
fi
