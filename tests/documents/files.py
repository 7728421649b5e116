"""Builds small files of each format."""

import io
import zipfile
from email.message import EmailMessage

import openpyxl
from reportlab.pdfgen.canvas import Canvas

from lab_bench.documents import read_document

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    f'xmlns:r="{OFFICE}/relationships" xmlns:m="{OFFICE}/math" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml" '
    'xmlns:w15="http://schemas.microsoft.com/office/word/2012/wordml" xmlns:v="urn:schemas-microsoft-com:vml"'
)


def zipped(parts):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
    return packed.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edited(data, part, old, new):
    parts = unzipped(data)
    assert old.encode() in parts[part], parts[part]
    return zipped(parts | {part: parts[part].replace(old.encode(), new.encode())})


def strict(data):
    parts = unzipped(data)
    for family in (b"wordprocessingml", b"spreadsheetml", b"presentationml", b"drawingml", b"officeDocument"):
        old, new = b"schemas.openxmlformats.org/%s/2006/" % family, b"purl.oclc.org/ooxml/%s/" % family
        parts = {name: content.replace(old, new) for name, content in parts.items()}
    return zipped(parts)


def relationships(*items):
    body = "".join(
        f'<Relationship Id="{name}" Type="{OFFICE}/relationships/{kind}" Target="{target}"'
        + (' TargetMode="External"/>' if "://" in target else "/>")
        for name, kind, target in items
    )
    return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{body}</Relationships>'


def docx(body, *, main="document.xml", links=(), **parts):
    """Each further keyword is a part, named for its kind, with the XML inside its root."""
    listed = [(name, name.rstrip("0123456789"), f"{name}.xml") for name in parts]
    return zipped(
        {
            "_rels/.rels": relationships(("r1", "officeDocument", f"/word/{main}")),
            f"word/{main}": f"<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>",
            f"word/_rels/{main}.rels": relationships(*listed, *links),
            **{f"word/{name}.xml": f"<w:{name} {NAMESPACES}>{xml}</w:{name}>" for name, xml in parts.items()},
        }
    )


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(*content, properties=""):
    runs = "".join(item if item.startswith("<") else run(item) for item in content)
    return f"<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>"


def table(*rows):
    def cell(item):
        return f"<w:tc>{item if item.startswith('<') else paragraph(item)}</w:tc>"

    return "<w:tbl>" + "".join(f"<w:tr>{''.join(map(cell, row))}</w:tr>" for row in rows) + "</w:tbl>"


def change(kind, text, author="Ada"):
    return f'<w:{kind} w:author="{author}">{run(text)}</w:{kind}>'


def saved(book):
    packed = io.BytesIO()
    book.save(packed)
    return packed.getvalue()


def xlsx(**cells):
    book = openpyxl.Workbook()
    book.active.title = "Debt"
    for address, value in cells.items():
        book.active[address] = value
    return saved(book)


def pdf(draw, **options):
    packed = io.BytesIO()
    canvas = Canvas(packed, pagesize=(612, 792), invariant=True, **options)
    draw(canvas)
    canvas.showPage()
    canvas.save()
    return packed.getvalue()


def email(body="See attached.", **attachments):
    message = EmailMessage()
    message["From"], message["Subject"] = "Ada <ada@firm.example>", "Closing"
    message.set_content(body)
    for name, data in attachments.items():
        message.add_attachment(data, "application", "octet-stream", filename=name.replace("_", "."))
    return message


def lines(data, name, view="accepted"):
    return [block.text for block in read_document(data, name, view).blocks]


def folded(data, name, view="accepted"):
    return " ".join(read_document(data, name, view).text.split())
