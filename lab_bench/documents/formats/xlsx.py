"""A workbook."""

import io

import openpyxl

from lab_bench.documents.output import Output, row


def read(data: bytes, out: Output) -> None:
    for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True):
        for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
            out.add(f"{sheet.title}!A{number}", row("" if cell is None else str(cell) for cell in cells))
