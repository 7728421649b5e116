"""How figures and names are written on a page. An unknown figure is a dash, never a zero."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import SupportsFloat

from markupsafe import Markup, escape

from lab_bench.grading.model import Grader
from lab_bench.results.leaderboard import Span
from lab_bench.results.metrics import Bounds

UNKNOWN = "—"
_AROUND = 220
"""How many characters are shown on each side of a quote."""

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


def tenths(value: Figure) -> str:
    return number(value, 1)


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


def points(change: Figure) -> str:
    """A difference of rates, in percentage points."""
    return UNKNOWN if change is None else f"{float(change) * 100:+z.1f}".replace("-", "−")


def span(bounds: Bounds | Span | None, style: str = "percent") -> str:
    """One figure, or the lowest and highest that missing grades allow."""
    if bounds is None:
        return UNKNOWN
    show = FILTERS[style]
    return show(bounds.low) if bounds.low == bounds.high else f"{show(bounds.low)} to {show(bounds.high)}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def words(name: str) -> str:
    """A key as a label: "set_aside" is "Set aside"."""
    spaced = name.replace("_", " ")
    return spaced[:1].upper() + spaced[1:]


def interval(ends: tuple[float, float] | None, style: str = "percent") -> str:
    if ends is None:
        return ""
    low, high = map(FILTERS[style], ends)
    return f"{low} to {high}" if ends[0] < 0 or style == "points" else f"{low.removesuffix('%')}–{high}"


def grader(who: Grader) -> str:
    """Its name and settings."""
    settings = ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in sorted(who.settings.items()))
    return f"{who.name} ({settings})" if settings else who.name


def short_names(names: Iterable[str]) -> dict[str, str]:
    """Each name without its providers, unless it would then be taken for another."""
    short = {name: re.sub(r"(?<![^\s(])([a-z][\w.-]*/)+(?=[A-Za-z])", "", name) for name in names}
    uses = Counter(short.values())
    return {name: cut if uses[cut] == 1 else name for name, cut in short.items()}


def coded(text: str) -> Markup:
    """Our own sentence, with its `keys` and --options set as code."""
    return Markup(re.sub(r"`([^`]+)`|(--\w+)", r"<code>\1\2</code>", str(escape(text))))


def lead_out(after: str) -> str:
    """The words after a quote: the rest of its line, and the next. A cut is marked, and is between words."""
    kept = re.sub(r"\s+\S{0,20}$", "", after[:_AROUND]) + "…" if len(after) > _AROUND else after
    return "\n".join(re.split(r"\s*\n\s*", kept)[:2]).rstrip()


def lead_in(before: str) -> str:
    return lead_out(before[::-1])[::-1]


_FIGURES = (percent, number, trimmed, tenths, dollars, compact, duration, points, span, interval)
FILTERS: dict[str, Callable[..., str]] = {
    show.__name__: show for show in (*_FIGURES, counted, words, grader, coded, lead_in, lead_out)
}
