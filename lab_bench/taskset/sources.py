"""The text of tasks' files, for checking an answer key against them."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

from lab_bench.documents import Document, ReaderError, UnreadableError, View
from lab_bench.documents.pool import WORKERS, read_blocking
from lab_bench.taskset.model import TaskFile


def read_source(file: TaskFile, view: View = "markup") -> Document | str:
    """The file's text, or why there is none."""
    try:
        return read_blocking(file.path.read_bytes(), file.name, view)
    except OSError as error:
        return f"{file.name}: can't be read ({error.strerror})."
    except (UnreadableError, ReaderError) as error:
        return str(error)


def read_sources(files: Iterable[TaskFile]) -> dict[TaskFile, Document | str]:
    """`read_source` for many files at once, as the auditor sees them."""
    distinct = list(dict.fromkeys(files))
    with ThreadPoolExecutor(WORKERS) as threads:
        return dict(zip(distinct, threads.map(read_source, distinct), strict=True))
