"""Reaching the Docker engine, and what is raised when that fails."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TypeVar

import anyio
import docker
from docker.errors import APIError, DockerException
from docker.utils import version_lt
from urllib3.exceptions import HTTPError

T = TypeVar("T")

ENGINE_SECONDS = 120
"""How long a busy engine may take over one request."""

ENGINE_ERRORS = (DockerException, HTTPError, OSError)
_OLDEST_API = "1.41"  # engine 20.10


class SandboxFault(RuntimeError):
    """The sandbox failed, through no fault of the agent.

    It is not Inspect's `SandboxUnavailableError`, a `TimeoutError` or another `OSError`. Inspect hands
    those to the model as a failed tool call, and the attempt would be scored.
    """


def connect(timeout: int = ENGINE_SECONDS) -> docker.APIClient:
    """A client of the engine that DOCKER_HOST or the current Docker context names."""
    return docker.from_env(timeout=timeout).api


def engine_problem() -> str | None:
    """Why no Docker engine can be used, or None if one can."""
    try:
        with closing(connect(timeout=5)) as api:
            version = api.version()
            transport = api.base_url
    except ENGINE_ERRORS as error:
        if "PermissionError" in str(error):
            return (
                "You may not use the Docker engine's socket. Join the docker group, or use rootless Docker."
            )
        return (
            f"No Docker engine answers ({explain(error)}). Install Docker or start it, and check DOCKER_HOST."
        )
    if transport.endswith(("//ssh", "//localnpipe")):
        return "The Docker engine must be reached by a Unix socket or TCP. Forward its socket, or use WSL."
    if version_lt(version["ApiVersion"], _OLDEST_API):
        return f"Docker engine {version['Version']} is too old. Install 20.10 or later."
    if version["Os"] != "linux":
        return "The Docker engine runs Windows containers. Switch it to Linux containers."
    return None


def explain(error: BaseException) -> str:
    """The cause in a few words, without the layers of HTTP client around it."""
    if isinstance(error, APIError):
        return str(error.explanation or error)
    cause = error.__cause__ or error.__context__
    if cause is not None:
        return explain(cause)
    return getattr(error, "strerror", None) or str(error) or type(error).__name__


@contextmanager
def faults(doing: str) -> Iterator[None]:
    try:
        yield
    except ENGINE_ERRORS as error:
        raise SandboxFault(f"Docker failed while {doing}: {explain(error)}") from error


async def in_thread(work: Callable[[], T]) -> T:
    """Run a blocking call outside the shared pool of threads, which a run's other work may have filled."""
    return await anyio.to_thread.run_sync(work, limiter=anyio.CapacityLimiter(1))
