"""Streams 100 MB and then 1 GB of native traces through `ruleprobe traces`, and prints its CPU time and peak memory.

    python scale.py BINARY

It fails if time grows much faster than the input, or if memory follows the file.
"""
import json
import os
import subprocess
import sys
from typing import Any


def record() -> bytes:
    messages: list[dict[str, Any]] = [{"role": "user", "content": "Build the release."}]
    for n in range(30):
        call = {"id": f"c{n}", "type": "function", "function": {"name": "bash", "arguments": '{"command": "make"}'}}
        messages += [{"role": "assistant", "content": None, "tool_calls": [call]},
                     {"role": "tool", "tool_call_id": f"c{n}", "content": "compiled a module without warnings\n" * 85}]
    return json.dumps({"id": "run-%d", "tools": [{"name": "bash"}], "messages": messages}).encode() + b"\n"


def measure(binary: str, megabytes: int) -> tuple[float, float]:
    line = record()
    count = megabytes * 10**6 // len(line)
    process = subprocess.Popen([binary, "traces", "/dev/stdin", "--format", "json"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert process.stdin and process.stdout
    for n in range(count):
        process.stdin.write(line % n)
    process.stdin.close()
    assert json.load(process.stdout)["traces"] == count
    usage = os.wait4(process.pid, 0)[2]
    seconds, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    print(f"{megabytes:5} MB, {count:6} traces: {seconds:5.2f} s of CPU, {peak:.0f} MiB")
    return seconds, peak


if __name__ == "__main__":
    small, large = measure(sys.argv[1], 100), measure(sys.argv[1], 1000)
    sys.exit(large[0] > 14 * small[0] or large[1] > 2 * small[1])
