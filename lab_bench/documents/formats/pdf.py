"""A PDF."""

import pypdfium2

from lab_bench.documents.output import Output


def read(data: bytes, out: Output) -> None:
    for number, page in enumerate(pypdfium2.PdfDocument(data), 1):
        out.add(f"page {number}", page.get_textpage().get_text_range())
