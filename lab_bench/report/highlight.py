"""Cut a deliverable's text where flags begin and end, so that overlapping ones can all be shown."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from lab_bench.grading.model import DeliverableText, Flag

_GRAVEST_FIRST = ("material", "open", "minor", "merged", "dismissed", "set_aside")


def tone(flag: Flag) -> str:
    """An upheld flag's severity, or what else became of it."""
    return flag.severity if flag.status == "upheld" else flag.status


def gravity(flag: Flag) -> tuple[int, int]:
    return _GRAVEST_FIRST.index(tone(flag)), flag.number


@dataclass(frozen=True)
class Stretch:
    """Text that the same flags cover."""

    text: str
    flags: tuple[Flag, ...]
    """The gravest first."""

    starting: tuple[Flag, ...]
    ending: tuple[Flag, ...]


def stretches(file: DeliverableText, flags: Iterable[Flag]) -> list[Stretch]:
    """Joined, they are the whole text."""
    spans = [
        (flag, *flag.claim.span)
        for flag in sorted(flags, key=gravity)
        if flag.claim.span and flag.claim.file == file.name
    ]
    size = len(file.text)
    cuts = sorted({0, size, *(min(at, size) for _, *ends in spans for at in ends)})
    return [
        Stretch(
            text=file.text[left:right],
            flags=tuple(flag for flag, start, end in spans if start <= left < end),
            starting=tuple(flag for flag, start, _ in spans if start == left),
            ending=tuple(flag for flag, _, end in spans if end == right),
        )
        for left, right in pairwise(cuts)
    ]
