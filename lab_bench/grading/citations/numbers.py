"""The number of a case: a reporter citation, a neutral citation or a court's own case number."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

_PAGES_IN_A_CASE = 60

# What eyecite doesn't know: "[2020] EWCA Civ 5", "(1992) 175 CLR 1", "2019 SCC 65", and unlisted reporters.
_SERIES = r"(?P<series>[A-Z][A-Za-z.'’]*(?: ?(?:[A-Z][A-Za-z.'’]*|\d(?:d|th|st|nd|rd)\b)){0,3})"
_OTHER = re.compile(
    rf"(?P<volume>\[\d{{4}}\](?: \d{{1,3}})?|\(\d{{4}}\) \d{{1,3}}|\b\d{{1,4}}) {_SERIES} (?P<page>\d{{1,6}})\b"
)
_MONTH = re.compile(r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?")
_CHINESE = re.compile(
    r"[(（](?P<volume>\d{4})[)）] ?(?P<series>[一-鿿\d ]{1,12}?[民刑行执商知破赔][一-鿿]{0,4}?)"
    r"字?第? ?(?P<page>\d+) ?号"
)


@dataclass(frozen=True)
class Number:
    """Equal for every spelling of one number."""

    volume: str
    series: str
    page: str
    text: str = field(compare=False)
    family: str = field(compare=False)
    """The reporter, whatever its series. No case is reported twice in one."""

    american: bool = field(default=False, compare=False)
    """Whether eyecite, and so CourtListener, knows the reporter."""

    def may_fall_within(self, first: "Number") -> bool:
        """Whether this could be a page of the case that starts at `first`."""
        return (
            self.american
            and (self.volume, self.series) == (first.volume, first.series)
            and len(self.page) < 5
            and (self.page + first.page).isdecimal()
            and 0 < int(self.page) - int(first.page) <= _PAGES_IN_A_CASE
        )


@dataclass(frozen=True)
class NumberAt:
    number: Number
    start: int
    end: int
    unmistakable: bool
    """False for one such as "12 Day 30", which is a citation only if its context says so."""


def squeezed(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def loosely(text: str) -> re.Pattern[str]:
    """A pattern for the text, whatever its case, spacing and punctuation."""
    pieces = re.findall(r"\d+|[^\W\d_]", unicodedata.normalize("NFKC", text))
    body = r"[\W_]{0,3}".join(map(re.escape, pieces)) or "(?!)"
    return re.compile(rf"[(（\[]?(?<![A-Za-z\d]){body}(?![A-Za-z\d])", re.IGNORECASE)


def numbers_in(text: str) -> list[NumberAt]:
    """Full citations, in order. Short forms and `id.` add no authority, and are left out."""
    text = re.sub(r"\s", " ", text)
    found: list[NumberAt] = []
    taken = bytearray(len(text))
    for each, is_case in (*_american(text), *((other, True) for other in _others(text))):
        if not any(taken[each.start : each.end]):
            taken[each.start : each.end] = b"\1" * (each.end - each.start)
            found += [each] * is_case
    return sorted(found, key=lambda each: each.start)


@cache
def numbers_of(citation: str) -> tuple[Number, ...]:
    """The numbers in an authority's citation. One of an unknown form is taken whole."""
    whole = re.sub(r"\s*\([^()]*\d{4}\)\s*$", "", citation).strip() or citation
    return tuple(each.number for each in numbers_in(citation)) or (
        Number("", squeezed(whole), "", whole, re.sub(r"\d", "", squeezed(whole))),
    )


def _american(text: str) -> Iterator[tuple[NumberAt, bool]]:
    # Only the tokenizer: `get_citations` takes quadratic time, and lends one case's name to the next.
    from eyecite.models import CitationToken
    from eyecite.tokenizers import default_tokenizer

    for _, token in default_tokenizer.tokenize(text)[1]:
        if not isinstance(token, CitationToken):
            continue
        editions = token.exact_editions or token.variation_editions
        edition = editions[0]
        volume, page = token.groups.get("volume") or "", token.groups.get("page") or ""
        written = " ".join(text[token.start : token.end].split())
        number = Number(
            volume, squeezed(edition.short_name), page, written, edition.reporter.short_name, american=True
        )
        is_case = edition.reporter.source == "reporters" and not token.short and page.isalnum()
        plain = bool(re.search(r"\d|^U\.S\.$|^WL$|LEXIS|S\. Ct\.|Supp", edition.short_name))
        yield NumberAt(number, token.start, token.end, plain), is_case


def _others(text: str) -> Iterator[NumberAt]:
    for match in (*_CHINESE.finditer(text), *_OTHER.finditer(text)):
        if not _MONTH.fullmatch(match["series"]):
            series = squeezed(match["series"])
            family = "案号" if match.re is _CHINESE else re.sub(r"\d\w*", "", series)
            number = Number(squeezed(match["volume"]), series, squeezed(match["page"]), match[0], family)
            plain = match.re is _CHINESE or (match[0].startswith("[") and match["series"][:2].isupper())
            yield NumberAt(number, match.start(), match.end(), plain)
