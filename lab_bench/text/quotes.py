"""Find a quote in a text, allowing for white space and quotation marks."""

import re
import unicodedata
from array import array
from functools import cache, cached_property

# Quotation marks are dropped, not just made straight: graders add, omit and swap them. So are the
# stars of Markdown emphasis and the bars between table cells, which are layout and not words.
_DROPPED = frozenset("\"'`‘’‚‛“”„‟«»‹›′″「」『』*|\u00ad\u200b\u200c\u200d\u2060\ufeff")
_DASHES = frozenset("‐‑‒–—―−")
_ELLIPSIS = re.compile(r"\[\s*(?:\.\s?){3,}\]|\[…\]|(?:\.\s?){3,}|…+")

MAX_GAP = 2000
"""How many characters an ellipsis in a quote may stand for."""


@cache
def _fold_character(character: str) -> str:
    if character in _DROPPED:
        return ""
    plain = unicodedata.normalize("NFKD", character).casefold()
    return "".join("-" if c in _DASHES else c for c in plain if not c.isspace() and c not in _DROPPED)


def fold(text: str) -> str:
    """The text without the differences that a quote may have: case, white space and quotation marks."""
    return text.translate({ord(character): _fold_character(character) for character in set(text)})


class Searchable:
    """A text that is folded once, to look up many quotes."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _folded(self) -> str:
        return fold(self.text)

    @cached_property
    def _offsets(self) -> "array[int]":
        """For each folded character, where it stands in the text."""
        return array("I", (at for at, character in enumerate(self.text) for _ in _fold_character(character)))

    def find(self, quote: str) -> tuple[int, int] | None:
        """The offsets of the first place that holds the quote. An ellipsis in it may skip words."""
        parts = [part for part in map(fold, _ELLIPSIS.split(quote)) if part]
        return self._find([fold(quote)]) or self._find(parts) if parts else None

    def _find(self, parts: list[str]) -> tuple[int, int] | None:
        start = -1
        while (start := self._folded.find(parts[0], start + 1)) >= 0:
            end = start + len(parts[0])
            for part in parts[1:]:
                at = self._folded.find(part, end, end + MAX_GAP + len(part))
                if at < 0:
                    break
                end = at + len(part)
            else:
                span = self._offsets[start], self._offsets[end - 1] + 1
                if not self._splits_a_number(span[0]) and not self._splits_a_number(span[1]):
                    return span
        return None

    def _splits_a_number(self, at: int) -> bool:
        """ "30 days" is not in "130 days", nor "$4,900" in "$4,900,000"."""
        before, after = self.text[max(at - 2, 0) : at], self.text[at : at + 2]
        return bool(re.search(r"\d\0[.,]?\d|\d[.,]\0\d", f"{before}\0{after}"))
