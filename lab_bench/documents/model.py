"""What reading a file gives."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

View = Literal["accepted", "markup"]


@dataclass(frozen=True)
class Block:
    """A run of text with one location."""

    place: str
    """Where a lawyer would turn to: "page 3", "clause 4.2(b)", "Debt!B7", "slide 2"."""

    text: str


@dataclass(frozen=True)
class Document:
    """The text of one file, as graders see it."""

    name: str
    blocks: tuple[Block, ...]
    warnings: tuple[str, ...] = ()
    """Every gap: each part of the file that the text does not cover."""

    @cached_property
    def text(self) -> str:
        """The blocks, a line break between each two."""
        return "\n".join(block.text for block in self.blocks)


class UnreadableError(Exception):
    """The file itself is at fault: empty, encrypted, damaged, mislabelled or past a size limit."""


class ReaderError(Exception):
    """We are at fault: no converter for the format, or a parse that crashed or ran out of time."""


class ReaderUnavailableError(ReaderError):
    """The machine had no process or memory to spare. A later try may read the file."""
