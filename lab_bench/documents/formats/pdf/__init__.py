"""A PDF, page by page."""

import threading
from collections.abc import Iterator
from functools import partial

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from lab_bench.documents import limits
from lab_bench.documents.attachments import attach
from lab_bench.documents.formats.pdf import ruled, transcript
from lab_bench.documents.formats.pdf.annotations import Annotations, FormField, read_annotations
from lab_bench.documents.formats.pdf.geometry import Box, Word, lines_of, text_of, turn_box, usual_size
from lab_bench.documents.formats.pdf.glyphs import SLANTED, read_glyphs
from lab_bench.documents.formats.pdf.graphics import Graphics
from lab_bench.documents.formats.pdf.layout import page_blocks
from lab_bench.documents.formats.pdf.pages import in_sequence
from lab_bench.documents.model import Block, UnreadableError
from lab_bench.documents.output import Output, mark
from lab_bench.documents.reader import convert, suffix_of
from lab_bench.documents.symbols import UNKNOWN

_PDFIUM = threading.RLock()
"""PDFium is not safe across threads."""


def read(data: bytes, out: Output) -> None:
    with _PDFIUM:
        try:
            pdf = pdfium.PdfDocument(data)
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise UnreadableError("the file is encrypted. Save a copy without its password.") from error
            raise UnreadableError(
                "the file is damaged: it does not open as a PDF. Export it again."
            ) from error
        if b"%%EOF" not in data.rstrip(b"\0")[-2048:]:
            out.warn("The file is cut short; its last pages or latest changes may be missing.")
        try:
            _pages(pdf, out)
            _attachments(pdf, out)
        finally:
            pdf.close()


def _pages(pdf: pdfium.PdfDocument, out: Output) -> None:
    limits.check("the file", len(pdf), limits.PAGES, "pages")
    if pdf.get_formtype() in (raw.FORMTYPE_XFA_FULL, raw.FORMTYPE_XFA_FOREGROUND):
        out.warn("The file holds an XFA form. Answers that are kept only there were not read.")
    pdf.init_forms()
    pages: list[list[Block]] = []
    characters = 0
    for index in range(len(pdf)):
        place = f"page {index + 1}"
        try:
            page = pdf[index]
            blocks = [
                Block(f"{place}, {spot}" if spot else place, text)
                for spot, text in _page(pdf, page, place, out)
            ]
            page.close()
        except pdfium.PdfiumError:
            blocks = []
            out.warn(f"Page {index + 1} is damaged, and was not read.")
        pages.append(blocks)
        characters += sum(len(block.text) for block in blocks)
        out.expect(characters)
    if all(
        block.text.startswith("[hidden:") and block.text.count("[") == 1 and block.text.endswith("]")
        for blocks in pages
        for block in blocks
    ):
        return
    for block in in_sequence(pages):
        out.add(block.place, block.text)


def _page(
    pdf: pdfium.PdfDocument, page: pdfium.PdfPage, place: str, out: Output
) -> Iterator[tuple[str, str]]:
    graphics = Graphics(page)
    glyphs = read_glyphs(page, graphics)
    annotations = read_annotations(pdf, page)
    slanted = glyphs.words.pop(SLANTED, [])
    directions = sorted(glyphs.words, key=lambda quarters: -len(glyphs.words[quarters])) or [0]
    main = glyphs.words[directions[0]]

    letters = sum(
        len(word.text) for words in (slanted, *glyphs.words.values()) for word in words if not word.state
    )
    if not letters:
        cause = "it is blank" if graphics.is_blank else "it may be a scanned image, and no OCR is done"
        out.warn(f"{place.capitalize()} has no text: {cause}.")
    elif glyphs.from_ocr:
        out.gap("The text of scanned pages comes from the file's own OCR, and may hold errors", place)
    elif graphics.picture_share() > 0.5 and letters < 400:
        out.warn(
            f"{place.capitalize()} is mostly an image, perhaps scanned; any text in the image was not read."
        )
    elif graphics.pictures:
        out.gap("Pictures were not read", place)
    if glyphs.unknown:
        out.gap(f"Characters that their font does not name are shown as {UNKNOWN}", place)
    for gap in annotations.gaps:
        out.gap(gap, place)

    notes = list(_notes(annotations, main, directions[0]))
    slanted += _take_watermarks(main)
    drawn = list(_drawn_boxes(graphics, annotations, main, directions[0]))
    _place_fields(annotations.fields + drawn, main, directions[0])
    for quarters in directions:
        yield from _flow(glyphs.words[quarters], [turn_box(rule, quarters) for rule in graphics.rules])
    if slanted:
        text = " ".join(text_of([word]) for word in slanted)
        yield "", mark("across the page", text)
    yield from notes


