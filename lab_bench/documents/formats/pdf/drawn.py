"""What the order of drawing says. Most programs draw a column, or a table's cell, whole before the next."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise

from lab_bench.documents.formats.pdf.geometry import LABEL, UNSPACED, Line, Word, baseline, lines_of

_TALL = 12
"""Lines. Text this long beside text as wide is taken for columns, not for a table's cells."""


def text_columns(words: list[Word], size: float) -> Iterator[list[list[Word]]]:
    """The words of each column, wherever text leaves the foot of one for the head of the next."""
    lines = _drawn_lines(words)
    floor, at = 0, 1
    while at < len(lines):
        if not _climbs(lines[at - 1], lines[at], size):
            at += 1
            continue
        first = at - 1
        while (
            first > floor
            and baseline(lines[at]) - 2 * size < baseline(lines[first - 1]) < baseline(lines[first])
            and lines[first - 1][-1].right < lines[at][0].left
        ):
            first -= 1
        columns = [lines[first:at]]
        while at < len(lines) and _climbs(lines[at - 1], lines[at], size):
            edge, end = max(line[-1].right for line in columns[-1]), at + 1
            while (
                end < len(lines)
                and lines[end][0].left > edge
                and baseline(lines[end]) > baseline(lines[end - 1])
            ):
                if baseline(lines[end]) - baseline(lines[end - 1]) > 4 * size and lines[end - 1][0].text:
                    break
                end += 1
            columns.append(lines[at:end])
            at = end
        floor = at
        if _is_running_text(columns, size):
            for column in columns:
                _unjustify(column, size)
            yield [[word for line in column for word in line] for column in columns]


def _unjustify(column: list[Line], size: float) -> None:
    """A narrow justified column has spaces as wide as the gaps between a table's cells."""
    right = max(line[-1].right for line in column)
    for line, following in pairwise(column):
        words = line[1:] if LABEL.fullmatch(line[0].text) else line
        gaps = [b.left - a.right for a, b in pairwise(words)]
        is_prose = line[0].text[:1].islower() or following[0].text[:1].islower()
        if is_prose and gaps and right - line[-1].right < 0.5 * size and max(gaps) - min(gaps) < 0.2 * size:
            for before, word in pairwise(words):
                before.right = max(before.right, word.left - 0.3 * size)


def _drawn_lines(words: list[Word]) -> list[Line]:
    lines: list[Line] = []
    for word in sorted(words, key=lambda word: word.order):
        last = lines[-1][-1] if lines else None
        if last and abs(word.baseline - last.baseline) < 0.55 * max(word.size, last.size):
            lines[-1].append(word)
        else:
            lines.append([word])
    return [sorted(line, key=lambda word: word.left) for line in lines]


def _climbs(foot: Line, head: Line, size: float) -> bool:
    return baseline(head) < baseline(foot) - 0.5 * size and head[0].left > foot[-1].right


def _is_running_text(columns: list[list[Line]], size: float) -> bool:
    widths = [max(line[-1].right for line in c) - min(line[0].left for line in c) for c in columns]
    tops = [baseline(column[0]) for column in columns]
    if min(widths[:-1]) < max(9 * size, 0.7 * max(widths)) or max(tops) - min(tops) > 2.5 * size:
        return False

    def runs_on(column: list[Line], following: list[Line]) -> bool:
        ending, opening = column[-1][-1].text, following[0][0].text
        return opening[:1].islower() or bool(UNSPACED.match(opening) and not ending.endswith("。"))

    def wraps(column: list[Line]) -> bool:
        return sum(line[0].text[:1].islower() for line in column) > max(_TALL, len(column)) / 3

    return any(runs_on(*pair) for pair in pairwise(columns)) or all(map(wraps, columns))


def row_parts(lines: list[Line], lefts: list[float]) -> list[list[Word]]:
    """A table's lines, with those joined that are known to be one row, however its cells are aligned."""
    words = sorted((word for line in lines for word in line), key=lambda word: word.order)
    drawn = [[words[0]]]
    for before, word in pairwise(words):
        if bisect_right(lefts, word.left) < bisect_right(lefts, before.left):
            drawn.append([])
        drawn[-1].append(word)
    rows = [lines_of(own) for own in drawn]
    gap = min((baseline(below[0]) - baseline(above[-1]) for above, below in pairwise(rows)), default=0)
    if gap <= 0:
        return lines  # Not drawn row by row.
    return [part for own in rows for part in _parts(own, lefts, 0.9 * gap if len(rows) > 2 else 0)]


def _parts(lines: list[Line], lefts: list[float], tight: float) -> Iterator[list[Word]]:
    """`tight` is a step from line to line that is too small to be a step from row to row."""
    latest = list(accumulate((max(word.order for word in line) for line in lines), max))
    earliest = list(accumulate((min(word.order for word in line) for line in reversed(lines)), min))[::-1]
    steps = [baseline(b) - baseline(a) for a, b in pairwise(lines)]
    cuts = [at + 1 for at, step in enumerate(steps) if latest[at] < earliest[at + 1] and step >= tight]
    for start, end in pairwise([0, *cuts, len(lines)]):
        openings = (
            word
            for line in lines[start + 1 : end]
            for before, word in pairwise([None, *line])
            if word and (not before or bisect_right(lefts, before.left) < bisect_right(lefts, word.left))
        )
        # A form draws all its labels and then all their values, which looks like one row of tall cells.
        if all(step < tight for step in steps[start : end - 1]) or any(
            w.text[:1].islower() for w in openings
        ):
            yield [word for line in lines[start:end] for word in line]
        else:
            yield from lines[start:end]
