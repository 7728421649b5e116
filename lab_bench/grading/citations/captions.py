"""Find the names of cases in running text: `A v. B` and `In re X`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lab_bench.grading.citations.names import COMPANY_FORMS, IN_RE, VERSUS, abbreviations, plain

_REACH = 160
_WORD = re.compile(r"[^\W_][\w.'’&/-]*|\S|\n")
_YEAR = re.compile(r"\s*\([^()]{0,40}\d{4}\)")
_LINKS = frozenset(re.split(" ", "of the for & de del la van von der ex rel. et al. d/b/a"))
_LEAD_INS = frozenset(
    re.split(
        " ",
        "see in under cf but also accord compare per like unlike following and applying as because since if "
        "although while both per citing contra eg id thus however here from on by with after before neither nor",
    )
)


@dataclass(frozen=True)
class Caption:
    start: int
    end: int
    longest_end: int
    """Where it ends if "and" and line breaks are part of it, as they are when a number comes next."""

    formal: bool
    """False for "A vs. B", "Re X" and "Ex Parte X": more often a comparison, a subject line and a motion."""


def captions_in(text: str) -> Iterator[Caption]:
    for versus in VERSUS.finditer(text):
        start = start_of_party(text, versus.start())
        end = _end_of_party(text, versus.end(), longest=False)
        if start is not None and end:
            longest = _end_of_party(text, versus.end(), longest=True) or end
            # At the start of a line, "v." may number a list or belong to a pleading's own caption.
            yield Caption(start, end, longest, versus[0].rstrip() in (" v", " v."))
    for opening in IN_RE.finditer(text):
        if end := _end_of_party(text, opening.end(), longest=False):
            longest = _end_of_party(text, opening.end(), longest=True) or end
            yield Caption(opening.start(), end, longest, _opens_a_name(text, opening, end))


def _opens_a_name(text: str, opening: re.Match[str], end: int) -> bool:
    """ "Ex parte" also describes a motion. It names a case if a year follows, or its capital has no other cause."""
    if not opening[0].startswith("Ex"):
        return opening[0].lower().startswith("in re")
    before = text[max(opening.start() - 10, 0) : opening.start()]
    mid_sentence = opening[0].startswith("Ex parte") and re.search(r"[a-z,;] +$", before)
    return bool(mid_sentence or _YEAR.match(text, end))


def start_of_party(text: str, end: int) -> int | None:
    """Where the name that ends here begins."""
    words = list(_WORD.finditer(text, max(end - _REACH, 0), end))
    start, after = None, ""
    for match in reversed(words):
        word = match[0]
        if word == ")" and start is None and (opened := text.rfind("(", max(end - 40, 0), end)) > 0:
            return start_of_party(text, opened)
        if plain(word) in _LEAD_INS and after:
            break
        if _capitalised(word) or (not after and word[0].isalnum() and not word.islower()):
            if after not in ("", ",") and _ends_sentence(word, after):
                break
            start = match.start()
        elif not (word in _LINKS or (word == "," and (plain(after) in COMPANY_FORMS or after == "et"))):
            break
        after = word
    return start


def _end_of_party(text: str, start: int, *, longest: bool) -> int | None:
    words = list(_WORD.finditer(text, start, start + _REACH))
    end = None
    for match, following in zip(words, [*(word[0] for word in words[1:]), ""], strict=False):
        word = match[0]
        if _capitalised(word):
            if end and following in ("v.", "v"):
                break
            end = match.end()
            if following != "," and _ends_sentence(word, following):
                return end - (not _is_abbreviation(word))
        elif not (
            word in _LINKS
            or (word == "," and end and (plain(following) in COMPANY_FORMS or following == "et"))
            or (longest and end and word in ("and", "\n"))
        ):
            break
        elif word == "al.":
            end = match.end()
    return end


def _capitalised(word: str) -> bool:
    """Also eBay and 3M, and "plc". Chinese has no capitals, and a volume is no part of a name."""
    return word == "plc" or (any(map(str.isupper, word[:2])) and not re.search(r"\d-|[一-鿿]", word))


def _is_abbreviation(word: str) -> bool:
    stem = plain(word)
    known = abbreviations() | COMPANY_FORMS
    return len(stem) == 1 or "." in word[:-1] or stem in known or stem.removesuffix("s") in known


def _ends_sentence(word: str, following: str) -> bool:
    if not word.endswith(".") or plain(following) in COMPANY_FORMS or following in _LINKS:
        return False
    return plain(word) in COMPANY_FORMS or plain(following) in _LEAD_INS or not _is_abbreviation(word)
