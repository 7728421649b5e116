"""The words that a page draws, from PDFium's characters."""

import ctypes
import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from lab_bench.documents.formats.pdf.geometry import RIGHT_TO_LEFT, Box, Word, turn
from lab_bench.documents.formats.pdf.graphics import Colour, Graphics, fill_colour
from lab_bench.documents.symbols import UNKNOWN, symbols

SLANTED = -1
_KERNED = 3
"""The most letters that kerning keeps together in a title that is spaced out."""
_SPACES = frozenset({0x20, 0xA0, 0x09, 0x0A, 0x0D})
_LINE_END_HYPHENS = (0x02, 0xAD, 0xFFFE)
_LIGATURES = {0xFB00: "ff", 0xFB01: "fi", 0xFB02: "fl", 0xFB03: "ffi", 0xFB04: "ffl"}


@dataclass(frozen=True)
class _Pen:
    """What the characters of one text object share."""

    quarters: int
    slope: float
    """What is left of the text's angle, as in the OCR of a crooked scan."""
    size: float
    colour: Colour | None
    unpainted: bool
    font: str
    covers: tuple[Box, ...]


@dataclass
class Glyphs:
    words: dict[int, list[Word]] = field(default_factory=lambda: defaultdict(list))
    """By the quarter turns that their text is turned, or SLANTED."""
    unknown: int = 0
    """Characters that the font does not name."""
    from_ocr: bool = False


def read_glyphs(page: pdfium.PdfPage, graphics: Graphics) -> Glyphs:
    """PDFium drops a character that stands on its twin, so a correction is read apart from what it covers."""
    glyphs, layers, first = Glyphs(), graphics.layers(), 0
    for current in layers:
        for layer in layers if len(layers) > 1 else ():
            for source in layer:
                raw.FPDFPageObj_SetIsActive(source, layer is current)
        text_page = page.get_textpage()
        try:
            # Court reporters' programs pad a transcript's lines with dots too faint to see.
            padded = text_page.get_text_range().count("· ·") >= 5
            _Reader(text_page.raw, graphics, glyphs, first).read(_SPACES | {0xB7} if padded else _SPACES)
            first += text_page.count_chars()
        finally:
            text_page.close()
    return glyphs


