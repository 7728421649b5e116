"""A presentation."""

from lab_bench.documents.ooxml import Package
from lab_bench.documents.output import Output


def read(data: bytes, out: Output) -> None:
    package = Package(data, out)
    for number, part in enumerate(package.related(package.open_main("pptx")[0], "slide"), 1):
        for paragraph in package.xml(part).iter("{*}p"):
            out.add(f"slide {number}", "".join(t.text or "" for t in paragraph.iter("{*}t")))
