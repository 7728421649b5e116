"""How figures and names are written on a page. An unknown figure is a dash, never a zero."""

from collections.abc import Callable
from typing import SupportsFloat

from lab_bench.results.metrics import Bounds

UNKNOWN = "—"

OUTCOMES = {
    "submitted": "Submitted",
    "abandoned": "Abandoned",
    "limit_reached": "Limit reached",
    "refused": "Refused",
    "no_deliverable": "No deliverable",
    "empty_deliverable": "Empty deliverable",
    "unreadable_deliverable": "Unreadable deliverable",
    "incomplete": "Incomplete",
}

Figure = SupportsFloat | None


def percent(rate: Figure) -> str:
    """Rounding never turns a rate into none or all."""
    if rate is None:
        return UNKNOWN
    shown = f"{float(rate):.1%}"
    if 0 < float(rate) < 1:
        return {"0.0%": "<0.1%", "100.0%": ">99.9%"}.get(shown, shown)
    return shown


def number(value: Figure, places: int = 2) -> str:
    return UNKNOWN if value is None else f"{float(value):z,.{places}f}"


def trimmed(value: Figure) -> str:
    """Without idle decimals: 3, 2.5, 2.67."""
    return number(value).rstrip("0").removesuffix(".")


def dollars(value: Figure) -> str:
    if value is None:
        return UNKNOWN
    amount = abs(float(value))
    sign = "−" if float(value) < 0 else ""
    if 0 < amount < 0.0001:
        return f"{sign}<$0.0001"
    return f"{sign}${amount:,.{4 if 0 < amount < 0.01 else 2}f}"


def compact(value: Figure) -> str:
    """A count of tokens: 950, 12.4k, 1.31M."""
    if value is None:
        return UNKNOWN
    count = float(value)
    if count >= 999_950:
        return f"{count / 1e6:,.2f}M"
    return f"{count / 1e3:.1f}k" if count >= 1000 else f"{count:.0f}"


def duration(seconds: Figure) -> str:
    if seconds is None:
        return UNKNOWN
    return f"{float(seconds):.1f} s" if float(seconds) < 90 else f"{float(seconds) / 60:,.1f} min"


def span(bounds: Bounds, style: str = "percent") -> str:
    """One figure, or the lowest and highest that missing grades allow."""
    show = FILTERS[style]
    return show(bounds.low) if bounds.low == bounds.high else f"{show(bounds.low)} to {show(bounds.high)}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def words(name: str) -> str:
    """A key as a label: "set_aside" is "Set aside"."""
    spaced = name.replace("_", " ")
    return spaced[:1].upper() + spaced[1:]


FILTERS: dict[str, Callable[..., str]] = {
    show.__name__: show
    for show in (percent, number, trimmed, dollars, compact, duration, span, counted, words)
}
