"""What a page draws besides text: ruled lines, fills and pictures. Boxes are in the file's coordinates."""

import ctypes
import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from lab_bench.documents.formats.pdf.geometry import Box

Colour = tuple[int, int, int]

_THIN = 2.5
_CHECK_BOX = (7, 19)
_TALLEST_COVER = 60
"""A larger fill is more often a background that is clipped to some other shape."""
_MOST_LAYERS = 5
_MOST_OBJECTS = 100_000
"""A map or a plan can draw millions. Past this many, lines are not looked at; all text is still read."""


def fill_colour(source: object) -> Colour | None:
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    known = raw.FPDFPageObj_GetFillColor(source, red, green, blue, alpha)
    return (red.value, green.value, blue.value) if known and alpha.value == 255 else None


class Graphics:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self.page: Box = page.get_bbox()
        self.rules: list[Box] = []
        self.pictures: list[Box] = []
        self._fills: list[Box] = []
        self._bars: list[tuple[Box, Colour]] = []
        """Dark rectangles, as a redaction draws."""
        self._squares: list[tuple[Box, bool]] = []
        """Small squares, and whether each is outlined."""
        self._ticks: list[Box] = []
        self._covers: list[tuple[Box, int]] = []
        """Opaque white or dark rectangles, each with how many text objects were drawn before it."""
        self._texts: dict[int, int] = {}
        self._sources: list[tuple[Any, pdfium.PdfMatrix]] = []
        """Each text object, with the matrix of the form that holds it."""
        count = min(raw.FPDFPage_CountObjects(page), _MOST_OBJECTS)
        self._walk((raw.FPDFPage_GetObject(page, index) for index in range(count)), pdfium.PdfMatrix())

    @property
    def is_blank(self) -> bool:
        return not (self.pictures or self.rules or self._fills)

    def picture_share(self) -> float:
        return sum(map(_area, self.pictures)) / max(_area(self.page), 1)

    def has_picture_at(self, x: float, y: float) -> bool:
        return any(_holds(box, x, y) for box in self.pictures)

    def check_boxes(self) -> Iterator[tuple[Box, bool]]:
        """Each drawn box, and whether it is ticked. A solid square with no tick is a bullet or a key."""
        seen: list[Box] = []
        for box, outlined in self._squares[:500]:
            ticked = any(_holds(box, *_centre(tick)) for tick in self._ticks[:1000])
            if (ticked or outlined) and not any(_holds(other, *_centre(box)) for other in seen):
                seen.append(box)
                yield box, ticked

    def covers_over(self, text: int) -> list[Box]:
        """The patches drawn after the text object at this address, as a correction or a redaction is."""
        return [box for box, after in self._covers[:200] if self._texts.get(text, after) < after]

    def layers(self) -> list[list[Any]]:
        """The text objects: first the page's own, then those typed on a patch over them, and so on."""
        depths = [0] * len(self._sources)
        boxes = [_bounds(source, outer) for source, outer in self._sources] if self._covers else []
        for patch, after in self._covers[:200]:
            touched = [index for index, box in enumerate(boxes) if _runs_through(box, patch)]
            depth = max((depths[index] + 1 for index in touched if index < after), default=0)
            for index in touched:
                if index >= after:
                    depths[index] = min(max(depths[index], depth), _MOST_LAYERS)
        layers: list[list[Any]] = [[] for _ in range(max(depths, default=0) + 1)]
        for depth, (source, _) in zip(depths, self._sources, strict=True):
            layers[depth].append(source)
        return layers

    def shows(self, colour: Colour | None, x: float, y: float, size: float) -> bool:
        """False for text off the page, white on bare paper, or under a bar of its own colour."""
        left, bottom, right, top = self.page
        if not _holds((left - 2 * size, bottom - 2 * size, right + size, top + size), x, y):
            return False
        if colour is None:
            return True
        x, y = x + 0.1 * size, y + 0.2 * size
        if min(colour) >= 250:
            return self.has_picture_at(x, y) or any(_holds(box, x, y) for box in self._fills)
        return not any(
            shade == colour and _holds(box, x, y) and size * 0.7 < box[3] - box[1] < size * 2.5
            for box, shade in self._bars[:200]
        )

    def _walk(self, sources: Iterator[Any], outer: pdfium.PdfMatrix) -> None:
        for source in sources:
            kind = raw.FPDFPageObj_GetType(source)
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self._texts[ctypes.addressof(source.contents)] = len(self._texts)
                self._sources.append((source, outer))
                continue
            own = raw.FS_MATRIX()
            raw.FPDFPageObj_GetMatrix(source, own)
            matrix = pdfium.PdfMatrix.from_raw(own).multiply(outer)
            box = _bounds(source, outer)
            if not math.isfinite(sum(box)):
                continue
            if kind == raw.FPDF_PAGEOBJ_FORM:
                count = min(raw.FPDFFormObj_CountObjects(source), _MOST_OBJECTS)
                self._walk((raw.FPDFFormObj_GetObject(source, index) for index in range(count)), matrix)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                self.pictures.append(box)
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                self._path(source, box, matrix)
            else:
                self._fills.append(box)

    def _path(self, source: object, box: Box, matrix: pdfium.PdfMatrix) -> None:
        filled, stroked = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(source, filled, stroked)
        count = raw.FPDFPath_CountSegments(source)
        colour = fill_colour(source) if filled.value else None
        inked = bool(filled.value) and (colour is None or min(colour) < 250)
        if inked and not _is_thin(box):
            self._fills.append(box)
            if count <= 5 and colour is not None and max(colour) < 60:
                self._bars.append((box, colour))
        plain = count in (4, 5) and colour is not None and (min(colour) >= 250 or max(colour) < 60)
        if (
            plain
            and self._texts
            and _THIN < box[3] - box[1] < _TALLEST_COVER
            and not raw.FPDFPageObj_HasTransparency(source)
        ):
            self._covers.append((box, len(self._texts)))
        if count > 2_000 or not (inked or stroked.value):
            return
        runs = list(_straight_runs(source, count, matrix))
        short, long = sorted((box[2] - box[0], box[3] - box[1]))
        if short > _THIN and long < _CHECK_BOX[1]:
            if any(min(abs(a[0] - b[0]), abs(a[1] - b[1])) > 1 for run in runs for a, b in pairwise(run)):
                self._ticks.append(box)
            elif sum(map(len, runs)) > 3 and short > max(_CHECK_BOX[0], 0.9 * long):
                self._squares.append((box, bool(stroked.value)))
        for points in runs:
            pieces = [list(pair) for pair in pairwise(points)] if stroked.value else [points]
            for piece in pieces:
                xs, ys = zip(*piece, strict=True)
                if _is_thin(rule := (min(xs), min(ys), max(xs), max(ys))) and math.isfinite(sum(rule)):
                    self.rules.append(rule)


def _bounds(source: object, outer: pdfium.PdfMatrix) -> Box:
    sides = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(source, *sides)
    box: Box = outer.on_rect(*(side.value for side in sides))
    return box


def _runs_through(text: Box, patch: Box) -> bool:
    return text[0] + 1 < patch[2] and patch[0] < text[2] - 1 and patch[1] <= _centre(text)[1] <= patch[3]


def _straight_runs(
    source: object, count: int, matrix: pdfium.PdfMatrix
) -> Iterator[list[tuple[float, float]]]:
    x, y = ctypes.c_float(), ctypes.c_float()
    points: list[tuple[float, float]] = []
    for index in range(count):
        segment = raw.FPDFPath_GetPathSegment(source, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
            if len(points) > 1:
                yield points
            points = []
        points.append(matrix.on_point(x.value, y.value))
    if len(points) > 1:
        yield points


def _is_thin(box: Box) -> bool:
    short, long = sorted((box[2] - box[0], box[3] - box[1]))
    return short <= _THIN < long


def _centre(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def _area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _holds(box: Box, x: float, y: float) -> bool:
    return box[0] <= x <= box[2] and box[1] <= y <= box[3]
