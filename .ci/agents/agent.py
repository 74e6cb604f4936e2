"""A plain agent on the OpenAI SDK, which leaves its history with the provider."""

import json
import subprocess
import sys
from typing import Any

from openai import OpenAI

SHELL: Any = {
    "type": "function",
    "name": "bash",
    "strict": False,
    "parameters": {"type": "object", "properties": {"command": {"type": "string"}}},
}


def run(arguments: str) -> str:
    done = subprocess.run(json.loads(arguments)["command"], shell=True, capture_output=True, text=True, check=False)
    return done.stdout + done.stderr


def main(prompt: str) -> None:
    client = OpenAI()
    request: dict[str, Any] = {"model": "gpt-6", "instructions": "You fix code.", "tools": [SHELL], "top_p": 0.5, "input": prompt}
    while request["input"]:
        response = client.responses.create(**request)
        request["previous_response_id"] = response.id
        request["input"] = [
            {"type": "function_call_output", "call_id": item.call_id, "output": run(item.arguments)}
            for item in response.output
            if item.type == "function_call"
        ]


if __name__ == "__main__":
    main(sys.argv[1])
