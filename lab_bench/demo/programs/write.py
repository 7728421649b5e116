"""Turn a draft into a deliverable: simple Markdown into a docx, or CSV into an xlsx."""

import csv
import sys
from itertools import groupby
from pathlib import Path

import docx
import openpyxl
from openpyxl.styles import Font

STYLES = {"#": "Title", "##": "Heading 1", "-": "List Bullet"}


def write_docx(lines: list[str], target: str) -> None:
    document = docx.Document()
    for is_table, group in groupby(lines, lambda line: line.startswith("|")):
        if is_table:
            rows = [line.strip("|").split("|") for line in group if not line.startswith("|-")]
            table = document.add_table(0, len(rows[0]), "Table Grid")
            for row in rows:
                for cell, text in zip(table.add_row().cells, row, strict=True):
                    cell.text = text.strip()
            continue
        for line in filter(None, group):
            mark, _, rest = line.partition(" ")
            paragraph = document.add_paragraph(style=STYLES.get(mark))
            for index, text in enumerate((rest if mark in STYLES else line).split("**")):
                paragraph.add_run(text, "Strong" if index % 2 else None)
    document.save(target)


def write_xlsx(lines: list[str], target: str) -> None:
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    for row in csv.reader(lines):
        sheet.append([int(text) if text.isdigit() else text for text in row])
    for label, amount, basis in sheet.iter_rows():
        amount.number_format = '"$"#,##0.00'
        label.font = amount.font = basis.font = Font(bold=amount.value == "Amount")
    for column, width in {"A": 52, "B": 18, "C": 72}.items():
        sheet.column_dimensions[column].width = width
    book.save(target)


if __name__ == "__main__":
    draft, target = sys.argv[1:]
    write = write_xlsx if target.endswith(".xlsx") else write_docx
    write(Path(draft).read_text(encoding="utf-8").splitlines(), target)
    print("wrote", target)
