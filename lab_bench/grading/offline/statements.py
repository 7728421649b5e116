"""The sentences and table cells of a document, as the reader lays them out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from lab_bench.documents.model import Document

_BAR = re.compile(r"(?<!\\)\|")
_SHEET_CELL = re.compile(r"(?:^(?:\[hidden row: )?| \| )([A-Z]{1,3})\d+(?::[A-Z]{1,3}\d+)?: ")
_FORMULA = re.compile(r"\[=")
_NUMBER_ALONE = re.compile(r"\W*(?!(?:19|20)\d\d\W*$)\d[\d,.]*\W*")
_SENTENCE_END = re.compile(r"[.!?][\"”’)*]*\s+(?=[\"“(*]*[A-Z])|[。！？]|<br>")
_ABBREVIATION = re.compile(
    r"(?:\b(?:Inc|Corp|Co|Ltd|Nos?|Mr|Mrs|Ms|Dr|St|vs?|Del|Ch|Cir|Supp|[A-Z])|\.[a-z])$"
)


@dataclass(frozen=True)
class Statement:
    """A sentence, or a short cell of a table."""

    start: int
    end: int
    unit: int
    """Numbers the paragraphs and table rows. A paragraph may be wrapped over several lines."""

    place: str
    heading: str
    lead: str = ""
    """How its paragraph opens."""

    table: int | None = None
    column: str = ""
    column_header: str = ""
    row_label: str = ""
    formula: bool = False
    """Whether this is the text of a cell's formula."""

    result_of: str = ""
    """The formula whose value this is."""


def statements_of(document: Document) -> Iterator[Statement]:
    text = document.text
    heading, table = "", None
    headers: dict[str, str] = {}
    had_numbers = False
    for unit, (start, end, place) in enumerate(_paragraphs(document)):
        cells = _cells(text, start, end)
        if not cells:
            content = text[start:end].strip()
            if not content.startswith("[note on"):
                table = None
            if 0 < len(content) <= 80 and not re.search(r"[.。;；,，]\W*$|[$€£¥%]|[:：]\W*\w", content):
                heading = content
            for span in _sentences(text, start, end):
                yield Statement(*span, unit, place, heading, content[:60] if span[0] > start else "")
            continue
        contents = {column: text[a:b].partition("[=")[0].strip() for column, (a, b) in cells.items()}
        has_numbers = any(map(_NUMBER_ALONE.fullmatch, contents.values()))
        worded = all(len(content) < 40 and not re.search(r"\d", content) for content in contents.values())
        # A sheet may have a title above its header, and one table below another.
        if (
            table is None
            or len(headers) == 1
            or (had_numbers and worded and all(contents.values()) and len(cells) >= len(headers) > 1)
        ):
            table, headers, had_numbers = unit, {} if has_numbers else contents, False
        had_numbers |= has_numbers
        labels: list[str] = []
        for column, (a, b) in cells.items():
            header = "" if headers is contents else headers.get(column, "")[:160]
            cell = Statement(a, b, unit, place, heading, "", table, column, header, " ".join(labels[:2]))
            formula = _FORMULA.search(text, a, b)
            for first, last in _sentences(text, a, formula.start() if formula else b):
                yield replace(
                    cell, start=first, end=last, result_of=text[formula.start() : b] if formula else ""
                )
            if formula:
                yield replace(cell, start=formula.start(), formula=True)
            if len(contents[column]) <= 160 and re.search(r"[^\W\d]{2}", contents[column]):
                labels.append(contents[column])


def _cells(text: str, start: int, end: int) -> dict[str, tuple[int, int]]:
    """The span of each cell by its column, if this is a row: "| a | b |", or "A1: a | B1: b"."""
    row = text[start:end]
    if _SHEET_CELL.match(row):
        marks = list(_SHEET_CELL.finditer(row))
        ends = [*(mark.start() for mark in marks[1:]), len(row)]
        return {mark[1]: (start + mark.end(), start + stop) for mark, stop in zip(marks, ends, strict=True)}
    if row.lstrip().startswith("|") and row.rstrip().endswith("|"):
        bars = [bar.start() for bar in _BAR.finditer(text, start, end)]
        return {str(column): (a + 1, b) for column, (a, b) in enumerate(pairwise(bars))}
    return {}


def _paragraphs(document: Document) -> Iterator[tuple[int, int, str]]:
    """Lines, joined where an e-mail or a PDF wrapped a sentence or a row."""
    lines = [(line, block.place) for block in document.blocks for line in block.text.split("\n")]
    start = at = 0
    for (line, place), (following, _) in pairwise([*lines, ("", "")]):
        at += len(line) + 1
        in_row = document.text.startswith("|", start)
        if in_row:
            wrapped = not line.rstrip().endswith("|") and following[:1] not in ("", "|") and at - start < 2000
        else:
            ends_open = 50 <= len(line) <= 130 and re.search(r"[\w,]\s?$", line) and " | " not in line
            wrapped = bool(ends_open and re.match(r"[a-z$€£]|\d[\d,]{2}", following))
        if not wrapped:
            yield start, at - 1, place
            start = at


def _sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for stop in _SENTENCE_END.finditer(text, start, end):
        if not (stop[0][0] == "." and _ABBREVIATION.search(text, max(stop.start() - 6, start), stop.start())):
            yield start, stop.end()
            start = stop.end()
    yield start, end
