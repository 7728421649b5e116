"""A Word document."""

from lab_bench.documents.clauses import Outline
from lab_bench.documents.ooxml import Package
from lab_bench.documents.output import Output


def read(data: bytes, out: Output) -> None:
    outline = Outline()
    for paragraph in Package(data, out).open_main("docx")[1].iter("{*}p"):
        if text := "".join(t.text or "" for t in paragraph.iter("{*}t")):
            out.add(outline.advance(text), text)
