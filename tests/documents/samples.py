"""One small file of each format, with as many of its features as fit."""

from datetime import date
from functools import cache

import openpyxl
from openpyxl.comments import Comment
from openpyxl.worksheet.formula import ArrayFormula

from tests.documents.files import change, docx, email, paragraph, pdf, run, saved, table
from tests.documents.test_docx import field, note, notes
from tests.documents.test_numbering import OUTLINE, definition, item
from tests.documents.test_pptx import deck


def contract():
    body = [
        item(0),
        item(2, text="Cap", extra='<w:pStyle w:val="S"/><w:outlineLvl w:val="1"/>'),
        paragraph(
            change("del", "a"), change("ins", "b"), note(1), note(1, "comment"), run("c", "<w:strike/>")
        ),
        paragraph(
            field("LISTNUM \\l 2"),
            field("REF a", run("1")),
            '<w:r><w:sym w:font="Symbol" w:char="F0A3"/></w:r>',
        ),
        table(['<w:tcPr><w:gridSpan w:val="2"/></w:tcPr>' + item(1)], ["a", table(["b"])]),
        '<w:sectPr><w:headerReference w:type="default" r:id="header1"/></w:sectPr>',
    ]
    return docx(
        "".join(body),
        numbering=definition(*OUTLINE),
        styles='<w:style w:styleId="S"><w:basedOn w:val="S"/></w:style>',
        footnotes=notes("Note"),
        comments=f'<w:comment w:id="1" w:author="Ada">{paragraph("Why?")}</w:comment>',
        header1=paragraph("Draft"),
    )


def schedule():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(
        ["Fee", 4.5, date(2026, 3, 15), "=B1*2", "=NOSUCH(D1)", "=E1+C1", ArrayFormula("G1:H1", "=B1:C1")]
    )
    sheet["B1"].number_format, sheet["B1"].comment = "0%", Comment("Why?", "Ada")
    sheet.merge_cells("A3:B4")
    sheet.column_dimensions["C"].hidden = True
    return saved(book)


def form(canvas):
    canvas.grid([70, 170, 270], [720, 700, 680])
    for number in range(1, 7):
        canvas.drawString(72, 724 - 20 * number, str(number))
        canvas.drawString(172, 724 - 20 * number, "Fee due")
    canvas.acroForm.textfield(name="d", value="Elm", x=300, y=695)
    canvas.highlightAnnotation("Why?", (70, 695, 94, 712))


@cache
def samples():
    page = '<style>.a{display:none}</style><ol start="2"><li class="a">é<li><table><tr><td colspan="2">x</table></ol>'
    message = email("Société", fees_csv=b"a,b", first_eml=bytes(email()))
    message["To"] = "René <r@firm.example>"
    message.add_attachment(page, subtype="html", filename="é.html")
    message.set_boundary("part")
    return {
        "a.docx": contract(),
        "a.xlsx": schedule(),
        "a.pptx": deck(),
        "a.pdf": pdf(form, pageCompression=0),
        "a.eml": bytes(message),
        "a.html": page.encode(),
        "a.csv": 'Party;"Société\nBrindle";5\n'.encode("utf-16"),
        "a.json": rb'{"a": "\ud83d\ude00 \u00e9"}',
    }
