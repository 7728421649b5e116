"""Running one command in a container, and telling its failures from Docker's."""

import itertools
import math
import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import anyio

from lab_bench.sandbox.container import AGENT, PROCESSES, Container, script
from lab_bench.sandbox.engine import ENGINE_SECONDS, SandboxFault, faults, in_thread
from lab_bench.sandbox.output import Output
from lab_bench.sandbox.stream import STDOUT, Stream

FLOOD_BYTES = 256 << 20
"""A command is killed when it has printed this much more than is kept."""

_SPARE_PROCESSES = 32
_STARTS = 3
_CLEARED = b"[The sandbox could start no more processes, so those left by earlier commands were killed.]\n"
_marks = itertools.count(1_000_000)


@dataclass(frozen=True)
class Command:
    words: Sequence[str]
    folder: str
    input: bytes
    env: Mapping[str, str]
    timeout: float | None
    output_limit: int


@dataclass(frozen=True)
class Result:
    status: int | Literal["timed out", "flooded"]
    """The exit status, or why we killed the command."""
    stdout: Output
    stderr: Output


async def run(container: Container, command: Command) -> Result:
    """Run a command to its end or its time limit. Raises `SandboxFault` if Docker fails."""
    if any("\0" in text for text in (*command.words, command.folder, *command.env, *command.env.values())):
        # Python's own wording, which Inspect knows as a mistake of the model's.
        raise ValueError("embedded null byte")
    for attempt in range(_STARTS):
        execution = _Execution(container, command)
        if attempt:
            execution.stderr.feed(_CLEARED)
        if result := await execution.run():
            return result
        # In a live container, what keeps a command from starting is the agent's own processes.
        await container.ask("all")
        await anyio.sleep(0.2 * (attempt + 1))
    raise SandboxFault(
        f"Docker could not start a command in {container.name}. {execution.preamble.text()}".strip()
    )


class _Execution:
    """One try at a command, through runner.sh."""

    def __init__(self, container: Container, command: Command) -> None:
        self._container = container
        self._command = command
        self._mark = str(next(_marks))
        self._token = secrets.token_hex(12)
        self.preamble = Output(self._token, 2000)
        self.stdout = Output(self._token, command.output_limit)
        self.stderr = Output(self._token, command.output_limit)

    async def run(self) -> Result | None:
        """The result, or None if the command never started."""
        with faults("starting a command"):
            exec_id, stream = await in_thread(self._open)
        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._send, stream)
                ending = await self._receive(stream)
                tasks.cancel_scope.cancel()
        except anyio.get_cancelled_exc_class():
            with anyio.move_on_after(5, shield=True), suppress(SandboxFault):
                await self._container.ask(self._mark)
            raise
        finally:
            stream.close()

        if self.preamble.status != 0:
            if ending == "timed out":
                # It may yet start, so a second try could run it twice.
                raise SandboxFault(f"Docker took over {ENGINE_SECONDS} seconds to start a command.")
            return None
        if ending == "closed":
            return Result(await self._status_of_runner(exec_id), self.stdout, self.stderr)
        if isinstance(ending, str) and not await self._container.ask(self._mark) and ending == "timed out":
            # Some runtimes don't show the mark.
            await self._container.ask("all")
        return Result(ending, self.stdout, self.stderr)

    def _open(self) -> tuple[str, Stream]:
        command, api = self._command, self._container.api
        numbers = (len(command.words) + 2, len(command.input), PROCESSES - _SPARE_PROCESSES)
        exec_id = api.exec_create(
            self._container.name,
            [*script("runner"), self._mark, self._token, *map(str, numbers)],
            stdin=True,
            user=AGENT,
            workdir="/",
            environment=dict(command.env),
        )["Id"]
        return exec_id, Stream(api.exec_start(exec_id, socket=True))

    async def _send(self, stream: Stream) -> None:
        # On standard input, so that a command too long for Linux fails as a command and not as Docker.
        words = (self._command.folder, *self._command.words, self._token)
        await stream.send("".join(f"{word}\0" for word in words).encode(errors="replace"))
        await stream.send(self._command.input)

    async def _receive(self, stream: Stream) -> int | Literal["timed out", "flooded", "closed"]:
        """Read up to the runner's reports, since a background process may keep the streams open."""
        with anyio.move_on_after(ENGINE_SECONDS) as clock:
            while self.stdout.status is None or self.stderr.status is None:
                if (frame := await stream.receive()) is None:
                    return "closed"
                source, data = frame
                if source != STDOUT:
                    self.stderr.feed(data)
                elif self.preamble.status is not None:
                    self.stdout.feed(data)
                else:
                    self.stdout.feed(self.preamble.feed(data))
                    if self.preamble.status is not None:
                        # The command is not charged for the time that the engine took to start it.
                        timeout = self._command.timeout
                        clock.deadline = math.inf if timeout is None else anyio.current_time() + timeout
                if max(self.stdout.size, self.stderr.size) > self._command.output_limit + FLOOD_BYTES:
                    return "flooded"
            return self.stdout.status
        return "timed out"

    async def _status_of_runner(self, exec_id: str) -> int:
        """The output ended with no report: either the command killed its runner, or Docker failed."""
        for pause in (0, 0.1, 0.5, 2):
            await anyio.sleep(pause)
            with faults("asking how a command ended"):
                state = await in_thread(lambda: self._container.api.exec_inspect(exec_id))
            # A dying container also kills the runner, so the status counts only if the keeper still answers.
            await self._container.ask("ping")
            # Only death by a signal: the engine reports a broken connection as status 126.
            if not state["Running"] and (state["ExitCode"] or 0) > 128:
                return int(state["ExitCode"])
        raise SandboxFault("Docker lost the connection to a running command.")
