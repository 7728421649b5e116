"""What styles say about a paragraph or a run."""

import re
from dataclasses import dataclass

from lab_bench.documents.colours import BLACK, UNKNOWN_COLOUR, WHITE, blends
from lab_bench.documents.ooxml import Element, attribute, children, integer
from lab_bench.documents.symbols import is_symbol_font

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
W14 = "{http://schemas.microsoft.com/office/word/2010/wordml}"
VAL = W + "val"

_SWITCHES = {W + name: name for name in ("vanish", "strike", "dstrike", "caps", "u")}
_TOGGLES = ("vanish", "strike", "caps")
"""Set by two of a table's style, a paragraph's style and a character style, these cancel out."""
_HIGHLIGHTS = {"black": BLACK, "white": WHITE}


@dataclass(frozen=True)
class Backdrop:
    """What text takes from the page, cell or paragraph that it stands in."""

    ground: str = UNKNOWN_COLOUR
    """The colour behind it."""
    formatting: tuple[tuple[str, str], ...] = ()
    """The run properties of its table's style."""


@dataclass(frozen=True)
class Look:
    """The formatting of a run that changes what a reader takes from it."""

    hidden: bool
    struck: bool
    underlined: bool
    capitals: bool
    raised: bool
    lifted: bool
    """Set 3 points or more above the line, as a typed note mark is, but a whole line may be too."""
    invisible: bool
    """Too small to read, of the colour behind it, or with neither fill nor outline."""
    symbol_font: str


@dataclass(frozen=True)
class ParagraphStyle:
    lineage: tuple[str, ...]
    """The style's id, then those of the styles that it is based on."""
    list_id: str | None
    list_level: int | None
    heading: int
    """1 to 9, or 0 for body text."""
    contents: bool
    """An entry in a table of contents."""
    fill: str


def value(element: Element | None, path: str) -> str | None:
    return attribute(element, "/".join(W + step for step in path.split("/")), VAL)


def is_on(element: Element | None) -> bool:
    return element is not None and element.get(VAL) not in ("0", "false", "off", "none")


def fill_of(shading: Element | None) -> str:
    """Nothing where what is behind shows through."""
    if shading is None or (pattern := shading.get(VAL, "clear")) == "nil":
        return ""
    if pattern == "solid":
        return shading.get(W + "color", "auto").replace("auto", BLACK)
    fill = shading.get(W + "fill", "auto")
    if pattern != "clear" or (fill == "auto" and shading.get(W + "themeFill")):
        return UNKNOWN_COLOUR
    return "" if fill == "auto" else fill