class _Reader:
    def __init__(self, handle: object, graphics: Graphics, glyphs: Glyphs, first: int) -> None:
        """Adds words to `glyphs`, counting their order from `first`."""
        self._handle, self._graphics, self._glyphs, self._first = handle, graphics, glyphs, first
        self._loose: set[int] = set()
        """Letters after which PDFium guessed a space."""
        self._drawn: dict[tuple[str, int, int], list[tuple[float, float, int]]] = defaultdict(list)

    def read(self, spaces: frozenset[int]) -> None:
        handle = self._handle
        x, y, box = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()
        pens: dict[int, _Pen] = {}
        word: Word | None = None
        last_pen: _Pen | None = None
        spaced = was_covered = False
        last_origin = (0.0, 0.0)
        for index in range(raw.FPDFText_CountChars(handle)):
            code = raw.FPDFText_GetUnicode(handle, index)
            if code in spaces:
                # PDFium adds a line break of its own at a superscript; the positions tell those better.
                spaced |= code not in (0x0A, 0x0D)
                if word and len(word.text) <= _KERNED and raw.FPDFText_IsGenerated(handle, index) == 1:
                    self._loose.add(word.order)
                continue
            source = raw.FPDFText_GetTextObject(handle, index)
            if not source:
                continue
            key = ctypes.addressof(source.contents)
            pen = pens.get(key) or pens.setdefault(key, self._pen(index, source, key))
            text = chr(code) if 0x20 < code < 0x7F else self._character(code, pen)
            raw.FPDFText_GetCharOrigin(handle, index, x, y)
            raw.FPDFText_GetLooseCharBox(handle, index, box)
            quarters, size = max(pen.quarters, 0), pen.size
            left, baseline = turn(x.value, y.value, quarters)
            baseline += left * pen.slope
            right = max(turn(box.left, box.top, quarters)[0], turn(box.right, box.bottom, quarters)[0], left)
            if not math.isfinite(left + baseline + right):
                continue
            covered = bool(pen.covers) and any(
                a <= (box.left + box.right) / 2 <= c
                and b <= y.value + 0.1 * size
                and y.value + 0.5 * size <= d
                for a, b, c, d in pen.covers
            )
            if not covered and self._is_overprint(
                text, left, baseline, min(0.12 * size, 0.5 * (right - left), 2), key
            ):
                spaced = False
                continue
            origin = (x.value, y.value)
            spaced |= pen.quarters == SLANTED and math.dist(origin, last_origin) > 2 * size
            last_origin = origin
            if (
                word
                and not spaced
                and covered == was_covered
                and (pen is last_pen or pen == last_pen)
                and _continues(word, pen, text, left, right, baseline)
            ):
                word.text += text
                word.left, word.right = min(word.left, left), max(word.right, right)
            else:
                state = self._state(pen, x.value, y.value) or "hidden" * (covered and not pen.unpainted)
                word = Word(text, left, right, baseline, size, self._first + index, spaced, state)
                self._glyphs.words[pen.quarters].append(word)
            word.starts += [left] * len(text)
            last_pen, spaced, was_covered = pen, False, covered
        for words in self._glyphs.words.values():
            words[:] = self._close_up(words) if len(self._loose) > 2 else words
            for word in words:
                if not word.text.isascii():  # PDFium gives a character past U+FFFF as two halves.
                    word.text = word.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def _close_up(self, words: list[Word]) -> list[Word]:
        """A title set with space between its letters is still one word."""
        closed: list[Word] = []
        for _, group in groupby(words, lambda word: (word.baseline, word.size)):
            line = list(group)
            runs = [line[:1]]
            for before, word in pairwise(line):
                pair = before.text + word.text
                if (
                    before.order in self._loose
                    and pair.isalpha()
                    and (len(pair) == 2 or (pair.isupper() and len(word.text) <= _KERNED))
                    and 0 < word.left - before.right < 0.5 * word.size
                ):
                    runs[-1].append(word)
                else:
                    runs.append([word])
            if any(sum(len(word.text) == 1 for word in run) > 3 for run in runs):
                line = [_joined(run) if len(run) > 1 else run[0] for run in runs]
            closed += line
        return closed

    def _pen(self, index: int, source: object, key: int) -> _Pen:
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._handle, index, matrix)
        quarters = (
            math.degrees(math.atan2(matrix.b, matrix.a)) / 90 if math.isfinite(matrix.a + matrix.b) else 0
        )
        size = abs(raw.FPDFText_GetFontSize(self._handle, index)) * math.hypot(matrix.c, matrix.d)
        mode = raw.FPDFTextObj_GetTextRenderMode(source)
        name = ctypes.create_string_buffer(128)
        raw.FPDFText_GetFontInfo(self._handle, index, name, len(name), None)
        if size < 2:  # A Type 3 font carries its scale in its glyphs.
            box = raw.FS_RECTF()
            raw.FPDFText_GetLooseCharBox(self._handle, index, box)
            size = max(size, box.top - box.bottom)
        return _Pen(
            quarters=round(quarters) % 4 if abs(quarters - round(quarters)) < 0.06 else SLANTED,
            slope=math.tan((quarters - round(quarters)) * math.pi / 2),
            size=round(size, 1) if 0.1 < size < 10_000 else 0.1,
            colour=fill_colour(source) if mode == raw.FPDF_TEXTRENDERMODE_FILL else None,
            unpainted=mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE,
            font="wingdings" if b"Wingdings" in name.value else "symbol" if b"Symbol" in name.value else "",
            covers=tuple(self._graphics.covers_over(key)),
        )

    def _character(self, code: int, pen: _Pen) -> str:
        if code in _LINE_END_HYPHENS:
            return "-"
        text = symbols(chr(code), pen.font) if 0xF020 <= code <= 0xF0FF else chr(min(code, 0x10FFFF))
        if text == UNKNOWN or code < 0x20 or 0x7F <= code < 0xA0 or "\ue000" <= text <= "\uf8ff":
            if code == 0x7F:
                return "•"  # Where WinAnsi fonts keep a bullet.
            self._glyphs.unknown += 1
            return UNKNOWN
        return _LIGATURES.get(code, text)

    def _is_overprint(self, text: str, x: float, y: float, reach: float, source: int) -> bool:
        """Bold made by printing twice. The letters of a ligature share one position, and are not that."""
        for column in {int((x - reach) // 8), int((x + reach) // 8)}:
            for row in {int((y - reach) // 8), int((y + reach) // 8)}:
                for other_x, other_y, other in self._drawn.get((text, column, row), ()):
                    if (
                        abs(other_x - x) <= reach
                        and abs(other_y - y) <= reach
                        and (other != source or other_x != x)
                    ):
                        return True
        self._drawn[text, int(x // 8), int(y // 8)].append((x, y, source))
        return False

    def _state(self, pen: _Pen, x: float, y: float) -> str:
        graphics = self._graphics
        if pen.unpainted and graphics.has_picture_at(x, y):
            self._glyphs.from_ocr = True
            return ""
        hidden = pen.unpainted or pen.size <= 1 or not graphics.shows(pen.colour, x, y, pen.size)
        return "hidden" if hidden else ""


def _joined(run: list[Word]) -> Word:
    text, starts = "".join(word.text for word in run), [x for word in run for x in word.starts]
    return replace(run[0], text=text, right=run[-1].right, starts=starts)


def _continues(word: Word, pen: _Pen, text: str, left: float, right: float, baseline: float) -> bool:
    if pen.quarters == SLANTED:
        return True
    if abs(baseline - word.baseline) > 0.15 * pen.size:
        return False
    if RIGHT_TO_LEFT.match(text) and abs(word.left - right) < 0.5 * pen.size:
        return True
    return word.left <= left and left - word.right < 0.5 * pen.size
