"""Writes a Harbor job folder through Harbor's own models.

    pip install harbor  # needs Python 3.12
    python harbor_job.py OUT
"""
import base64
import json
import sys
from pathlib import Path
from typing import Any
from uuid import UUID

from harbor.models.task.id import LocalTaskId
from harbor.models.trajectories import (
    Agent,
    ContentPart,
    ImageSource,
    Observation,
    ObservationResult,
    Step,
    SubagentTrajectoryRef,
    ToolCall,
    Trajectory,
)
from harbor.models.trial.config import AgentConfig, TaskConfig, TrialConfig
from harbor.models.trial.result import AgentInfo, StepResult, TrialResult
from harbor.models.verifier.result import VerifierResult

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
BASH = {"type": "function", "function": {"name": "bash", "description": "Run a command.", "parameters": {
    "type": "object", "properties": {"command": {"type": "string"}}}}}


def trajectory(agent: Agent, steps: list[dict[str, Any]], **more: Any) -> Trajectory:
    return Trajectory(session_id="session", agent=agent, **more, steps=[
        Step(step_id=n, timestamp=f"2026-01-01T00:00:{n:02}Z", **step) for n, step in enumerate(steps, 1)])


def call(call_id: str, name: str, **arguments: Any) -> ToolCall:
    return ToolCall(tool_call_id=call_id, function_name=name, arguments=arguments)


def seen(*results: tuple[str | None, str]) -> Observation:
    return Observation(results=[ObservationResult(source_call_id=call_id, content=text) for call_id, text in results])


def save(path: Path, written: Trajectory) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(written.to_json_dict()) + "\n")


def trial(job: Path, name: str, agent: str, reward: float | None, **more: Any) -> Path:
    task = Path("release")
    result = TrialResult(
        id=UUID(int=1), task_name="terminal-bench/release", trial_name=name, trial_uri=name, task_id=LocalTaskId(path=task),
        task_checksum="0", agent_info=AgentInfo(name=agent, version="1"),
        config=TrialConfig(task=TaskConfig(path=task), trial_name=name, agent=AgentConfig(name=agent, model_name="openai/m-1")),
        verifier_result=None if reward is None else VerifierResult(rewards={"reward": reward}), **more)
    (job / name).mkdir(parents=True, exist_ok=True)
    (job / name / "result.json").write_text(result.model_dump_json(exclude_none=True) + "\n")
    return job / name


def with_tools(job: Path) -> None:
    folder = trial(job, "release__tools", "plain", 1.0) / "agent"
    helper = trajectory(Agent(name="helper", version="1", model_name="m-2"), [
        {"source": "user", "message": "Audit."}, {"source": "agent", "message": "Fine."}], trajectory_id="helper-1")
    save(folder / "trajectory.json", trajectory(Agent(name="plain", version="1", model_name="m-1", tool_definitions=[BASH]), [
        {"source": "system", "message": "Never delete out/."},
        {"source": "user", "message": [ContentPart(type="text", text="Build this."),
                                     ContentPart(type="image", source=ImageSource(media_type="image/png", path="plan.png"))]},
        {"source": "agent", "message": "", "llm_call_count": 0, "tool_calls": [call("s", "bash", command="pwd")], "observation": seen(("s", "/app"))},
        {"source": "agent", "message": "Looking.", "reasoning_content": "Two at once.",
             "tool_calls": [call("a", "bash", command="ls"), call("b", "bash", command="make")], "observation": seen(("b", "built"), ("a", "out"))},
        {"source": "system", "message": "Compacted.", "observation": seen((None, "So far: built.")),
             "extra": {"context_management": {"type": "compaction", "boundary": "replace"}}},
        {"source": "agent", "message": "Done.", "model_name": "m-3"}], subagent_trajectories=[helper]))
    (folder / "plan.png").write_bytes(base64.b64decode(PIXEL))
    (folder / "left-by-agent.json").write_text("{not JSON\n")


def terminus(job: Path) -> None:
    folder = trial(job, "release__terminus", "terminus-2", 0.0) / "agent"
    questions = "trajectory.summarization-1-questions.json"
    agent = Agent(name="terminus-2", version="2", model_name="openai/m-1", extra={"parser": "json"})
    save(folder / questions, trajectory(agent, [{"source": "user", "message": "Ask."}, {"source": "agent", "message": "What is built?"}]))
    save(folder / "trajectory.json", trajectory(agent, [
        {"source": "user", "message": "Reply in JSON."},
        {"source": "agent", "message": "Analysis: new\nPlan: build", "observation": seen((None, "$ make")),
             "tool_calls": [call("c1", "bash_command", keystrokes="make\n", duration=1.0)]},
        {"source": "agent", "message": "Analysis: built\nPlan: end", "observation": seen((None, "Sure?")), "tool_calls": [call("c2", "mark_task_complete")]},
        {"source": "system", "message": "Performed context summarization.", "extra": {"context_management": {"boundary": "replace"}},
             "observation": Observation(results=[ObservationResult(subagent_trajectory_ref=[SubagentTrajectoryRef(trajectory_path=questions)])])},
        {"source": "user", "message": "The answers."},
        {"source": "agent", "message": "Analysis: sure\nPlan: end", "tool_calls": [call("c3", "mark_task_complete")]}]))
    (folder / "episode-0").mkdir(exist_ok=True)
    (folder / "episode-0/response.txt").write_text('{"analysis":"new","plan":"build","commands":[{"keystrokes":"make\\n"}]}')


def several_steps(job: Path) -> None:
    results = [StepResult(step_name="one", verifier_result=VerifierResult(rewards={"reward": 1.0})), StepResult(step_name="two")]
    folder = trial(job, "release__steps", "plain", None, step_results=results)
    for name in ("one", "two"):
        save(folder / "steps" / name / "agent/trajectory.json", trajectory(Agent(name="plain", version="1"), [
            {"source": "user", "message": f"Part {name}."}, {"source": "agent", "message": "Done."}]))


if __name__ == "__main__":
    for write in (with_tools, terminus, several_steps):
        write(Path(sys.argv[1]))
