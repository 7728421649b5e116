"""The figure in the record that a claim was meant to repeat, if its words show that there is one."""

from dataclasses import dataclass
from datetime import date

from lab_bench.grading.offline import words
from lab_bench.grading.offline.mentions import Mention
from lab_bench.grading.offline.record import Figures, Match

MATERIAL_SHARE = 0.01
"""An amount that is off by less than this is a minor error."""


@dataclass(frozen=True)
class Rival:
    """A figure that a claim contradicts."""

    match: Match
    sure: bool
    """Whether the two so plainly name one thing that a difference may zero a task."""

    material: bool


def rival_of(claim: Mention, record: Figures, deliverable: Figures) -> Rival | None:
    matches = record.like(claim, most=8)
    beside = [m for m in deliverable.around(claim, 0) if m is not claim and m.kind == claim.kind]
    stated = {m.value for m in beside if m.statement == claim.statement or claim.in_cell}
    # A figure that stands beside the claim is one that the writer knew, and told apart from it.
    matches = [match for match in matches if match.mention.value not in stated]
    rivals = [
        rival
        for match in matches
        if match.shared >= 0.75 * matches[0].shared and (rival := _rival(claim, match, bool(stated)))
    ]
    return max(
        rivals,
        key=lambda r: (r.sure and not r.material, r.sure, _is_slip(claim, r.match.mention)),
        default=None,
    )


def _rival(claim: Mention, match: Match, accompanied: bool) -> Rival | None:
    other = match.mention
    if claim.kind in ("date", "period") and claim.unit != other.unit:
        return None
    slip = _is_slip(claim, other)
    if claim.kind == "date":
        comparable, material = slip or abs(claim.value - other.value) <= 62, True
    else:
        ratio = claim.value / other.value
        other_currency = claim.unit != other.unit and claim.unit and other.unit
        comparable = ratio == 1 if other_currency else slip or 1 / 3 <= ratio <= 3
        material = ratio == 1 or abs(ratio - 1) >= MATERIAL_SHARE
    if not comparable:
        return None
    near = f"{claim.statement.row_label} {claim.before[-70:]}"
    theirs = (
        f"{other.statement.row_label} {other.statement.column_header} {other.before} {other.after}".casefold()
    )
    computed = any(cue.casefold() not in theirs for cue in words.COMPUTED.findall(near))
    likeness = min(match.shared / 1.3, match.cover / 0.4)
    if match.cover >= 0.7 and match.shared >= 0.55:
        likeness = max(likeness, 1)  # "The deposit is $60,000" has only one word to go by.
    needed = 1.0 * (0.7 if slip else 1) * (1.5 if computed else 1) * (1.15 if accompanied else 1)
    needed *= {"date": 1.4, "period": 1.5, "percent": 1.2, "multiple": 1.2}.get(claim.kind, 1)
    needed *= 1 if material else 0.5
    return Rival(match, likeness >= needed, material) if likeness >= 0.7 * needed else None


def _is_slip(claim: Mention, other: Mention) -> bool:
    """Whether a slip of the pen turns one into the other: a digit changed, two swapped or a zero lost."""
    if claim.kind == "date":
        a, b = (date.fromordinal(int(mention.value)) for mention in (claim, other))
        return sum(x != y for x, y in zip(a.timetuple()[:3], b.timetuple()[:3], strict=True)) == 1
    return is_slip(claim.value, other.value)


def is_slip(stated: float, true: float) -> bool:
    ours, theirs = (f"{value:.2f}".replace(".", "") for value in (stated, true))
    if len(theirs.strip("0")) < 2:
        return False  # Any two round numbers differ in one digit.
    if len(ours) != len(theirs):
        return ours.strip("0") == theirs.strip("0")
    differing = sum(a != b for a, b in zip(ours, theirs, strict=True))
    return differing == 1 or (differing == 2 and sorted(ours) == sorted(theirs))
