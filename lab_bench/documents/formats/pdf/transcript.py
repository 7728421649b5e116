"""Numbered lines, as in a deposition or on pleading paper, one page or several to the sheet."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from lab_bench.documents.formats.pdf.geometry import Word, baseline, lines_of, text_of

_FEWEST_LINES = 5


def margins(words: list[Word]) -> list[list[Word]]:
    """Each run of numbers that counts down the page at an even pitch, with nothing close before it."""
    candidates: dict[int, list[Word]] = defaultdict(list)
    for line in lines_of(words):
        for before, word in zip([None, *line], line, strict=False):
            if (
                word.text.isdecimal()
                and len(word.text) <= 2
                and (not before or word.left - before.right > word.size)
            ):
                candidates[int(word.text)].append(word)
    runs, used = [], set()
    for number in sorted(candidates):
        for first in candidates[number][:50]:
            run = [first]
            while first.order not in used and (
                following := _following(run, candidates.get(number + len(run), []))
            ):
                run.append(following)
            if len(run) >= _FEWEST_LINES:
                runs.append(run)
                used |= {word.order for word in run}
    return runs


def _following(run: list[Word], candidates: list[Word]) -> Word | None:
    last = run[-1]
    pitch = run[1].baseline - run[0].baseline if len(run) > 1 else None
    for word in candidates:
        step = word.baseline - last.baseline
        even = abs(step - pitch) < 0.25 * pitch if pitch else 0.8 * word.size < step < 3.5 * word.size
        if even and min(abs(word.left - last.left), abs(word.right - last.right)) < 0.7 * word.size:
            return word
    return None


def is_transcript(runs: list[list[Word]], words: list[Word]) -> bool:
    """A table's rows are numbered too, but they do not account for the page."""
    beside = sum(
        any(
            run[0].baseline - word.size < word.baseline < run[-1].baseline + word.size
            and word.left >= run[0].left - word.size
            for run in runs
        )
        for word in words
    )
    return beside > 0.6 * len(words)


def numbered_lines(runs: list[list[Word]], words: list[Word]) -> Iterator[tuple[str, str]]:
    """Each line's place on the page and its text, the number first."""
    numbers = {id(word) for run in runs for word in run}
    left_edges = sorted({min(word.left for word in run) for run in runs})
    edges = [edge for before, edge in pairwise([-1e9, *left_edges]) if edge - before > 50]

    def column(word: Word) -> int:
        return sum(word.left >= edge - word.size for edge in edges[1:])

    for index in range(len(edges)):
        margin = sorted(
            (word for run in runs if column(run[0]) == index for word in run), key=lambda w: w.baseline
        )
        reach = median(b.baseline - a.baseline for a, b in pairwise(margin)) * 0.55 if margin else 0
        texts: dict[float, list[str]] = defaultdict(list)
        for line in lines_of([word for word in words if id(word) not in numbers and column(word) == index]):
            y = baseline(line)
            nearest = min((word.baseline for word in margin), key=lambda at: abs(at - y), default=y)
            texts[nearest if abs(nearest - y) <= reach else y].append(text_of(line))
        labels = {word.baseline: word.text for word in margin}
        for y in sorted(texts):
            text = "\n".join(texts[y])
            yield (f"line {labels[y]}", f"{labels[y]} {text}") if y in labels else ("", text)
