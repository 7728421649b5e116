"""Inspect agents for lab-bench: two versions of one that needs no model, and one that uses yours."""

from inspect_ai.agent import Agent, AgentState, agent, react
from inspect_ai.tool import Tool
from inspect_ai.util import sandbox

TERMS = ("The annual rent is", "The term ends on", "The deposit is")


def extractor(pattern: str) -> Agent:
    """Copies the last statement of each term in the documents that match the pattern."""

    async def execute(state: AgentState) -> AgentState:
        text = (await sandbox().exec(["sh", "-c", f"cat documents/{pattern}"])).stdout
        latest = {
            term: line[line.index(term) :] for line in text.splitlines() for term in TERMS if term in line
        }
        # What stands in the workspace under a deliverable's name when the agent returns is submitted.
        await sandbox().write_file("terms.md", "\n\n".join(latest.values()))
        return state

    return execute


@agent
def v1() -> Agent:
    """Reads the lease, and overlooks the email that varies it."""
    return extractor("*.txt")


@agent
def v2() -> Agent:
    """Reads every document."""
    return extractor("*")


@agent
def careful_reader(tools: list[Tool]) -> Agent:
    """An agent that takes `tools` is given `code_exec`, `view_image`, `finish` and `abandon`."""
    return react(
        prompt="Read every document before you write. Check each figure against its source, then call `finish`.",
        tools=tools,
        submit=False,
    )
