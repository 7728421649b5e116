"""Turns a reference to a table, such as `Fees[Amount]`, into the plain range that the formula engine reads."""

import re
from dataclasses import dataclass

from lab_bench.documents.formats.xlsx.cells import Position, Workbook, address, corners
from lab_bench.documents.formats.xlsx.styles import S
from lab_bench.documents.ooxml import integer

_NAME = r"(?:[^\[\]']|'.)*+"
_REFERENCE = re.compile(rf'"[^"]*"|(?<![\w.])([\w.]*)\[((?:[^\[\]]|\[{_NAME}\])*+)\]')


@dataclass(frozen=True)
class Table:
    sheet: str
    first: Position
    last: Position
    header_rows: int
    total_rows: int
    columns: tuple[str, ...]


def read_tables(book: Workbook) -> dict[str, Table]:
    tables = {}
    for sheet in book.sheets:
        for part in book.package.related(sheet.part, "table"):
            root = book.package.optional_xml(part)
            if root is not None and (area := corners(root.get("ref"))):
                tables[root.get("displayName", "").lower()] = Table(
                    sheet.name,
                    *area,
                    header_rows=integer(root.get("headerRowCount"), 1),
                    total_rows=integer(root.get("totalsRowCount")),
                    columns=tuple(c.get("name", "").lower() for c in root.iter(S + "tableColumn")),
                )
    return tables


def with_ranges(formula: str, tables: dict[str, Table], sheet: str, at: Position) -> str:
    """A reference that names no table or column of ours is left for the engine to reject."""
    row, column = at

    def holds_the_cell(table: Table) -> bool:
        return (
            table.sheet == sheet
            and table.first[0] <= row <= table.last[0]
            and table.first[1] <= column <= table.last[1]
        )

    def resolve(found: re.Match[str]) -> str:
        if found[1] == "":  # Inside a table, its name can be left out.
            table = next(filter(holds_the_cell, tables.values()), None)
        else:
            table = tables.get((found[1] or "").lower())
        if table is None:
            return found[0]
        inside = re.sub(r"^\[#this row\],", "@", found[2].lower())
        items = re.findall(rf"\[({_NAME})\]", inside) or [inside.removeprefix("@")]
        top, bottom = table.first[0] + table.header_rows, table.last[0] - table.total_rows
        parts = {
            "#all": (table.first[0], table.last[0]),
            "#headers": (table.first[0], table.first[0]),
            "#data": (top, bottom),
            "#totals": (table.last[0], table.last[0]),
            "#this row": (row, row),
        }
        rows = [row] if inside.startswith("@") else [n for item in items for n in parts.get(item, ())]
        names = [re.sub("'(.)", r"\1", item) for item in items if item and item not in parts]
        if not set(names) <= set(table.columns):
            return found[0]
        columns = [table.first[1] + table.columns.index(name) for name in names] or [
            table.first[1],
            table.last[1],
        ]
        ends = (min(rows, default=top), min(columns)), (max(rows, default=bottom), max(columns))
        quoted = table.sheet.replace("'", "''")
        return f"'{quoted}'!" + ":".join(dict.fromkeys(map(address, ends)))

    return _REFERENCE.sub(resolve, formula) if tables and "[" in formula else formula
