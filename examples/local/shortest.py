"""Print the shortest runs that call a tool from a tau-bench results file, in the same format.

usage: shortest.py RESULTS.json COUNT
"""
import json
import sys
from pathlib import Path
from typing import Any


def shortest(runs: list[dict[str, Any]], count: int) -> list[dict[str, Any]]:
    with_calls = [run for run in runs if any(message["role"] == "tool" for message in run["traj"])]
    return sorted(with_calls, key=lambda run: len(json.dumps(run["traj"])))[:count]


if __name__ == "__main__":
    if len(sys.argv) != 3 or not sys.argv[2].isdigit():
        sys.exit(__doc__)
    json.dump(shortest(json.loads(Path(sys.argv[1]).read_bytes()), int(sys.argv[2])), sys.stdout)
