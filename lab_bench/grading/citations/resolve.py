"""Decide what a citation is, from the cases that bear its name and those that bear its numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from lab_bench.grading.citations.mentions import Mention
from lab_bench.grading.citations.names import same_case, share_a_party
from lab_bench.grading.citations.numbers import Number, numbers_of
from lab_bench.records import Record

Status = Literal["verified", "not_found", "fabricated", "stitched", "misgrounded", "unchecked"]


class Case(Record):
    """A case that exists: one of the task's authorities, or CourtListener's."""

    name: str
    other_names: tuple[str, ...] = ()
    citations: tuple[str, ...] = ()
    holding: str = ""
    opinions: tuple[int, ...] = ()
    """CourtListener's ids."""

    listed: bool = False

    @property
    def numbers(self) -> list[Number]:
        return [number for citation in self.citations for number in numbers_of(citation)]

    def is_named(self, name: str) -> bool:
        return any(same_case(name, own) for own in (self.name, *self.other_names))

    def has_party(self, name: str) -> bool:
        return any(share_a_party(name, own) for own in (self.name, *self.other_names))

    def __str__(self) -> str:
        return ", ".join((self.name, *self.citations[:1]))


@dataclass(frozen=True)
class Finding:
    status: Status
    reasoning: str
    case: Case | None = None
    """The case that the work means, where that is certain."""


Owners = Sequence[tuple[Number, Sequence[Case]]]
"""Each of a mention's numbers that was found, with the cases that start on that page."""


def on_the_list(mention: Mention, cases: Sequence[Case], *, complete: bool) -> Finding:
    owners = [(n, found) for n in mention.numbers if (found := [c for c in cases if n in c.numbers])]
    if mention.name:
        named = [case for case in cases if case.is_named(mention.name)]
    else:
        named = [case for case in cases if mention.short_name and case.has_party(mention.short_name)]
    return decide(mention, owners, named, "the task's authorities", complete=complete)


def number_settles(mention: Mention, owners: Owners) -> bool:
    """Whether there is no need to look for the name."""
    return not mention.name or (
        bool(owners) and all(any(case.is_named(mention.name) for case in cases) for _, cases in owners)
    )


def decide(
    mention: Mention, owners: Owners, named: Sequence[Case], where: str, *, complete: bool = False
) -> Finding:
    if owners:
        return _by_number(mention, owners, named, where)
    if not named:
        return Finding("not_found", f"No such case is in {where}.")
    # Many cases share a name, so a search by name alone doesn't say which is meant.
    case = named[0] if len(named) == 1 and named[0].listed else None
    if not mention.numbers:
        return Finding("verified", f"The name is in {where}: {named[0]}. The work gives no number.", case)
    given = mention.numbers[0]
    for each in named:
        if any(n == own or n.may_fall_within(own) for n in mention.numbers for own in each.numbers):
            return Finding("verified", f"{given.text} is taken for a page of {each}, in {where}.", each)
    families = {own.family for each in named for own in each.numbers}
    clash = next((number for number in mention.numbers if number.family in families), None)
    if clash is None:
        reason = f"The name is in {where}: {named[0]}. {given.text} is not, and may be a parallel citation."
        return Finding("unchecked", reason, case)
    reason = f"The name is in {where}, but with another number: {named[0]}, not {clash.text}."
    # On an open list, the number may be that of another decision in the same suit.
    return Finding("stitched" if complete else "not_found", reason, case)


def _by_number(mention: Mention, owners: Owners, named: Sequence[Case], where: str) -> Finding:
    def fits(case: Case) -> bool:
        short = mention.short_name
        if mention.name:
            # In "A v. B and C, 1 U.S. 1", the number is C's.
            return case.is_named(mention.name) or (
                f"and {short}" in mention.name and case.has_party(short) and bool(named)
            )
        return not named or case in named

    strays = [(number, cases) for number, cases in owners if not any(map(fits, cases))]
    if not strays:
        meant = [case for case in owners[0][1] if fits(case)]
        return Finding("verified", f"It is in {where}: {meant[0]}.", meant[0] if len(meant) == 1 else None)
    number, (owner, *_) = strays[0]
    belongs = f"In {where}, {number.text} is {owner.name}"
    related = any(case.has_party(mention.name) for case in strays[0][1])
    if named and (named[0].listed or not related):
        case = named[0] if len(named) == 1 else None
        return Finding("stitched", f"{belongs}. The name is another case's: {named[0]}.", case)
    if related:
        return Finding("unchecked", f"{belongs}, which shares only one party with this name.", owner)
    return Finding("not_found", f"{belongs}, and no case has this name.")
