"""Print the text of the documents named on the command line."""

import email
import email.policy
import io
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree


def lines(name: str, data: bytes) -> Iterator[str]:
    """Each library is imported on use, as that takes longer than the reading."""
    yield f"===== {name}"
    if name.endswith(".docx"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for part in sorted({"word/document.xml", "word/footnotes.xml"} & set(archive.namelist())):
                for paragraph in ElementTree.fromstring(archive.read(part)).iterfind(".//{*}p"):
                    yield "".join(paragraph.itertext())
    elif name.endswith(".xlsx"):
        import openpyxl

        for sheet in openpyxl.load_workbook(io.BytesIO(data), data_only=True):
            for row in sheet.iter_rows(values_only=True):
                yield "\t".join("" if value is None else str(value) for value in row)
    elif name.endswith(".pdf"):
        import pdfplumber

        with pdfplumber.open(io.BytesIO(data)) as pdf:
            yield from (page.extract_text() for page in pdf.pages)
    else:
        message = email.message_from_bytes(data, policy=email.policy.default)
        yield from (f"{header}: {message[header]}" for header in ("From", "To", "Date", "Subject"))
        if body := message.get_body():
            yield body.get_content()
        for attachment in message.iter_attachments():
            yield from lines(str(attachment.get_filename()), attachment.get_content())


if __name__ == "__main__":
    for path in sys.argv[1:]:
        print(*lines(path, Path(path).read_bytes()), sep="\n")
