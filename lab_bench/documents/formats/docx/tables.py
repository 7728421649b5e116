"""What a table's style and shading give to the text of each cell."""

from collections.abc import Iterator

from lab_bench.documents.formats.docx.styles import VAL, Backdrop, Styles, W, fill_of, run_properties, value
from lab_bench.documents.ooxml import Element, integer, is_true

_OPTIONS = {
    "firstRow": 0x20,
    "lastRow": 0x40,
    "firstColumn": 0x80,
    "lastColumn": 0x100,
    "noHBand": 0x200,
    "noVBand": 0x400,
}
_USUAL_OPTIONS = 0x4A0

Slot = tuple[int, int]
"""A row's or a cell's index, and how many there are."""


class TableFormat:
    def __init__(self, styles: Styles, table: Element, ground: str) -> None:
        """`ground` is what lies behind the table."""
        own = table.find(W + "tblPr")
        definitions = styles.definitions(value(own, "tblStyle"))
        self._ground = ground
        self._options = _options(None if own is None else own.find(W + "tblLook"))
        self._regions: dict[str, list[Element]] = {"wholeTable": list(definitions)}
        for style in definitions:
            for region in style.iterfind(W + "tblStylePr"):
                self._regions.setdefault(region.get(W + "type", ""), []).append(region)
        self._bands = {"Row": 1, "Col": 1}
        for source in (*definitions, table):
            for axis, size in self._bands.items():
                self._bands[axis] = integer(value(source, f"tblPr/tblStyle{axis}BandSize"), size)
            self._ground = fill_of(source.find(f"{W}tblPr/{W}shd")) or self._ground
        self._styled: dict[tuple[str, ...], Backdrop] = {}

    def backdrop(self, line: Element, shading: Element | None, row: Slot, column: Slot) -> Backdrop:
        """For a cell of the row `line`, with the cell's own shading."""
        regions = tuple(filter(self._regions.__contains__, self._regions_at(row, column)))
        if regions not in self._styled:
            fill = ""
            formatting: dict[str, str] = {}
            for source in (source for region in regions for source in self._regions[region]):
                formatting |= run_properties(source.find(W + "rPr"))
                if (found := source.find(f"{W}tcPr/{W}shd")) is not None:
                    fill = fill_of(found)
            self._styled[regions] = Backdrop(fill, tuple(formatting.items()))
        styled = self._styled[regions]
        fill = styled.ground if shading is None else fill_of(shading)
        return Backdrop(fill or fill_of(line.find(f"{W}tblPrEx/{W}shd")) or self._ground, styled.formatting)

    def _regions_at(self, row: Slot, column: Slot) -> Iterator[str]:
        """The parts of the style that reach a cell. Each overrides those before it."""
        options = self._options
        top, left = "firstRow" in options and row[0] == 0, "firstColumn" in options and column[0] == 0
        bottom = "lastRow" in options and row[0] == row[1] - 1
        right = "lastColumn" in options and column[0] == column[1] - 1
        yield "wholeTable"
        if "noHBand" not in options and not (top or bottom) and self._bands["Row"] > 0:
            yield f"band{(row[0] - ('firstRow' in options)) // self._bands['Row'] % 2 + 1}Horz"
        if "noVBand" not in options and not (left or right) and self._bands["Col"] > 0:
            yield f"band{(column[0] - ('firstColumn' in options)) // self._bands['Col'] % 2 + 1}Vert"
        edges = {"firstCol": left, "lastCol": right, "firstRow": top, "lastRow": bottom}
        edges |= {"nwCell": top and left, "neCell": top and right}
        edges |= {"swCell": bottom and left, "seCell": bottom and right}
        yield from (name for name, reached in edges.items() if reached)


def _options(look: Element | None) -> set[str]:
    """Word 2007 stores them only as a mask; later versions also by name."""
    try:
        mask = _USUAL_OPTIONS if look is None else int(look.get(VAL, "0"), 16)
    except ValueError:
        mask = _USUAL_OPTIONS
    named = {name: None if look is None else look.get(W + name) for name in _OPTIONS}
    return {name for name, on in named.items() if (mask & _OPTIONS[name] if on is None else is_true(on))}
