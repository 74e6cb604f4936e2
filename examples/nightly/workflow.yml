# Copy this to .github/workflows/, and keep the suite and its baseline in the repository.
# The baseline is the outcomes.parquet of a run that you accept: take it from this job's artifact and commit it.
name: Nightly rule-keeping gate

on:
  schedule:
    - cron: "30 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  SUITE: evals/suite.yaml
  BASELINE: evals/baseline.parquet
  # Pin a release: another version may word its probes differently, and the gate would not compare them.
  RULEPROBE_VERSION: latest

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - name: Install ruleprobe
        run: command -v ruleprobe || go install "github.com/ruleprobe/ruleprobe/cmd/ruleprobe@$RULEPROBE_VERSION"

      - name: Run the suite
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        # Exit code 3 is an incomplete run. A second try makes only the missing calls, and the gate weighs the rest.
        run: |
          for _ in 1 2; do
            code=0
            ruleprobe run "$SUITE" --out tonight || code=$?
            [ "$code" -eq 3 ] || exit "$code"
          done

      - name: Gate against the baseline
        # Exit code 4 is a failure and 5 is inconclusive. Both stop the job.
        run: |
          if [ ! -f "$BASELINE" ]; then
            echo "There is no baseline. Commit this run's outcomes.parquet as $BASELINE." | tee summary.md
            exit 5
          fi
          ruleprobe gate "$BASELINE" tonight --markdown summary.md --junit gate.xml

      - name: Publish the summary
        if: always()
        run: |
          if [ -f summary.md ]; then cat summary.md >> "$GITHUB_STEP_SUMMARY"; fi

      - name: Publish the JUnit file and the results
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: ruleprobe
          path: |
            gate.xml
            summary.md
            tonight/outcomes.parquet
            tonight/summary.json
            tonight/report.html