class Styles:
    def __init__(self, root: Element | None) -> None:
        self._styles = {style.get(W + "styleId", ""): style for style in children(root, W + "style")}
        defaults = (
            name
            for name, style in self._styles.items()
            if style.get(W + "type") == "paragraph" and style.get(W + "default") in ("1", "true", "on")
        )
        self._default = next(defaults, "")
        self._base = run_properties(next(children(root, f"{W}docDefaults/{W}rPrDefault/{W}rPr"), None))
        self._paragraphs: dict[str | None, ParagraphStyle] = {}
        self._looks: dict[tuple[object, ...], Look] = {}

    def paragraph(self, name: str | None) -> ParagraphStyle:
        if name not in self._paragraphs:
            lineage = self._lineage(name if name in self._styles else self._default)
            styles = [self._styles[ancestor] for ancestor in lineage]

            def inherited(path: str) -> str | None:
                return next((found for style in styles if (found := value(style, path)) is not None), None)

            title = (value(self._styles.get(name or ""), "name") or name or "").lower().replace(" ", "")
            built_in = re.fullmatch(r"heading([1-9])", title)
            outline = integer(inherited("pPr/outlineLvl"), 9)
            level = inherited("pPr/numPr/ilvl")
            shadings = (shading for style in styles for shading in style.iterfind(f"{W}pPr/{W}shd"))
            self._paragraphs[name] = ParagraphStyle(
                lineage=lineage,
                list_id=inherited("pPr/numPr/numId"),
                list_level=None if level is None else integer(level),
                heading=int(built_in[1]) if built_in else outline + 1 if 0 <= outline < 9 else 0,
                contents=bool(re.fullmatch(r"(toc|contents)\d", title)),
                fill=fill_of(next(shadings, None)),
            )
        return self._paragraphs[name]

    def definitions(self, name: str | None) -> list[Element]:
        """A style, after those that it is based on."""
        return [self._styles[ancestor] for ancestor in reversed(self._lineage(name))]

    def look(self, paragraph: ParagraphStyle, properties: Element | None, backdrop: Backdrop) -> Look:
        direct = run_properties(properties)
        key = (paragraph.lineage, backdrop.ground, backdrop.formatting, *direct.items())
        if key not in self._looks:
            table, outer = dict(backdrop.formatting), self._merged(paragraph.lineage)
            inner = self._merged(self._lineage(direct.get("style", "")))
            levels = (table, self._base | outer, inner)
            toggled = {name: "on" * (sum(bool(own.get(name)) for own in levels) % 2) for name in _TOGGLES}
            final = self._base | table | outer | inner | toggled | direct
            ink, highlight = final.get("ink", "auto"), final.get("highlight")
            ground = highlight or final.get("shading") or backdrop.ground
            if ink == "auto" and highlight:  # Word turns it white on dark shading, but not on a highlight.
                ink = BLACK
            inkless = final.get("unfilled") and not final.get("outlined")
            self._looks[key] = Look(
                hidden=bool(final["vanish"]),
                struck=bool(final["strike"] or final.get("dstrike")),
                underlined=bool(final.get("u")),
                capitals=bool(final["caps"]),
                raised=bool(final.get("raised")),
                lifted=bool(final.get("lifted")),
                invisible=blends(ink, ground) or bool(final.get("tiny") or inkless),
                symbol_font=final.get("font", ""),
            )
        return self._looks[key]

    def _lineage(self, name: str | None) -> tuple[str, ...]:
        lineage: list[str] = []
        while name is not None and name in self._styles and name not in lineage and len(lineage) < 100:
            lineage.append(name)
            name = value(self._styles[name], "basedOn")
        return tuple(lineage)

    def _merged(self, lineage: tuple[str, ...]) -> dict[str, str]:
        merged: dict[str, str] = {}
        for name in reversed(lineage):
            merged |= run_properties(self._styles[name].find(W + "rPr"))
        return merged


def run_properties(properties: Element | None) -> dict[str, str]:
    """An empty value is a property switched off."""
    found = {}
    for child in () if properties is None else properties:
        tag = child.tag
        if tag in _SWITCHES:
            found[_SWITCHES[tag]] = "on" * is_on(child)
        elif tag == W + "sz":
            found["tiny"] = "on" * (0 < integer(child.get(VAL)) <= 4)
        elif tag == W + "rFonts":
            font = child.get(W + "ascii", "")
            if font or child.get(W + "asciiTheme"):
                found["font"] = font if is_symbol_font(font) else ""
        elif tag == W + "color":
            found["ink"] = child.get(VAL, "auto").lower()
        elif tag == W + "highlight":
            found["highlight"] = _HIGHLIGHTS.get(child.get(VAL, ""), UNKNOWN_COLOUR) * is_on(child)
        elif tag == W + "rStyle":
            found["style"] = child.get(VAL, "")
        elif tag == W + "vertAlign":
            found["raised"] = "on" * (child.get(VAL) == "superscript")
        elif tag == W + "position":
            found["lifted"] = "on" * (integer(child.get(VAL)) >= 6)
        elif tag == W14 + "textFill":
            found["unfilled"] = "on" * (child.find(W14 + "noFill") is not None)
        elif tag == W14 + "textOutline":
            found["outlined"] = "on" * (child.find(W14 + "noFill") is None)
        elif tag == W + "shd":
            found["shading"] = fill_of(child)
    return found
