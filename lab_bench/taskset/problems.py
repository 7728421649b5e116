"""What can be wrong with a task."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from lab_bench.records import Record


class Problem(Record):
    """An error stops a run. A warning does not."""

    severity: Literal["error", "warning"]
    task: str
    file: str
    field: str = ""
    criterion: str | None = None
    message: str

    def __str__(self) -> str:
        field = self.field if self.criterion is None else f"criterion {self.criterion}, {self.field}"
        return printable(": ".join(part for part in (self.file, field, self.message) if part))


@dataclass(frozen=True)
class Problems:
    """Collects the problems of one task."""

    task: str
    file: Path
    found: list[Problem]

    def error(self, field: str, message: str, criterion: str | None = None) -> None:
        self._add("error", field, message, criterion)

    def warn(self, field: str, message: str, criterion: str | None = None) -> None:
        self._add("warning", field, message, criterion)

    def _add(
        self, level: Literal["error", "warning"], field: str, message: str, criterion: str | None
    ) -> None:
        self.found.append(
            Problem(
                severity=level,
                task=printable(self.task),
                file=printable(str(self.file)),
                field=printable(field),
                criterion=criterion and printable(criterion),
                message=printable(message),
            )
        )


def printable(text: str) -> str:
    """The text with control characters spelt out, so that it can't drive a terminal."""
    return "".join(c if c.isprintable() or c in "\u00a0\u3000" else ascii(c)[1:-1] for c in text)


def some(names: Sequence[str], most: int = 12, separator: str = ", ") -> str:
    """The first few names, and how many more there are."""
    more = [f"and {len(names) - most} more"] if len(names) > most else []
    return separator.join([*names[:most], *more])
