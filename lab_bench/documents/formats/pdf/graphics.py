"""What a page draws besides text: ruled lines, fills and pictures. Boxes are in the file's coordinates."""

import ctypes
import math
from collections.abc import Iterator
from itertools import pairwise

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from lab_bench.documents.formats.pdf.geometry import Box

Colour = tuple[int, int, int]

_THIN = 2.5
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
        count = min(raw.FPDFPage_CountObjects(page), _MOST_OBJECTS)
        self._walk((raw.FPDFPage_GetObject(page, index) for index in range(count)), pdfium.PdfMatrix())

    @property
    def is_blank(self) -> bool:
        return not (self.pictures or self.rules or self._fills)

    def picture_share(self) -> float:
        return sum(map(_area, self.pictures)) / max(_area(self.page), 1)

    def has_picture_at(self, x: float, y: float) -> bool:
        return any(_holds(box, x, y) for box in self.pictures)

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

    def _walk(self, sources: Iterator[object], outer: pdfium.PdfMatrix) -> None:
        for source in sources:
            kind = raw.FPDFPageObj_GetType(source)
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                continue
            own, sides = raw.FS_MATRIX(), [ctypes.c_float() for _ in range(4)]
            raw.FPDFPageObj_GetMatrix(source, own)
            raw.FPDFPageObj_GetBounds(source, *sides)
            matrix = pdfium.PdfMatrix.from_raw(own).multiply(outer)
            box: Box = outer.on_rect(*(side.value for side in sides))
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
        if count > 2_000 or not (inked or stroked.value):
            return
        for points in _straight_runs(source, count, matrix):
            pieces = [list(pair) for pair in pairwise(points)] if stroked.value else [points]
            for piece in pieces:
                xs, ys = zip(*piece, strict=True)
                if _is_thin(rule := (min(xs), min(ys), max(xs), max(ys))) and math.isfinite(sum(rule)):
                    self.rules.append(rule)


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


def _area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _holds(box: Box, x: float, y: float) -> bool:
    return box[0] <= x <= box[2] and box[1] <= y <= box[3]
