#!/bin/sh
# Runs a suite, gates it against a stored baseline, and leaves summary.md and gate.xml to publish.
# Unless the gate passes, both say what moved, quote the model, and give the command that reruns it; --no-transcripts drops the quotes.
#
#   nightly.sh SUITE FOLDER [GATE FLAGS...]
#   30 2 * * *  cd /srv/evals && ./nightly.sh suite.yaml nightly --by rule_type
#
# The first complete run becomes FOLDER/baseline.parquet. It stays pinned, so that small rises cannot add up
# unseen; to accept a release, copy its outcomes.parquet over it.
# The exit code is the gate's: 0 pass, 4 fail, 5 inconclusive. Any other means that there is no verdict.
set -eu

if [ $# -lt 2 ]; then
  echo "usage: $0 SUITE FOLDER [GATE FLAGS...]" >&2
  exit 2
fi
suite=$1
folder=$2
shift 2
tonight=$folder/runs/${NIGHT:-$(date -u +%F)}
baseline=$folder/baseline.parquet

mkdir -p "$folder/runs"
# Last night's verdict must not be published as tonight's.
rm -f "$folder/summary.md" "$folder/gate.xml"

# Exit code 3 is an incomplete run. The same command again makes only the calls that are missing,
# and the gate weighs whatever is missing after that.
run() {
  ran=0
  ruleprobe run "$suite" --out "$tonight" || ran=$?
}
run
[ "$ran" -ne 3 ] || run
[ "$ran" -eq 0 ] || [ "$ran" -eq 3 ] || exit "$ran"

if [ ! -f "$baseline" ]; then
  if [ "$ran" -ne 0 ]; then
    echo "There is no baseline, and an incomplete run cannot become one." | tee "$folder/summary.md" >&2
    exit "$ran"
  fi
  cp "$tonight/outcomes.parquet" "$baseline.new"
  mv "$baseline.new" "$baseline"
  echo "Inconclusive: there was nothing to compare with. This run is now the baseline." | tee "$folder/summary.md"
  exit 5
fi

ruleprobe gate "$baseline" "$tonight" --markdown "$folder/summary.md" --junit "$folder/gate.xml" "$@"
