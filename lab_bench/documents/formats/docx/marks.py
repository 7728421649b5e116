"""The states that text can be in, and how each is written."""

from itertools import groupby
from operator import itemgetter

from lab_bench.documents.formats.docx.styles import W
from lab_bench.documents.ooxml import Element
from lab_bench.documents.output import mark

Marks = tuple[str, ...]
"""Labels such as "deleted", outermost first. Live text has none."""
Span = tuple[Marks, str]

CHANGES = {
    W + "ins": "inserted",
    W + "del": "deleted",
    W + "moveFrom": "moved away",
    W + "moveTo": "moved here",
}
REMOVALS = frozenset({W + "del", W + "moveFrom", W + "cellDel"})
ADDITIONS = frozenset({W + "ins", W + "moveTo", W + "cellIns"})
HIDDEN = "hidden"


class Changes:
    """A document's tracked changes. A lone author is named once, not at every change."""

    def __init__(self, root: Element) -> None:
        self._days: dict[str, set[str]] = {}
        for change in root.iter(*CHANGES, W + "pPrChange"):
            self._days.setdefault(change.get(W + "author", ""), set()).add(day_of(change))

    def __bool__(self) -> bool:
        return bool(self._days)

    def summary(self) -> str:
        authors = []
        for author, days in self._days.items():
            known = sorted(days - {""})
            when = " to ".join(dict.fromkeys(known[:1] + known[-1:]))
            authors.append((author or "an unnamed author") + (f" ({when})" if when else ""))
        return mark("tracked changes by", "; ".join(authors))

    def add(self, marks: Marks, change: Element) -> Marks:
        label = CHANGES.get(str(change.tag)) or ("deleted" if change.tag in REMOVALS else "inserted")
        author = change.get(W + "author", "")
        if author and (len(self._days) > 1 or author not in self._days):
            label += f" by {author[:100]}"
        return marks if label in marks else (*marks, label)


def day_of(element: Element) -> str:
    """LibreOffice writes a date of zeros where it has none."""
    day = element.get(W + "date", "")[:10]
    return "" if day.startswith("0") else day


def is_removed(marks: Marks) -> bool:
    return any(label.startswith(("deleted", "moved away")) for label in marks)


def write(spans: list[Span]) -> str:
    """Neighbours in one state are joined, as Word splits a sentence into runs at will."""
    parts = []
    for marks, group in groupby(spans, itemgetter(0)):
        text = "".join([span[1] for span in group])
        if marks and not text.strip() and is_removed(marks):
            text = "[deleted space]" if text else ""
        elif marks:
            text = mark(", ".join(marks), text)
        parts.append(text)
    return "".join(parts)
