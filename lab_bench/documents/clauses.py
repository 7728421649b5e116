"""Follows headings and clause numbers through a document, to say where each paragraph is."""

import re

_NUMERAL = r"(?:\d{1,4}[A-Z]?(?:[.-]\d{1,3}[A-Z]?)*|[IVXLC]{1,7}|[A-Z](?:[.-]\d{1,3})?)"
_ENDS = r"(?=$|[.:]?\s*$|[.:]\s|\s*[-–—:]\s|\s*—|\s+[A-Z\[“\"]|\s*\n)"
_ANNEX = re.compile(
    rf"((?i:schedule|exhibit|annex|annexure|appendix|attachment|addendum))\s+({_NUMERAL}(?:\(\w\))?){_ENDS}"
)
_NAMED = re.compile(rf"((?i:article|section|clause|part)\s+|§\s*)({_NUMERAL}){_ENDS}")
_DECIMAL = re.compile(
    r"(\d{1,3}(?:\.\d{1,3}[A-Z]?)+)\.?(?=$|\t|\s+[^\sa-z%]|\([a-z]\))|(\d{1,3}[A-Z]?)(?:[.)](?=\s|$)|(?=\t))"
)
_CHINESE = re.compile(r"第[\d〇零一二三四五六七八九十百千]+([条條章节節])")
_ITEM = re.compile(
    r"\s*(?:[(（]([a-zA-Z]{1,6}|\d{1,3}|[一二三四五六七八九十]{1,3})[)）]|([a-zA-Z]|[ivxIVX]{2,6})[.)](?=\s|$))"
)
_ROMAN = re.compile(r"(?=[ivxl])(xl|l?x{0,3})(ix|iv|v?i{0,3})", re.IGNORECASE)
_LONGEST_HEADING = 60


class Outline:
    """Feed it each paragraph in order. Automatic and typed numbers are treated alike."""

    def __init__(self) -> None:
        self._annex = ""
        self._heading = ""
        self._clause = ""
        self._items: list[tuple[str, str]] = []
        """Open sub-clauses, each a kind of numeral and its value."""
        self._count = 0
        """Paragraphs since the last heading."""

    @property
    def place(self) -> str:
        items = "".join(f"({value})" for _, value in self._items)
        if self._clause:
            parts = [self._annex, self._heading, self._clause + items]
        else:
            paragraph = f"paragraph {self._count}" if self._count else ""
            parts = [self._annex, self._heading, f"item {items}" if items else paragraph]
        return ", ".join(filter(None, parts)) or "start"

    @property
    def within(self) -> str:
        """The clause or heading alone, for a thing that has its own address inside it."""
        return re.sub(r"(?:^|, )(?:paragraph \d+|start)$", "", self.place)

    @staticmethod
    def opens_clause(text: str) -> bool:
        """For a table cell, where a bare number is more often a figure, and a short text a reference."""
        return len(text) > 100 and bool(_NAMED.match(text) or _DECIMAL.match(text))

    def advance(self, text: str, *, label: str = "", heading: bool = False) -> str:
        """`label` is an automatic number, `text` what follows it."""
        text = text.strip()[:300]
        if label.isdecimal():
            label += "."
        line = f"{label}\t{text}" if label else text
        if (annex := _ANNEX.match(line)) and (heading or (len(line) < 100 and not line.endswith((".", ";")))):
            self._annex = f"{annex[1].title()} {annex[2]}"
            self._open("", heading="")
        elif found := _NAMED.match(line) or _DECIMAL.match(line) or _CHINESE.match(line):
            self._number(found, heading=heading)
            self._sub_clauses(line[found.end() :])
        elif heading and text:
            title = " ".join(line.split())
            if self._clause and line.startswith("(") and self._sub_clauses(line):
                return self.place
            short = title if len(title) <= _LONGEST_HEADING else title[:_LONGEST_HEADING].rstrip() + "…"
            self._open("", heading=f"“{short}”")
        elif not self._sub_clauses(line):
            self._count += 1
            if text.upper().startswith("IN WITNESS WHEREOF"):
                self._open("", heading="signatures")
            elif not self._clause or (self._items and text[:1].islower()):
                self._items = self._items[:-1] if self._clause else []
        return self.place

    def _open(self, clause: str, *, heading: str) -> None:
        self._clause, self._heading, self._items, self._count = clause, heading, [], 0

    def _number(self, found: re.Match[str], *, heading: bool) -> None:
        if found.re is _CHINESE:
            self._open(found[0], heading="")
        elif found.re is _NAMED:
            word = found[1].strip().title()
            self._open(f"{word if word in ('Article', 'Part') else 'clause'} {found[2]}", heading="")
        elif found[1] or heading:
            self._open(f"clause {found[1] or found[2]}", heading="")
        else:
            # A list under a heading starts again at 1, so its numbers alone would not find the paragraph.
            inside = found[2] == "1" and self._clause and not self._heading and self._clause != "clause 1"
            self._open(f"clause {found[2]}", heading=f"list in {self._clause}" if inside else self._heading)

    def _sub_clauses(self, text: str) -> bool:
        position = 0
        while item := _ITEM.match(text, position):
            value = item[1] or item[2]
            kind = self._kind(value)
            if kind is None or (item[2] and position):
                break
            kinds = [open_kind for open_kind, _ in self._items]
            if kind in kinds:
                del self._items[kinds.index(kind) :]
            self._items.append((kind, value))
            position = item.end()
        return position > 0

    def _kind(self, value: str) -> str | None:
        if not (value.isascii() and value.isalpha()):
            return "digit" if value.isdecimal() else "chinese"
        case = "upper" if value.isupper() else "lower"
        is_letter = len(set(value)) == 1
        if not _ROMAN.fullmatch(value):
            return f"{case} letter" if is_letter else None
        # "(i)" is a letter only straight after "(h)", and "(v)" only where no "(iv)" is open.
        opened = dict(self._items)
        before = chr(ord(value[0]) - 1) * len(value)
        after_roman = opened.get(f"{case} roman", "").lower() + value.lower() in ("ivv", "ixx", "iii")
        follows = is_letter and opened.get(f"{case} letter") == before and not after_roman
        return f"{case} letter" if follows else f"{case} roman"
