"""An MCP server whose tools count, fail, hang and die."""
import json
import os
import sys
import time
from typing import Any

count = 0


def call(name: str) -> dict[str, Any]:
    global count
    if name == "refuse":
        return {"error": {"code": -32602, "message": "no such ticket"}}
    if name == "die":
        sys.exit("the desk burnt down")
    if name == "hang":
        time.sleep(20)
    count += 1
    with open("/state/count", "w") as state:
        state.write(str(count))
    return {"result": {"content": [{"type": "text", "text": os.urandom(8).hex() if name == "draw" else str(count)}]}}


for line in sys.stdin:
    request = json.loads(line)
    answer: dict[str, Any] = {"error": {"code": -32601, "message": "unknown method"}}
    if request["method"] == "initialize":
        answer = {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "desk", "version": "1"}}}
    elif request["method"] == "tools/list":
        answer = {"result": {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in ("count", "draw", "refuse", "hang", "die")]}}
    elif request["method"] == "tools/call":
        answer = call(request["params"]["name"])
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
