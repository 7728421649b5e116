"""Putting a task's sources into the current sandbox, whichever provider runs it."""

import io
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path

from inspect_ai.util import SandboxEnvironment, sandbox

from lab_bench.sandbox.engine import SandboxFault, connect, faults, in_thread
from lab_bench.sandbox.provider import current_lab_docker
from lab_bench.sandbox.workspace import adapt_image, put_sources, write_sources

# Shared with the pod's second container in sandbox/helm-values.yaml, which alone can write to documents/.
_INBOX = "/lab-inbox"
_HAND_OVER = """
mv "$1" "$1.ready" || exit
until [ -e "$1.status" ]; do sleep 0.2; done
cat "$1.errors" >&2
exit "$(cat "$1.status")"
"""
_UNPACK = 'mkdir -p documents && tar -x --no-same-owner -f "$1" -C documents && rm "$1"'
_UNPACK_SECONDS = 600


async def place_sources(files: Mapping[str, Path]) -> None:
    """Copy the files, in one archive, to `documents/` in the workspace. Keys are relative POSIX names."""
    if ours := current_lab_docker():
        await (await ours.container()).put_sources(files)
    elif container := await _docker_container(sandbox()):
        with faults("copying the sources"):
            await in_thread(lambda: _through_engine(container, files))
    else:
        await _through_inspect(sandbox(), files)


async def _docker_container(environment: SandboxEnvironment) -> str | None:
    with suppress(NotImplementedError):
        connection = await environment.connection()
        if connection.type == "docker":
            return connection.container
    return None


def _through_engine(container: str, files: Mapping[str, Path]) -> None:
    with closing(connect()) as api:
        adapt_image(api, container)
        put_sources(api, container, files)


async def _through_inspect(environment: SandboxEnvironment, files: Mapping[str, Path]) -> None:
    archive = io.BytesIO()
    await in_thread(lambda: write_sources(files, archive, folder="."))
    in_pod = (await environment.exec(["test", "-d", _INBOX])).success
    path, code = (f"{_INBOX}/sources", _HAND_OVER) if in_pod else ("sources.tar", _UNPACK)
    await environment.write_file(path, archive.getvalue())
    result = await environment.exec(
        ["sh", "-c", code, "sh", path], timeout=_UNPACK_SECONDS, timeout_retry=False
    )
    if not result.success:
        raise SandboxFault(f"The sources could not be unpacked in the sandbox: {result.stderr.strip()}")
