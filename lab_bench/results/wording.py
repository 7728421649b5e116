"""Figures and notes in words."""

import re
from collections.abc import Sequence

from lab_bench.grading.model import Grader
from lab_bench.results.leaderboard import Fallback, Span, Standing
from lab_bench.results.rows import Row

_SHOWN = 5


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _SHOWN:,} more" if len(names) > _SHOWN else ""
    return ", ".join(names[:_SHOWN]) + more


def spanned(span: Span | None, form: str) -> str:
    """A figure in a format such as ".1%", its two bounds, or "unknown"."""
    if span is None:
        return "unknown"
    return format(span.low, form) if span.value is not None else f"{span.low:{form}} to {span.high:{form}}"


def dollars(amount: float | None, *, signed: bool = False) -> str:
    if amount is None:
        return "unknown"
    sign = "-" if amount < 0 else "+" if signed else ""
    return f"{sign}${abs(amount):,.{4 if 0 < abs(amount) < 0.01 else 2}f}"


def printable(text: str) -> str:
    """On one line, without the characters that steer a terminal or reorder its text."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", "\ufffd", " ".join(text.split()))


def differences(first: Row, other: Row, *, public: bool = False) -> list[str]:
    """What keeps `other` from being ranked with `first`. The public form names no task and no grader."""
    before, after = ({task.id: task for task in row.tasks} for row in (first, other))
    changes = {
        "added": [name for name in after if name not in before],
        "left out": [name for name in before if name not in after],
        "changed": [name for name in after if name in before and after[name] != before[name]],
    }
    found = [
        f"{counted(len(names), 'task')} {how}{'' if public else f': {listed(names)}'}."
        for how, names in changes.items()
        if names
    ]
    old, new = first.graders, other.graders
    for role, was, now in (("judges", old.judges, new.judges), ("auditor", (old.auditor,), (new.auditor,))):
        if was != now:
            found.append(
                f"Different {role}{'' if public else f': {_graders(now)} instead of {_graders(was)}'}."
            )
    if old.prompts != new.prompts:
        found.append("Different grading prompts.")
    if old.reader != new.reader:
        found.append("A different version of the document reader.")
    if old.criteria_per_call != new.criteria_per_call:
        found.append(f"Criteria per call: {new.criteria_per_call} instead of {old.criteria_per_call}.")
    return found


def _graders(graders: Sequence[Grader]) -> str:
    def named(grader: Grader) -> str:
        settings = ", ".join(f"{key} {value}" for key, value in sorted(grader.settings.items()))
        return f"{grader.name} ({settings})" if settings else grader.name

    return " + ".join(map(named, graders))


def family_note(graders: Sequence[str]) -> str:
    return f"Graded in part by its own family ({', '.join(graders)}), which may favour it."


def unpriced_note(models: Sequence[str]) -> str:
    return f"Cost unknown for {listed(models)}: no price, or no token count."


def notes_on(row: Standing, *, summed_usage: bool) -> tuple[str, ...]:
    """Made only of the row's own fields, so that the notes on a public row are public."""
    notes = []
    if row.tasks_incomplete:
        notes.append(f"{row.tasks_incomplete:,} of {counted(row.tasks, 'task')} incomplete.")
    if row.consistency and row.consistency.vetoed:
        notes.append(f"Vetoed: inconsistent on {counted(row.consistency.vetoed, 'matter')}.")
    if row.consistency and row.consistency.open:
        notes.append(f"The consistency of {counted(row.consistency.open, 'matter')} is not yet judged.")
    points = row.reviewed.points if row.reviewed else row.points
    if points and points.awaiting_decision:
        notes.append(f"{counted(points.awaiting_decision, 'reserved decision')} awaiting a person's ruling.")
    if row.related_graders:
        notes.append(family_note(row.related_graders))
    if row.economy:
        notes.append(f"Economy grading: {', '.join(row.economy)}.")
    if row.flags_set_aside:
        notes.append(
            f"{counted(row.flags_set_aside, 'flag')} set aside: the quote is not in the deliverable."
        )
    if row.fallback:
        notes.append(_fallback_note(row.fallback))
    if row.unpriced:
        notes.append(unpriced_note(row.unpriced))
    if summed_usage and row.usage.cost:
        notes.append("Its tokens were given as totals, and are priced without long-context tiers.")
    return tuple(notes)


def _fallback_note(fallback: Fallback) -> str:
    note = f"Fallback {fallback.status}."
    if fallback.status == "used":
        note = (
            f"Fallback served {fallback.calls_served:,} of {counted(fallback.calls, 'call')}, "
            f"on {counted(fallback.tasks_served, 'task')}, by {listed(list(fallback.served_by))}."
        )
    if (score := fallback.score_difference) and score.interval:
        low, high = score.interval
        note += (
            f" Against no fallback: headline {spanned(score.mean, '+.1%')} (95%: {low:+.1%} to {high:+.1%})"
        )
        cost = fallback.cost_difference
        note += f", cost per task {dollars(cost.mean.value if cost else None, signed=True)}."
    return note