def _flow(words: list[Word], rules: list[Box]) -> Iterator[tuple[str, str]]:
    grids = list(ruled.grids(ruled.strike(words, rules)))
    runs = transcript.margins(words)
    # A transcript may be framed, but no rule parts its lines.
    if runs and all(len(cells) < 10 for cells in grids) and transcript.is_transcript(runs, words):
        yield from transcript.numbered_lines(runs, words)
    else:
        yield from (("", text) for text in page_blocks(words, grids))


def _take_watermarks(words: list[Word]) -> list[Word]:
    """Remove the large words that lie over others."""
    if not words:
        return []
    size = usual_size(words)
    marks = [
        large
        for large in words
        if large.size > 1.5 * size
        and len(large.text) > 1
        and any(
            word.size < large.size / 1.5
            and word.is_in((large.left, large.baseline - 0.7 * large.size, large.right, large.baseline))
            for word in words
        )
    ]
    taken = set(map(id, marks))
    words[:] = [word for word in words if id(word) not in taken]
    return marks


def _drawn_boxes(
    graphics: Graphics, annotations: Annotations, words: list[Word], quarters: int
) -> Iterator[FormField]:
    """The check boxes of a form that was printed or flattened. Each has a label close beside it."""
    for box, ticked in graphics.check_boxes():
        left, top, right, bottom = own = turn_box(box, quarters)
        labelled = any(
            top <= w.middle[1] <= bottom and left - 2 * w.size < w.right and w.left < right + 2 * w.size
            for w in words
        )
        live = any(
            a < box[2] and box[0] < c and b < box[3] and box[1] < d
            for a, b, c, d in (field.box for field in annotations.fields)
        )
        if labelled and not live and not any(word.is_in(own) for word in words):
            yield FormField("", "☒" if ticked else "☐", box)


def _place_fields(fields: list[FormField], words: list[Word], quarters: int) -> None:
    """Put each answer on the line of the label beside it."""
    size = usual_size(words) if words else 10
    printed = list(words)
    for number, field in enumerate(fields):
        left, top, right, bottom = turn_box(field.box, quarters)
        beside = [word for word in printed if top <= word.middle[1] <= bottom]
        label = min(beside, key=lambda word: abs(word.right - left) + word.baseline - top, default=None)
        text = mark(f"field {field.name}", field.value) if field.name else field.value
        y = label.baseline if label else min(bottom, top + size)
        words.append(
            Word(text, left, min(right, left + len(text) * size / 2), y, size, 10**9 + number, spaced=True)
        )
        if after := min(
            (word for word in beside if word.left > left), key=lambda word: word.left, default=None
        ):
            after.spaced = True


def _notes(annotations: Annotations, words: list[Word], quarters: int) -> Iterator[tuple[str, str]]:
    for note in annotations.notes:
        boxes = [turn_box(box, quarters) for box in note.over]
        marked = [word for word in words if any(word.is_in(box) for box in boxes)]
        anchor = " ".join(text_of(line) for line in lines_of(marked))
        title = f"{note.kind} by {note.author}" if note.author else note.kind
        if note.kind == "strike-out":
            for word in marked:
                word.state = "struck"
        if note.text:
            shown = anchor[:100] + "…" * (len(anchor) > 100)
            yield "note", mark(f"{title}, on “{shown}”" if anchor else title, note.text)
        elif note.kind != "strike-out":
            yield "note", mark(title, anchor)
    printed = "".join(word.text for word in words) if annotations.links else ""
    for address in dict.fromkeys(annotations.links):
        if address.removeprefix("mailto:").rstrip("/") not in printed:
            yield "", mark("link", address)


def _attachments(pdf: pdfium.PdfDocument, out: Output) -> None:
    for index in range(pdf.count_attachments()):
        try:
            attachment = pdf.get_attachment(index)
            name, data = attachment.get_name(), bytes(attachment.get_data())
        except (pdfium.PdfiumError, UnicodeError):
            out.warn(f"The attachment {index + 1} is damaged, and was not read.")
        else:
            attach(name or str(index + 1), partial(convert, data, suffix_of(name)), out)
