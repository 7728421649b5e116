"""The workspace's files, as archives: the home folder, its user, and the sources."""

import io
import tarfile
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO

import docker
from docker.errors import NotFound

from lab_bench.errors import InputError

WORKSPACE = "/home/user"
UID = 1000
_ACCOUNTS = {"passwd": f"user:x:{UID}:{UID}::{WORKSPACE}:/bin/bash", "group": f"user:x:{UID}:"}


def write_sources(files: Mapping[str, Path], target: IO[bytes], folder: str = "documents") -> None:
    """Write an archive of `folder`, owned by root, that holds the files under the given names."""
    root = PurePosixPath(folder)
    for name in files:
        if name.startswith("/") or "\0" in name or {"", ".", ".."} & set(name.split("/")):
            raise InputError(f"The source name {name!r} must be a plain path inside documents/. Rename it.")
    folders = {root / parent for name in files for parent in PurePosixPath(name).parents} | {root}
    with tarfile.open(fileobj=target, mode="w") as archive:
        for path in sorted(folders - {PurePosixPath(".")}):
            archive.addfile(_entry(str(path), 0o755, tarfile.DIRTYPE))
        for name, source in sorted(files.items()):
            # Not 0o444: `cp` keeps the mode, and the agent could not edit its own copy of a source.
            entry = _entry(str(root / name), 0o644)
            try:
                content = source.open("rb")
            except OSError as error:
                raise InputError(f"{source}: {error.strerror}. Make this source readable.") from error
            with content:
                entry.size = source.stat().st_size
                archive.addfile(entry, content)
    target.seek(0)


def put_sources(api: docker.APIClient, container: str, files: Mapping[str, Path]) -> None:
    with tempfile.TemporaryFile() as archive:
        write_sources(files, archive)
        api.put_archive(container, WORKSPACE, archive)


def adapt_image(api: docker.APIClient, container: str) -> None:
    """Give a container of any image what our Dockerfile gives: the workspace, and a name for UID 1000."""
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        # In a sticky folder of root's, the agent can write but can't rename root's documents/.
        archive.addfile(_entry(WORKSPACE.lstrip("/"), 0o1777, tarfile.DIRTYPE))
        for name, account in _ACCOUNTS.items():
            lines = _read(api, container, f"/etc/{name}").splitlines()
            if not any(line.split(b":")[2:3] == [b"%d" % UID] for line in lines):
                text = b"\n".join([*lines, account.encode(), b""])
                entry = _entry(f"etc/{name}", 0o644)
                entry.size = len(text)
                archive.addfile(entry, io.BytesIO(text))
    api.put_archive(container, "/", content.getvalue())


def _read(api: docker.APIClient, container: str, path: str) -> bytes:
    with suppress(NotFound):
        chunks, _ = api.get_archive(container, path)
        with tarfile.open(fileobj=io.BytesIO(b"".join(chunks))) as archive:
            entry = archive.getmembers()[0]
            if entry.isfile() and (content := archive.extractfile(entry)):
                return content.read()
    return b""


def _entry(name: str, mode: int, kind: bytes = tarfile.REGTYPE) -> tarfile.TarInfo:
    entry = tarfile.TarInfo(name)
    # Python's zipfile refuses a file dated before 1980.
    entry.mode, entry.type, entry.mtime = mode, kind, int(time.time())
    return entry
