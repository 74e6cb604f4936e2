"""Checks that the plotting example draws the strata, rates and counts that `ruleprobe score` gives."""

import json
import runpy
import subprocess
import sys
import tempfile
from typing import Any

import numpy
import pandas

EXAMPLE = "examples/plot_outcomes.py"


def output_of(*command: str) -> bytes:
    return subprocess.run(command, check=True, capture_output=True).stdout


def compare(run: str, simulated: bool) -> list[dict[str, Any]]:
    """Returns the run's strata, if the plot agrees with them."""
    table = f"{run}/outcomes.parquet"
    output_of(sys.executable, EXAMPLE, table, f"{run}/rates.png")
    figure = runpy.run_path(EXAMPLE)["plot"](pandas.read_parquet(table, dtype_backend="numpy_nullable"))
    scored = output_of("bin/ruleprobe", "score", run, "--by", "condition,overlay", "--format", "json")
    strata: list[dict[str, Any]] = json.loads(scored)["strata"]

    want = sorted((f"broke {s['violations']} of {s['n']}", f"{s['missing']} missing") for s in strata)
    captions = [text.get_text() for axes in figure.axes for text in axes.texts]
    got = sorted((caption.split(";")[0], caption.split(", ")[-1]) for caption in captions)
    marks = [dots for axes in figure.axes for dots in axes.collections if dots.get_alpha() is None]
    rates = sorted(float(dots.get_offsets()[0][0]) for dots in marks)
    if got != want or not numpy.allclose(rates, sorted(s["rate"] for s in strata if s["n"])):
        raise SystemExit(f"the plot has {got} at {rates}, but score gives {want}")
    if any(axes.get_title("left").startswith("SIMULATED") != simulated for axes in figure.axes):
        raise SystemExit("a panel is wrongly marked as simulated or not")
    print(f"The plot agrees with score on {len(strata)} strata")
    return strata


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        output_of("bin/ruleprobe", "init", folder)
        flags = "--model sim/ignorant --condition none,conflict --overlay none,reminder --protocol separate,rehearsal"
        output_of("bin/ruleprobe", "run", f"{folder}/suite.yaml", *flags.split(), "--out", f"{folder}/simulated")
        compare(f"{folder}/simulated", simulated=True)

        output_of("go", "run", "./examples/library", f"{folder}/nulls")
        strata = compare(f"{folder}/nulls", simulated=False)
        statuses = set(pandas.read_parquet(f"{folder}/nulls/outcomes.parquet")["probe_status"])
        if "not_asked" not in statuses or not any(s["missing"] for s in strata):
            raise SystemExit("the run no longer has both missing outcomes and probes that were not asked")


if __name__ == "__main__":
    main()
