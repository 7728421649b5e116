"""Each figure of a document, with the sentence, table cell and heading around it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from lab_bench.documents.model import Document
from lab_bench.grading.offline.words import terms
from lab_bench.text.figures import Amount, Date, Figure, find_figures, stated_scales

REACH = 400
"""How many characters on each side of a figure can belong to its statement."""

_BAR = re.compile(r"(?<!\\)\|")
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

    heading: str
    table: int | None = None
    column: int | None = None
    column_header: str = ""
    row_label: str = ""


@dataclass(frozen=True, eq=False)
class Mention:
    """One occurrence of a figure."""

    document: Document = field(repr=False)
    figure: Figure
    statement: Statement
    scales: tuple[float, ...] = ()
    """What the document says that the numbers of its tables are counted in."""

    implied_year: int | None = None
    """The year of the closest full date."""

    @cached_property
    def before(self) -> str:
        return self.document.text[max(self.statement.start, self.figure.start - REACH) : self.figure.start]

    @cached_property
    def after(self) -> str:
        return self.document.text[self.figure.end : min(self.statement.end, self.figure.end + REACH)]

    @property
    def span(self) -> tuple[int, int]:
        """Its statement, within reach."""
        return self.figure.start - len(self.before.lstrip()), self.figure.end + len(self.after.rstrip())

    @cached_property
    def in_cell(self) -> bool:
        """Whether it has a table's cell to itself."""
        return self.statement.table is not None and not re.search(r"\w", self.before + self.after)

    @property
    def is_year(self) -> bool:
        return re.fullmatch(r"(19|20|21)\d\d", self.figure.text) is not None

    @cached_property
    def kind(self) -> str:
        """Money and plain numbers are both a "quantity", since tables leave the currency out."""
        if isinstance(self.figure, Date):
            return "date"
        return "quantity" if self.figure.kind in ("money", "number") else self.figure.kind

    @cached_property
    def values(self) -> tuple[float, ...]:
        """Each value that it may have, the likeliest first. A date's is its day number."""
        if isinstance(self.figure, Date):
            return tuple(float(day.toordinal()) for day in self.figure.readings)
        scales = self.scales if self.in_cell and self.kind == "quantity" else ()
        readings = [float(value) for value in self.figure.readings]
        return (*readings, *(round(value * scale, 6) for value in readings for scale in scales))

    @property
    def value(self) -> float:
        return self.values[0]

    @property
    def unit(self) -> str:
        return self.figure.unit if isinstance(self.figure, Amount) else self.figure.precision

    @cached_property
    def context(self) -> dict[str, float]:
        """The words that say what the figure is, each weighted by how near it stands."""
        weights: dict[str, float] = {}
        labels = 1 if self.in_cell else 0.6
        for words, weight, decay in (
            (terms(self.before)[::-1], 1.0, 0.88),
            (terms(self.after), 0.9, 0.8),
            (terms(self.statement.row_label), labels, 0.93),
            (terms(self.statement.column_header), 0.8 * labels, 0.9),
            (terms(self.statement.heading), 0.25, 0.9),
        ):
            for word in words[:16]:
                if word == "#":
                    weight *= 0.7  # Words beyond another number more likely describe that one.
                else:
                    weights[word] = max(weights.get(word, 0), weight)
                    weight *= decay
        return weights


def mentions_of(document: Document) -> list[Mention]:
    """The figures of a document, in order."""
    statements = list(statements_of(document))
    starts = [statement.start for statement in statements]
    scales = tuple(sorted(map(float, stated_scales(document.text))))
    figures = find_figures(document.text)
    dated = [figure for figure in figures if isinstance(figure, Date) and figure.precision != "no_year"]
    dated_starts = [figure.start for figure in dated]

    def year(figure: Figure) -> int | None:
        if not dated or not isinstance(figure, Date):
            return None
        at = bisect_left(dated_starts, figure.start)
        return min(dated[max(at - 1, 0) : at + 1], key=lambda near: abs(near.start - figure.start)).value.year

    return [
        Mention(
            document, figure, statements[max(bisect_right(starts, figure.start) - 1, 0)], scales, year(figure)
        )
        for figure in figures
    ]


def statements_of(document: Document) -> Iterator[Statement]:
    text = document.text
    heading, table = "", None
    headers: list[str] = []
    for unit, (start, end) in enumerate(_paragraphs(document)):
        content = text[start:end].strip()
        if not (content.startswith("|") and content.endswith("|") and len(content) > 1):
            table = None
            if 0 < len(content) <= 80 and not re.search(r"[.。;；,，]\W*$|[$€£¥%]|[:：]\W*\w", content):
                heading = content
            for span in _sentences(text, start, end):
                yield Statement(*span, unit, heading)
            continue
        cells = [(a + 1, b) for a, b in pairwise(bar.start() for bar in _BAR.finditer(text, start, end))]
        contents = [text[a:b].strip() for a, b in cells]
        # A sheet may have a title above its header.
        if table is None or sum(map(bool, headers)) < 2:
            table = unit if table is None else table
            headers = contents if not any(re.fullmatch(r"\W*\d[\d,.]{4,}\W*", c) for c in contents) else []
        labels = [(at, c) for at, c in enumerate(contents) if len(c) <= 160 and re.search(r"[^\W\d]{2}", c)][
            :3
        ]
        for column, (a, b) in enumerate(cells):
            header = headers[column][:160] if column < len(headers) and headers is not contents else ""
            label = " ".join([c for at, c in labels if at < column][:2])
            for span in _sentences(text, a, b):
                yield Statement(*span, unit, heading, table, column, header, label)


def _paragraphs(document: Document) -> Iterator[tuple[int, int]]:
    """Lines, joined where e-mail or a PDF wrapped a sentence."""
    start = at = 0
    lines = document.text.split("\n")
    for line, following in pairwise([*lines, ""]):
        at += len(line) + 1
        wrapped = (
            50 <= len(line) <= 130
            and re.search(r"[\w,]\s?$", line)
            and re.match(r"[a-z$€£]|\d[\d,]{2}", following)
        )
        if not wrapped:
            yield start, at - 1
            start = at


def _sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for stop in _SENTENCE_END.finditer(text, start, end):
        if not (stop[0][0] == "." and _ABBREVIATION.search(text, max(stop.start() - 6, start), stop.start())):
            yield start, stop.end()
            start = stop.end()
    yield start, end
