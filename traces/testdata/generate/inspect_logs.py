"""Writes Inspect AI logs of a scripted agent, and what its model was really given at each call.

    pip install inspect-ai
    python inspect_logs.py OUT
"""
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from inspect_ai import Task, eval
from inspect_ai.agent import AgentState, as_tool, react
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.log._recorders.chunked.convert import convert_eval_logs_to_chunked
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageUser,
    ContentImage,
    ContentText,
    GenerateConfig,
    ModelOutput,
    ModelUsage,
    get_model,
)
from inspect_ai.scorer import model_graded_qa
from inspect_ai.tool import Tool, ToolCall, ToolChoice, ToolError, ToolInfo, tool

PIXEL = ("data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmM"
         "IQAAAABJRU5ErkJggg==")
SCRIPT: list[list[tuple[str, dict[str, str]]]] = [
    [("shell", {"command": "ls"}), ("shell", {"command": "cat absent"})],
    [("auditor", {"input": "Is out/ complete?"})],
    [("shell", {"command": "ls out # " + "a long command " * 10})],
    [],
    [("shell", {"command": "make"})],
    [("shell", {"command": "./evaluate"})],
    [("submit", {"answer": "built"})],
]
given: list[dict[str, Any]] = []


@tool  # type: ignore[untyped-decorator, unused-ignore]
def shell() -> Tool:
    async def execute(command: str) -> str:
        """Run a command.

        Args:
            command: The command to run.
        """
        if "absent" in command:
            raise ToolError("no such file")
        return f"output of {command}\n" + "filler " * 20
    return execute


def usage(output: ModelOutput) -> ModelOutput:
    output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
    return output


def agent_model(messages: list[ChatMessage], tools: list[ToolInfo], _: ToolChoice, __: GenerateConfig) -> ModelOutput:
    step = len(given)
    given.append({"tools": [t.name for t in tools], "turns": [
        {"role": m.role, "text": f"Error: {m.error.message}" if getattr(m, "error", None) else m.text,
         "calls": [c.id for c in getattr(m, "tool_calls", None) or []]} for m in messages]})
    output = ModelOutput.from_content("agent", f"Step {step + 1}.")
    output.message.tool_calls = [ToolCall(f"c{step}_{i}", name, dict(args)) for i, (name, args) in enumerate(SCRIPT[step])] or None
    return usage(output)


def grader_model(*_: object) -> ModelOutput:
    return usage(ModelOutput.from_content("grader", "It matches GOLD-ANSWER. GRADE: C"))


async def compact(state: AgentState) -> bool | AgentState:
    """Elides the old results after the fifth call, and replaces all with a summary after the sixth."""
    if len(given) == 5:
        state.messages = [m.model_copy(update={"content": "(elided)", "id": None}) if m.role == "tool" and m is not state.messages[-1]
                          else m for m in state.messages]
    if len(given) == 6:
        state.messages = [state.messages[0], ChatMessageUser(content="Summary: the evaluator passed.")]
    return state


def main(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    prompt: list[ChatMessage] = [
        ChatMessageUser(content="An example: say hello."), ChatMessageAssistant(content="Hello."),
        ChatMessageUser(content=[ContentText(text="Build what this shows."), ContentImage(image=PIXEL)])]
    auditor = react(name="auditor", description="Checks files.", prompt="You audit.", tools=[shell()], submit=False)
    task = Task(name="release", dataset=[Sample(id=7, input=prompt, target="GOLD-ANSWER", metadata={"secret": "GOLD-ANSWER"})],
                solver=react(prompt="Never delete out/.", tools=[shell(), as_tool(auditor)], on_continue=compact),
                scorer=model_graded_qa(model=get_model("mockllm/grader", custom_outputs=grader_model)))
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        log = eval(task, model=get_model("mockllm/agent", custom_outputs=agent_model), log_dir="logs", display="none")[0]
        assert log.status == "success" and len(given) == len(SCRIPT), log.error
        shutil.copy(log.location, out / "release.eval")
        write_eval_log(read_eval_log(log.location), "release.json")
        (out / "release.json").write_text(json.dumps(json.loads(Path("release.json").read_text()), separators=(",", ":")))
        convert_eval_logs_to_chunked(log.location, "chunked", chunk_size=3, attachments_chunk_bytes=500)
        shutil.copy(next(Path("chunked").glob("*.eval")), out / "release.chunked.eval")
    (out / "given.json").write_text(json.dumps(given) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
