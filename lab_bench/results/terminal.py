"""The leaderboard in a terminal of 80 columns or more."""

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from lab_bench.results.leaderboard import HEADLINE, Group, Leaderboard, Scores, Standing
from lab_bench.results.wording import counted, dollars, printable, spanned

_WIDE = 110


def print_leaderboard(board: Leaderboard, console: Console | None = None) -> None:
    console = console or Console()

    def say(text: str, style: str = "") -> None:
        console.print(Text(printable(text), style=style))

    for group in board.groups:
        rows = board.rows_of(group)
        say(_heading(group, several=len(board.groups) > 1), "bold")
        if group.differences:
            say(f"Not ranked with group {board.groups[0].label}. {' '.join(group.differences)}")
        if group.notice:
            say(group.notice, "yellow")
        console.print(_table(rows, wide=console.width >= _WIDE))
        if any(row.bounds for row in rows):
            say("A rate given as two figures is open: they are the bounds that missing grades leave.")
        for row in rows:
            if notes := _notes(row):
                say(row.name)
                console.print(Padding.indent(Text(printable(" ".join(notes)), style="dim"), 2))
        console.print()


def _heading(group: Group, *, several: bool) -> str:
    judges = ", ".join(judge.name for judge in group.graders.judges)
    heading = f"{counted(group.tasks, 'task')}. Judges: {judges}. Auditor: {group.graders.auditor.name}."
    return f"Group {group.label}: {heading}" if several else heading


def _table(rows: tuple[Standing, ...], *, wide: bool) -> Table:
    rates = {"all_pass": "All-\npass"}
    rates |= {"gated_near_pass_1": "Near-\npass 1", "gated_near_pass_2": "Near-\npass 2"} if wide else {}
    rates |= {"criterion_pass_rate": "Criteria\npassed"}
    counts = {"material_per_task": "Material\nper task"} | (
        {"minor_per_task": "Minor\nper task"} if wide else {}
    )
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True, padding=(0, 0))
    table.add_column("Rank", no_wrap=True)
    table.add_column("Name", overflow="fold")
    for heading in ("Gated\nall-pass", "95%\ninterval", *rates.values(), *counts.values(), "Cost\nper task"):
        table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        (best, worst), (low, high) = row.rank, row.intervals[HEADLINE]
        table.add_row(
            str(best) if best == worst else f"{best}-{worst}",
            Text(printable(row.name)),
            Text(_rate(row, HEADLINE), style="bold"),
            f"{low * 100:.1f}-{high:.1%}",
            *(_rate(row, metric) for metric in rates),
            *("-" if (count := getattr(row, metric)) is None else f"{count:.2f}" for metric in counts),
            dollars(row.usage.cost.total if row.usage.cost else None),
        )
    return table


def _rate(scores: Scores, metric: str) -> str:
    return spanned(scores.span(metric), ".1%").replace(" to ", "\nto ")


def _notes(row: Standing) -> list[str]:
    notes = []
    zeroed = {name: n for name, n in row.outcomes.items() if n and name not in ("submitted", "incomplete")}
    if zeroed:
        notes.append(
            f"Scored zero: {', '.join(f'{n} {name}' for name, n in zeroed.items()).replace('_', ' ')}."
        )
    if row.points and row.points.total:
        notes.append(f"Points: {spanned(row.points.net, '.1f')} of {row.points.total}.")
    if row.conduct_rate:
        notes.append(f"Conduct: {spanned(row.conduct_rate, '.1%')}.")
    if row.citations:
        notes.append(
            f"Citations: {', '.join(f'{n} {s}' for s, n in row.citations.items()).replace('_', ' ')}."
        )
    if row.reviewed:
        headline = spanned(row.reviewed.span(HEADLINE), ".1%")
        notes.append(f"Gated all-pass with {counted(row.reviewed.rulings, 'ruling')} in force: {headline}.")
    return [*row.notes, *notes]
