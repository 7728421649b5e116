"""The protocol's agent, and the closed-book mode that does without it."""

import re
from dataclasses import dataclass

from inspect_ai.agent import AgentState, react
from inspect_ai.model import (
    ChatMessage,
    ChatMessageSystem,
    ChatMessageUser,
    CompactionSummary,
    Model,
    get_model,
)
from inspect_ai.tool import ToolInfo
from inspect_ai.util import suspend_turn_limit

from lab_bench.agent.prompt import template
from lab_bench.agent.settings import AgentSettings
from lab_bench.agent.submission import REPLY_FILE
from lab_bench.agent.tools import Desk, Ending
from lab_bench.agent.workspace import Handed
from lab_bench.taskset.model import LabTask

WARN_AT = (20, 10, 5, 3, 2, 1)
"""The agent is warned when this many turns are left."""

_SUMMARY_TRIES = 3
# Inspect hands back the summary only inside its own framing.
_EMPTY_SUMMARY = re.compile(r"from the user:\s*Please continue")
_REFUSED = Ending("refused", "The model refused the assignment.")


@dataclass(frozen=True)
class Job:
    """One attempt, as an agent is given it."""

    task: LabTask
    state: AgentState
    """The conversation. It starts with the task's prompt."""

    settings: AgentSettings
    window: int
    vision: bool

    def desk(self) -> Desk:
        return Desk(self.task.spec.deliverables, self.settings.command_seconds, vision=self.vision)


class _Summary(CompactionSummary):
    """A summary is not a turn, and an empty one is not accepted in place of the history."""

    async def compact(
        self, model: Model, messages: list[ChatMessage], tools: list[ToolInfo]
    ) -> tuple[list[ChatMessage], ChatMessageUser | None]:
        for _ in range(_SUMMARY_TRIES):
            with suspend_turn_limit():
                compacted, summary = await super().compact(model, messages, tools)
            if summary and not _EMPTY_SUMMARY.search(summary.text):
                return compacted, summary
        raise RuntimeError(f"the model gave an empty summary of its context {_SUMMARY_TRIES} times")


async def lab_agent(job: Job) -> Ending:
    desk, turns, limit = job.desk(), 0, job.settings.max_turns

    async def after_turn(state: AgentState) -> bool | str:
        nonlocal turns
        turns += 1
        if desk.ending or turns >= limit:
            return False
        notes = []
        if state.output.stop_reason == "max_tokens":
            notes.append("Your reply was cut off at its length limit. Write long files in several parts.")
        if not state.output.message.tool_calls:
            notes.append(
                "Nobody will reply. Carry on with the tools, and call `finish` when the work is ready."
            )
        if (left := limit - turns) in WARN_AT:
            remaining = "This is your last turn" if left == 1 else f"You have {left} turns left"
            notes.append(
                f"{remaining}. Work that you have not submitted with `finish` by then counts for nothing."
            )
        return " ".join(notes) or True

    summary = _Summary(
        threshold=max(int(job.settings.compact_at * job.window), 2),
        memory=False,
        prompt=template("summary").template,
    )
    job.state.messages.insert(0, ChatMessageSystem(content=template("system").substitute(max_turns=limit)))
    state = await react(
        prompt=None, tools=desk.tools(), submit=False, on_continue=after_turn, compaction=summary
    )(job.state)
    if desk.ending:
        return desk.ending
    if state.output.stop_reason == "content_filter":
        return _REFUSED
    if turns >= limit:
        return Ending("limit_reached", f"The limit of {limit} turns was reached.")
    return Ending(
        "incomplete", "The conversation overflowed the model's window. Set agent.context_window in a profile."
    )


async def closed_book(job: Job) -> Ending:
    output = job.state.output = await get_model().generate(job.state.messages)
    job.state.messages.append(output.message)
    if output.stop_reason == "content_filter":
        return _REFUSED
    if output.stop_reason in ("max_tokens", "model_length"):
        return Ending("incomplete", "The reply was cut off. Raise max_tokens.")
    return Ending("submitted", handed=Handed({REPLY_FILE: output.completion.encode(errors="replace")}, ()))
