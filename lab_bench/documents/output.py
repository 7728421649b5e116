"""Collects one file's blocks and warnings, and holds the marks that every format shares."""

import re
from collections.abc import Iterable

from lab_bench.documents import limits
from lab_bench.documents.model import Block, Document, View

MERGED = "[merged]"
"""Stands in a table cell that is covered by its neighbour, so that a figure is counted once."""

# Control characters and colour codes would reach a terminal; the others are invisible and defeat a search for a quote.
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u2060\ufeff\ud800-\udfff\ufffe\uffff]"
)
_LINE_BREAK = re.compile("\r\n?|[\x0b\x0c\u2028\u2029]")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class Output:
    def __init__(self, view: View, depth: int = 0) -> None:
        self.view: View = view
        self.depth = depth
        """How many attachments deep this file is."""
        self.blocks: list[Block] = []
        self._warnings: dict[str, None] = {}
        self._unread: dict[str, dict[str, None]] = {}
        self._label: Block | None = None
        self._characters = 0

    def label(self, place: str, text: str) -> None:
        """Announce a page, sheet or slide. The label is written only if some content follows it."""
        self._label = Block(place, text)

    def add(self, place: str, text: str) -> None:
        if not text.isprintable():
            text = _INVISIBLE.sub("", _LINE_BREAK.sub("\n", text))
        text = text.rstrip()
        if not text:
            return
        if self._label:
            label, self._label = self._label, None
            self.add(label.place, label.text)
        self.blocks.append(Block(place, text))
        self._characters += len(text)
        self.expect(0)

    def expect(self, characters: int) -> None:
        """Refuse before building a text that would pass the limit."""
        limits.check("the text", self._characters + characters, limits.CHARACTERS, "characters")
        limits.check("the text", len(self.blocks), limits.BLOCKS, "paragraphs or rows")

    def warn(self, message: str) -> None:
        self._warnings[_INVISIBLE.sub("", message)] = None

    def gap(self, what: str, place: str) -> None:
        """Note a gap that may recur. One warning names all its places."""
        self._unread.setdefault(what, {})[place] = None

    def document(self, name: str) -> Document:
        for what, places in self._unread.items():
            more = f" and {len(places) - 20} more" if len(places) > 20 else ""
            self.warn(f"{what}: {'; '.join(list(places)[:20])}{more}.")
        if not self.blocks:
            self.warn("The file holds no text that could be read.")
        return Document(name, tuple(self.blocks), tuple(self._warnings))


def mark(label: str, text: str) -> str:
    """Set text apart as `[label: text]`, in a way that the text cannot close."""
    core = text.strip()
    if not core:
        return text
    start = text.index(core)
    return f"{text[:start]}[{_balanced(label)}: {_balanced(core)}]{text[start + len(core) :]}"


def _balanced(text: str) -> str:
    depth = 0
    for bracket in re.findall(r"[\[\]]", text):
        depth += 1 if bracket == "[" else -1
        if depth < 0:
            break
    return text.replace("[", "［").replace("]", "］") if depth else text


def row(cells: Iterable[str]) -> str:
    """A table row, or nothing if it holds no text."""
    texts = [cell.strip() for cell in cells]
    if all(text in ("", MERGED) for text in texts):
        return ""
    if all(text == MERGED for text in texts[1:]):
        del texts[1:]
    return "| " + " | ".join(text.replace(" | ", " \\| ") for text in texts) + " |"


def raised(text: str) -> str:
    """Superscript digits as such: a typed note mark must not fuse with the figure before it."""
    return text.translate(_SUPERSCRIPTS)
