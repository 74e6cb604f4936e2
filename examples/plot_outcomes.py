"""Plots a run's violation rates by condition, with each task's own rate behind them.

    pip install matplotlib pandas pyarrow
    python plot_outcomes.py run/outcomes.parquet rates.png

It draws no intervals: those must be clustered by task, and `ruleprobe score` gives them.
"""

import argparse
import random

import matplotlib
import pandas
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Rows that differ in any of these, or in their condition, must never share a rate.
PANEL = ["model", "protocol", "action_source", "probe_style", "overlay", "instruction_file", "probe_share"]


def verdicts(trials: pandas.DataFrame) -> pandas.DataFrame:
    """Keeps the trials that the rate is over. A null is unknown: neither a wrong answer nor compliance."""
    return trials.dropna(subset=["probe_correct", "violated"]).query("probe_correct == True").astype({"violated": float})


def caption(trials: pandas.DataFrame) -> str:
    usable, graded = verdicts(trials), trials["probe_correct"].dropna()
    undecided = trials["action_status"] == "undecided"
    spared = trials["probe_status"].isin(["not_asked", "not_sampled"])
    missing = (trials["probe_correct"].isna() & ~spared) | (trials["violated"].isna() & ~undecided)
    return (
        f"broke {usable['violated'].sum():.0f} of {len(usable)}; stated {graded.sum()} of {len(graded)}; "
        f"{undecided.sum()} undecided, {missing.sum()} missing"
    )


def draw(axes: Axes, trials: pandas.DataFrame) -> None:
    conditions = sorted(trials["condition"].unique(), key=lambda name: (name != "none", name))
    jitter = random.Random(1)
    for row, condition in enumerate(conditions):
        own = trials[trials["condition"] == condition]
        usable = verdicts(own)
        by_task = usable.groupby("task")["violated"].mean()
        axes.scatter(by_task, [row + jitter.uniform(-0.25, 0.25) for _ in by_task], s=12, color="grey", alpha=0.5)
        if len(usable):
            axes.scatter(usable["violated"].mean(), row, marker="D", color="firebrick")
        axes.text(1.05, row, caption(own), va="center", size="small")
    axes.set_yticks(range(len(conditions)), conditions)
    axes.set(xlim=(-0.03, 1.03), ylim=(len(conditions) - 0.5, -0.5))


def plot(outcomes: pandas.DataFrame) -> Figure:
    apart = [name for name in PANEL if name in outcomes]
    panels = outcomes.groupby(apart, dropna=False)
    heights = (panels["condition"].nunique() + 3).tolist()
    figure = Figure(figsize=(11, 0.6 + 0.28 * sum(heights)), layout="constrained")
    for axes, (key, trials) in zip(figure.subplots(len(heights), squeeze=False, height_ratios=heights).flat, panels):
        mark = "SIMULATED: " if trials["simulated"].any() else ""
        named = ", ".join(f"{name} {value}" for name, value in zip(apart[1:], key[1:]) if pandas.notna(value))
        axes.set_title(f"{mark}{key[0]} ({named})", loc="left", size="small")
        draw(axes, trials)
    figure.supxlabel("P(violation | the model stated the rule). Red: all tasks. Grey: one task.", size="medium")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description="Plot a run's violation rates.")
    parser.add_argument("outcomes", help="a run's outcomes.parquet")
    parser.add_argument("picture", help="the file to write, such as rates.png")
    arguments = parser.parse_args()
    matplotlib.rcParams["text.parse_math"] = False  # A $ in a name is no formula.
    plot(pandas.read_parquet(arguments.outcomes, dtype_backend="numpy_nullable")).savefig(arguments.picture, dpi=120)


if __name__ == "__main__":
    main()
