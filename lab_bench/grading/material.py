"""Read what graders are shown: deliverables, sources and the reference answer."""

from collections.abc import Mapping
from dataclasses import dataclass

import anyio

from lab_bench.documents import Block, Document, ReaderError, UnreadableError, read_isolated
from lab_bench.documents.model import ReaderUnavailableError
from lab_bench.grading.model import DeliverableText
from lab_bench.records import digest
from lab_bench.taskset.model import LabTask, TaskFile

INSTRUCTIONS = "task instructions"
"""The name under which the instructions stand among the sources."""

_FILES_AT_ONCE = 8


@dataclass(frozen=True)
class Deliverable:
    """A submitted file with something in it."""

    accepted: Document
    markup: Document

    @property
    def name(self) -> str:
        return self.accepted.name


@dataclass(frozen=True)
class Delivered:
    usable: tuple[Deliverable, ...]
    texts: tuple[DeliverableText, ...]
    """Of every file, usable or not."""


EMPTY = "the file is empty"


async def read_deliverables(files: Mapping[str, bytes]) -> Delivered:
    """A file that is itself at fault counts as absent. `ReaderError`, which is our fault, is raised."""
    usable, texts = [], []
    for name, data in sorted(files.items()):
        text, warnings, unusable = "", tuple[str, ...](), None if data.strip() else EMPTY
        try:
            if not unusable:
                accepted = await read_isolated(data, name, "accepted")
                markup = await read_isolated(data, name, "markup")
                text, warnings = accepted.text, tuple(dict.fromkeys(accepted.warnings + markup.warnings))
                if markup.text.strip():
                    usable.append(Deliverable(accepted, markup))
                else:
                    unusable = "the file has no text that can be read" if warnings else EMPTY
        except UnreadableError as error:
            unusable = str(error)
        except ReaderError as error:
            raise ReaderError(f"{name} could not be read: {error}") from error
        texts.append(
            DeliverableText(
                name=name, fingerprint=digest(data), text=text, warnings=warnings, unusable=unusable
            )
        )
    return Delivered(tuple(usable), tuple(texts))


async def read_task_file(file: TaskFile) -> Document:
    """A source or a reference answer, with its markup. `OSError` means that it is not as it was loaded."""
    data = await anyio.Path(file.path).read_bytes()
    if digest(data) != file.fingerprint:
        raise OSError(f"{file.name} has changed since the run began")
    return await read_isolated(data, file.name, "markup")


async def read_sources(task: LabTask) -> tuple[Document, ...]:
    """Every source. One that can never be read has only a warning; a passing fault is raised."""
    read: dict[str, Document] = {}
    waiting = iter(task.sources)

    async def reader() -> None:
        for source in waiting:
            try:
                read[source.name] = await read_task_file(source)
            except ReaderUnavailableError:
                raise
            except (UnreadableError, ReaderError) as error:
                read[source.name] = Document(source.name, (), (f"none of this file could be read: {error}",))

    try:
        async with anyio.create_task_group() as group:
            for _ in range(_FILES_AT_ONCE):
                group.start_soon(reader)
    except ExceptionGroup as faults:
        raise faults.exceptions[0] from None
    return tuple(read[source.name] for source in task.sources)


def text_document(name: str, text: str) -> Document:
    lines = text.split("\n")
    return Document(name, tuple(Block(f"line {number}", line) for number, line in enumerate(lines, start=1)))
