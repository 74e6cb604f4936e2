"""Checks that other programs read outcomes.parquet as `ruleprobe export` does, nulls included."""

import csv
import io
import subprocess
import tempfile

import duckdb
import pandas

VERDICTS = ["probe_correct", "violated"]
SPELLING = {True: "1", False: "0", None: ""}


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> None:
    with tempfile.TemporaryDirectory() as run:
        output_of("go", "run", "./examples/library", run)
        exported = csv.DictReader(io.StringIO(output_of("bin/ruleprobe", "export", run, "--format", "csv")))
        want = [[row[name] for name in VERDICTS] for row in exported]
        if {cell for row in want for cell in row} != set(SPELLING.values()):
            raise SystemExit("the example no longer gives all of true, false and null")

        path = f"{run}/outcomes.parquet"
        frame = pandas.read_parquet(path)[VERDICTS]
        readers = {
            "DuckDB": duckdb.read_parquet(path).select(*VERDICTS).fetchall(),
            "pandas": frame.astype(object).where(frame.notna(), None).to_numpy().tolist(),
        }
        for reader, rows in readers.items():
            if [[SPELLING[cell] for cell in row] for row in rows] != want:
                raise SystemExit(f"{reader} reads other verdicts than export gives")
            print(f"{reader} reads all {len(rows)} rows, {sum(None in row for row in rows)} of them with a null")


if __name__ == "__main__":
    main()
