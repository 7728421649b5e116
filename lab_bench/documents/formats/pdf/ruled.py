"""What ruled lines say about the words among them: which are struck out, and which stand in a table."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any

from lab_bench.documents.formats.pdf.geometry import Box, Word

_MOST_CROSSINGS = 10_000
_NEAR = 3


def strike(words: list[Word], rules: list[Box]) -> list[Box]:
    """Mark the words that a line runs through, as in a printed redline. Gives the other lines."""
    ordered = sorted(words, key=lambda word: word.baseline)
    baselines = [word.baseline for word in ordered]
    others = []
    for rule in rules:
        left, top, right, bottom = rule
        y = (top + bottom) / 2
        near = (
            ordered[bisect_left(baselines, y) : bisect_right(baselines, y + 20)]
            if right - left > bottom - top
            else []
        )
        crossed = [
            word
            for word in near
            if 0.15 * word.size < word.baseline - y < 0.5 * word.size
            and min(right, word.right) - max(left, word.left)
            > 0.5 * min(word.right - word.left, right - left)
        ]
        # A line that runs on far past the words is a border that they happen to overlap.
        if (
            crossed
            and right - left
            < max(w.right for w in crossed) - min(w.left for w in crossed) + 3 * crossed[0].size
        ):
            for word in crossed:
                _strike_part(word, left, right)
        else:
            others.append(rule)
    return others


def _strike_part(word: Word, left: float, right: float) -> None:
    if not word.state:
        whole = left < word.left + 0.3 * word.size and right > word.right - 0.45 * word.size
        word.state = "struck" if whole else "partly struck"
    elif word.state == "partly struck" and right > word.right - 0.45 * word.size:
        word.state = "struck"


def grids(rules: list[Box]) -> Iterator[list[Box]]:
    """The cells of each ruled table."""
    edges = [_edge(rule) for rule in dict.fromkeys(rules)]
    if sum(edge["orientation"] == "v" for edge in edges) < 2:
        return
    from pdfplumber import table

    merged = table.merge_edges(edges, _NEAR, _NEAR, _NEAR, _NEAR)
    upright = sum(edge["orientation"] == "v" for edge in merged)
    if upright * (len(merged) - upright) <= _MOST_CROSSINGS:
        cells = table.intersections_to_cells(table.edges_to_intersections(merged, _NEAR, _NEAR))
        yield from table.cells_to_tables(cells)


def _edge(rule: Box) -> dict[str, Any]:
    """A line as pdfplumber describes one."""
    left, top, right, bottom = rule
    level = right - left > bottom - top
    if level:
        top = bottom = (top + bottom) / 2
    else:
        left = right = (left + right) / 2
    return {
        **{"x0": left, "x1": right, "top": top, "bottom": bottom, "doctop": top},
        **{"width": right - left, "height": bottom - top, "orientation": "h" if level else "v"},
    }
