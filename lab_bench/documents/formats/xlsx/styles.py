"""What a cell's formatting changes in its reading: its number format, a strike, or ink that cannot be seen."""

from dataclasses import dataclass, field

from lab_bench.documents.colours import BLACK, UNKNOWN_COLOUR, WHITE
from lab_bench.documents.number_formats import BUILT_IN
from lab_bench.documents.ooxml import A, Element, Package, attribute, children, integer, is_true, local

S = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"

# A workbook counts its theme's colours in another order than the theme lists them.
_THEME = ("lt1", "dk1", "lt2", "dk2", *(f"accent{n}" for n in range(1, 7)))
_INDEXED = {0: BLACK, 1: WHITE, 8: BLACK, 9: WHITE}


@dataclass(frozen=True)
class Font:
    struck: bool = False
    raised: bool = False
    ink: str = BLACK


@dataclass(frozen=True)
class Style:
    number_format: str = "General"
    font: Font = field(default_factory=Font)
    fill: str = ""
    """Nothing where the sheet shows through."""


class Styles:
    def __init__(self, package: Package, main: str) -> None:
        root = package.related_xml(main, "styles")
        self._theme = {"lt1": WHITE, "dk1": BLACK} | {
            local(slot): colour.get("lastClr") or colour.get("val", "")
            for slot in children(package.related_xml(main, "theme"), f"{A}themeElements/{A}clrScheme/*")
            for colour in slot
        }
        palette = children(root, f"{S}colors/{S}indexedColors/*")
        self._indexed = _INDEXED | {index: item.get("rgb", "")[-6:] for index, item in enumerate(palette)}
        codes = BUILT_IN | {
            integer(item.get("numFmtId")): item.get("formatCode", "")[:1000]
            for item in children(root, f"{S}numFmts/{S}numFmt")
        }
        fonts = dict(enumerate(map(self.font, children(root, f"{S}fonts/*"))))
        fills = dict(enumerate(map(self._fill, children(root, f"{S}fills/*"))))
        self._styles = {
            str(index): Style(
                codes.get(integer(item.get("numFmtId")), "General"),
                fonts.get(integer(item.get("fontId")), Font()),
                fills.get(integer(item.get("fillId")), ""),
            )
            for index, item in enumerate(children(root, f"{S}cellXfs/*"))
        }

    def of(self, cell: Element) -> Style:
        return self._styles.get(cell.get("s", "0")) or Style()

    def font(self, font: Element) -> Font:
        colour = font.find(S + "color")
        return Font(
            struck=any(is_true(strike.get("val", "1")) for strike in font.iterfind(S + "strike")),
            raised=attribute(font, S + "vertAlign", "val") == "superscript",
            ink=BLACK if colour is None else self._colour(colour),
        )

    def _fill(self, fill: Element) -> str:
        if fill.find(S + "gradientFill") is not None:
            return UNKNOWN_COLOUR
        pattern = attribute(fill, S + "patternFill", "patternType") or "none"
        colour = fill.find(f"{S}patternFill/{S}fgColor")
        if pattern == "solid":
            return BLACK if colour is None else self._colour(colour)
        return "" if pattern == "none" else UNKNOWN_COLOUR

    def _colour(self, colour: Element) -> str:
        if colour.get("tint", "").strip("0."):
            return UNKNOWN_COLOUR
        if 0 <= (slot := integer(colour.get("theme"), -1)) < len(_THEME):
            return self._theme.get(_THEME[slot]) or UNKNOWN_COLOUR
        indexed = self._indexed.get(integer(colour.get("indexed"), -1))
        return colour.get("rgb", "")[-6:] or indexed or UNKNOWN_COLOUR
