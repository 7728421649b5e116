"""Tell whether two spellings are the name of one case."""

import re
import unicodedata
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache, cached_property

VERSUS = re.compile(r"\s(?:vs?\.?|versus)\s")
IN_RE = re.compile(r"\b(?:In [Rr]e|in re|Ex [Pp]arte|(?:In the )?Matter of|Re)\s")

COMPANY_FORMS = frozenset(
    re.split(
        " ",
        "inc incorporated llc llp lllp lp ltd limited co company corp corporation plc pllc pc na sa ag gmbh nv "
        "bv pty jr sr",
    )
)
_FILLER = COMPANY_FORMS | frozenset(re.split(" ", "the of and for in on et al ex rel re de anor ors others"))
_COMMON = (
    "state states people commonwealth united us usa r regina rex queen king city town estate bank trust "
    "holdings partners new"
)


@cache
def abbreviations() -> frozenset[str]:
    """The words that a case's name shortens, without their full stops."""
    from reporters_db import CASE_NAME_ABBREVIATIONS, STATE_ABBREVIATIONS

    shortened = [word for word in (*CASE_NAME_ABBREVIATIONS, *STATE_ABBREVIATIONS) if not word.isalpha()]
    return frozenset(plain(word) for word in (*shortened, "Mr.", "Mrs.", "Ms.", "Dr.", "Mt.", "Ft."))


@cache
def _common_words() -> frozenset[str]:
    from reporters_db import CASE_NAME_ABBREVIATIONS

    words = [word for short, full in CASE_NAME_ABBREVIATIONS.items() for word in (short, *full)]
    return frozenset(map(plain, (*words, *_COMMON.split())))


def plain(word: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word).casefold()))


@dataclass(frozen=True)
class Word:
    text: str
    shortened: bool

    @cached_property
    def telling(self) -> bool:
        """False for a word that many parties share, such as "National"."""
        stems = {self.text, self.text.removesuffix("s"), re.sub("ies$", "y", self.text)}
        return len(self.text) > 1 and not stems & _common_words()

    def stands_for(self, other: "Word") -> bool:
        short, full = sorted((self, other), key=lambda word: len(word.text))
        if short.text in (full.text, full.text.removesuffix("s")):
            return True
        if short.text[0] != full.text[0]:
            return False
        if short.shortened and len(short.text) > 1:
            letters = iter(full.text)
            return all(letter in letters for letter in short.text.removesuffix("s"))
        # A slip of one letter is no other case.
        return len(short.text) > 5 and SequenceMatcher(None, short.text, full.text).ratio() > 0.85


Party = tuple[Word, ...]


@cache
def parties(name: str) -> tuple[Party, ...]:
    """Two for `A v. B`, and one for any other name."""
    sides = VERSUS.split(IN_RE.sub("", name, count=1), maxsplit=1)
    return tuple(_party(side) for side in sides)


def _party(text: str) -> Party:
    words = [
        Word(plain(word), bool(re.search(r"[.'’]", word)))
        for word in re.findall(r"[^\s,;/()-]+", re.sub(r"['’]s\b", "", text))
        if plain(word)
    ]
    return tuple([word for word in words if word.text not in _FILLER] or words)


def same_case(one: str, other: str) -> bool:
    """Whatever the abbreviations, and the order of the parties, which an appeal may reverse."""
    ours, theirs = parties(one), parties(other)
    if len(ours) != len(theirs):
        return False
    return any(all(map(_same_party, ours, order)) for order in (theirs, theirs[::-1]))


def share_a_party(one: str, other: str) -> bool:
    """The state, which is a party to so many cases, doesn't count."""
    return any(
        _same_party(ours, theirs) and (len(ours) > 2 or any(word.telling for word in ours))
        for ours in parties(one)
        for theirs in parties(other)
    )


def _same_party(one: Party, other: Party) -> bool:
    if not one or not other:
        return False
    if _initials(one, other) or _initials(other, one):
        return True
    if any(a.stands_for(b) for a in one for b in other if a.telling and b.telling):
        return True
    short, full = sorted((one, other), key=len)
    return all(any(a.stands_for(b) for b in full) for a in short)


def _initials(short: Party, full: Party) -> bool:
    """As NLRB stands for the National Labor Relations Board."""
    initials = "".join(word.text[0] for word in full)
    return any(
        len(word.text) > 1
        and (initials.startswith(word.text) or (len(word.text) > 2 and word.text in initials))
        for word in short
    )
