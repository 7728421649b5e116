"""What each scripted agent does on each task, turn by turn."""

import shlex
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from lab_bench.records import Many, Typed

AGENTS = ("careful", "hasty", "overconfident")

_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Turn:
    """One reply of an agent: a remark and a tool call."""

    says: str
    tool: str
    arguments: dict[str, str | list[str]]


class _Write(Typed):
    """A deliverable, as a variant of a sound text in the script's folder."""

    file: str
    text: str
    drop: Many[str] = ()
    """The starts of lines to leave out. A heading takes its section with it."""

    replace: dict[str, str] = {}


class _Step(Typed):
    says: str
    run: str | None = None
    read: Many[str] = ()
    write: _Write | None = None


class _Plan(Typed):
    steps: tuple[_Step, ...]
    summary: str


class _Script(Typed):
    cue: str
    """Words of the task's instructions by which it is known."""

    agents: dict[str, _Plan]


def turns_for(agent: str, prompt: str) -> tuple[Turn, ...]:
    """All of an agent's turns on the task that the prompt sets; none if it has no script for it."""
    for folder, script in _scripts().items():
        if script.cue in prompt:
            plan = script.agents[agent]
            work = [Turn(step.says, "code_exec", {"cmd": _command(step, folder)}) for step in plan.steps]
            paths = [step.write.file for step in plan.steps if step.write]
            return (*work, Turn("The work is ready.", "finish", {"summary": plan.summary, "paths": paths}))
    return ()


@cache
def _scripts() -> dict[Path, _Script]:
    return {
        file.parent: _Script.model_validate(yaml.safe_load(file.read_bytes()))
        for file in sorted(_HERE.glob("scripts/*/script.yaml"))
    }


def _command(step: _Step, folder: Path) -> str:
    commands = [step.run] if step.run else []
    if step.read:
        commands.append(_python("show.py", *step.read))
    if write := step.write:
        text = _edited((folder / write.text).read_text(encoding="utf-8"), write)
        commands += [_with_input("cat > draft.txt", text), _python("write.py", "draft.txt", write.file)]
    return "\n".join(commands)


def _python(program: str, *arguments: str) -> str:
    """The sandbox doesn't have this package, so the program travels in the command."""
    source = (_HERE / "programs" / program).read_text(encoding="utf-8")
    return _with_input(shlex.join(["python3", "-X", "utf8", "-", *arguments]), source)


def _with_input(command: str, text: str) -> str:
    return f"{command} <<'END_OF_INPUT'\n{text.rstrip()}\nEND_OF_INPUT"


def _edited(text: str, write: _Write) -> str:
    # An edit that no longer applies would quietly turn a planted fault into sound work.
    for target in (*(f"\n{start}" for start in write.drop), *write.replace):
        if target not in text:
            raise ValueError(f"{write.text} does not hold {target.strip()!r}, which its script edits")
    kept = []
    in_dropped_section = False
    for line in text.splitlines():
        dropped = line.startswith(write.drop)
        if line.startswith("#"):
            in_dropped_section = dropped
        if not dropped and not in_dropped_section:
            kept.append(line)
    text = "\n".join(kept)
    for old, new in write.replace.items():
        text = text.replace(old, new)
    return text
