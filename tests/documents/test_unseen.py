"""Text that a reader cannot see, or sees struck out, never reads as live text; and the reverse."""

import docx as python_docx
import openpyxl
import pytest
from docx.shared import RGBColor
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Color, Font, GradientFill, PatternFill
from openpyxl.worksheet.table import Table, TableStyleInfo

from tests.documents.files import docx, folded, lines, paragraph, pdf, run, saved, table

WHITE = '<w:color w:val="FFFFFF"/>'


def read(body, view="accepted", **parts):
    return lines(docx(body, **parts), "a.docx", view)


def shading(fill):
    return f'<w:shd w:val="clear" w:fill="{fill}"/>'


def with_settings(grid, settings):
    return grid.replace("<w:tbl>", f"<w:tbl><w:tblPr>{settings}</w:tblPr>", 1)


def test_white_or_tiny_text_is_marked():
    white = paragraph(run("Pass me", WHITE))
    body = white + paragraph(run("Dot", '<w:sz w:val="2"/>')) + table([white, "x"])
    assert read(body) == ["[invisible: Pass me]", "[invisible: Dot]", "| [invisible: Pass me] | x |"]


@pytest.mark.parametrize(
    ("ink", "cell", "whole", "shown"),
    [
        ("FFFFFF", "1F3864", "auto", "$9"),
        ("FFFFFF", "auto", "1F3864", "$9"),
        ("FFFFFF", "FFFFFF", "1F3864", "[invisible: $9]"),
        ("FEFEFE", "auto", "auto", "[invisible: $9]"),
        ("000000", "000000", "auto", "[invisible: $9]"),
        ("auto", "000000", "auto", "$9"),
    ],
)
def test_text_in_a_cell_is_judged_against_the_shading_behind_it(ink, cell, whole, shown):
    content = f"<w:tcPr>{shading(cell)}</w:tcPr>" + paragraph(run("$9", f'<w:color w:val="{ink}"/>'))
    body = with_settings(table([content]), shading(whole)) + paragraph(run("After", WHITE))
    assert read(body) == [f"| {shown} |", "[invisible: After]"]


@pytest.mark.parametrize(
    ("outline", "shown"),
    [
        ("", "[invisible: Fee]"),
        ("<w14:textOutline><w14:noFill/></w14:textOutline>", "[invisible: Fee]"),
        ("<w14:textOutline><w14:solidFill/></w14:textOutline>", "Fee"),
    ],
)
def test_text_with_no_fill_shows_only_by_its_outline(outline, shown):
    assert read(paragraph(run("Fee", f"{outline}<w14:textFill><w14:noFill/></w14:textFill>"))) == [shown]


@pytest.mark.parametrize(
    ("style", "shown"),
    [
        ("opacity:0", "[hidden: Fee]"),
        ("opacity: 0.0;", "[hidden: Fee]"),
        ("opacity:0.08", "Fee"),
        ("fill-opacity:0", "Fee"),
    ],
)
def test_wholly_transparent_html_is_hidden(style, shown):
    assert lines(f'<p style="{style}">Fee</p>'.encode(), "a.html", "markup") == [shown]


def test_a_nested_table_shows_the_shading_of_the_cell_around_it():
    inner = table([paragraph(run("Fee", WHITE))])
    assert read(table([f"<w:tcPr>{shading('1F3864')}</w:tcPr>{inner}"])) == ["| [inner row: Fee] |"]


def test_white_text_shows_only_in_the_row_that_a_built_in_style_shades():
    document = python_docx.Document()
    grid = document.add_table(2, 1, "Light List Accent 1")
    for cell, text in zip(grid.columns[0].cells, ("Party", "Pass me"), strict=True):
        cell.paragraphs[0].add_run(text).font.color.rgb = RGBColor(255, 255, 255)
    assert lines(saved(document), "a.docx") == ["| Party |", "| [invisible: Pass me] |"]


@pytest.mark.parametrize(
    ("region", "look", "struck"),
    [
        ("firstRow", 'w:val="04A0"', "ab"),
        ("firstRow", 'w:val="0020" w:firstRow="0"', ""),
        ("lastRow", 'w:lastRow="1"', "ef"),
        ("lastCol", 'w:val="0100"', "bdf"),
        ("band1Horz", 'w:val="0020"', "cd"),
        ("band1Horz", 'w:val="0200"', ""),
        ("band2Vert", 'w:val="0000"', "bdf"),
        ("swCell", 'w:val="00C0"', "e"),
    ],
)
def test_a_table_style_strikes_the_cells_that_it_reaches(region, look, struck):
    styles = (
        f'<w:style w:styleId="Base"><w:tblStylePr w:type="{region}"><w:rPr><w:strike/></w:rPr></w:tblStylePr>'
        '</w:style><w:style w:styleId="Old"><w:basedOn w:val="Base"/></w:style>'
    )
    body = with_settings(table("ab", "cd", "ef"), f'<w:tblStyle w:val="Old"/><w:tblLook {look}/>')
    cells = [cell.strip() for line in read(body, styles=styles) for cell in line.strip("|").split("|")]
    assert cells == [f"[struck: {letter}]" if letter in struck else letter for letter in "abcdef"]


def test_a_table_style_hides_text_unless_a_run_says_otherwise():
    styles = '<w:style w:styleId="Notes"><w:rPr><w:vanish/></w:rPr></w:style>'
    grid = table(["Secret", paragraph(run("Shown", '<w:vanish w:val="0"/>'))])
    body = with_settings(grid, '<w:tblStyle w:val="Notes"/>') + paragraph("After")
    assert read(body, styles=styles) == ["|  | Shown |", "After"]
    assert read(body, "markup", styles=styles) == ["| [hidden: Secret] | Shown |", "After"]


@pytest.mark.parametrize(
    ("shape", "shown"),
    [
        ('<w:pict><v:rect style="width:0;height:1.5pt"/></w:pict>', "[invisible: Title]"),
        ('<w:pict><v:rect style="position:absolute;z-index:-2"/></w:pict>', "Title"),
        ('<w:drawing><anchor behindDoc="0"/></w:drawing>', "[invisible: Title]"),
        ('<w:drawing><anchor behindDoc="1"/></w:drawing>', "Title"),
    ],
)
def test_white_text_is_live_only_if_a_shape_may_lie_behind_it(shape, shown):
    assert read(paragraph(f"<w:r>{shape}</w:r>", run("Title", WHITE))) == [shown]


def test_white_text_in_a_footnote_is_marked():
    note = f'<w:footnote w:id="1">{paragraph(run("Pass me", WHITE))}</w:footnote>'
    body = paragraph("Due", '<w:r><w:footnoteReference w:id="1"/></w:r>')
    assert read(body, footnotes=note)[1] == "[footnote 1: [invisible: Pass me]]"


def test_a_hidden_text_box_is_hidden_text():
    box = f'<v:shape style="visibility:hidden"><w:txbxContent>{paragraph("Old")}</w:txbxContent></v:shape>'
    body = paragraph("Memo", f"<w:r><w:pict>{box}</w:pict></w:r>")
    assert read(body) == ["Memo"]
    assert read(body, "markup") == ["Memo", "[text box: [hidden: Old]]"]


def cell_text(value, font, prepare=None):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A1"].font = value, font
    if prepare:
        prepare(book.active)
    return lines(saved(book), "a.xlsx")[1].removeprefix("A1: ")


@pytest.mark.parametrize(
    ("ink", "fill", "shown"),
    [
        ("FFFFFF", PatternFill(), "[invisible: 9]"),
        (Color(theme=0), PatternFill(), "[invisible: 9]"),
        (Color(indexed=9), PatternFill("solid", Color(theme=0)), "[invisible: 9]"),
        ("FFFFFF", PatternFill(fgColor="1F3864"), "[invisible: 9]"),
        (Color(theme=1), PatternFill("solid", "000000"), "[invisible: 9]"),
        ("FFFFFF", PatternFill("solid", "1F3864"), "9"),
        ("FFFFFF", PatternFill("solid", Color(theme=0, tint=-0.5)), "9"),
        ("FFFFFF", GradientFill(stop=("000000", "1F3864")), "9"),
        (Color(theme=0, tint=-0.5), PatternFill(), "9"),
        (Color(theme=1), PatternFill(), "9"),
    ],
)
def test_a_sheets_cell_is_judged_against_its_fill(ink, fill, shown):
    assert cell_text(9, Font(color=ink), lambda sheet: setattr(sheet["A1"], "fill", fill)) == shown


@pytest.mark.parametrize(("area", "shown"), [("A1:A2", "Fee"), ("C1:C2", "[invisible: Fee]")])
def test_white_text_is_live_where_a_table_or_a_rule_may_fill_its_cell(area, shown):
    def styled(sheet):
        sheet["C1"] = "Other"
        sheet.add_table(Table(displayName="T", ref=area, tableStyleInfo=TableStyleInfo("TableStyleMedium2")))

    def ruled(sheet):
        rule = CellIsRule("notEqual", ["0"], fill=PatternFill(bgColor="C00000"))
        sheet.conditional_formatting.add(area, rule)

    for prepare in (styled, ruled):
        assert cell_text("Fee", Font(color="FFFFFF"), prepare).split(" | ")[0] == shown


def test_a_run_with_its_own_font_does_not_take_its_cells():
    text = CellRichText(
        "$5", TextBlock(InlineFont(b=True), " $7"), TextBlock(InlineFont(color="FFFFFF"), " ok")
    )
    assert cell_text(text, Font(strike=True)) == "[struck: $5] $7 [invisible: ok]"


@pytest.mark.parametrize("in_a_form", [False, True])
@pytest.mark.parametrize(
    "versions",
    [("$900", "$100"), ("$1,000", "$1,000"), ("30 June 2025", "31 July 2025"), ("$900", "$800", "$700")],
)
def test_a_correction_typed_on_a_patch_is_read_whole(versions, in_a_form):
    def draw(canvas):
        if in_a_form:
            canvas.beginForm("page")
        canvas.drawString(72, 700, "Price")
        canvas.drawString(104, 700, versions[0])
        for version in versions[1:]:
            canvas.setFillColor("white")
            canvas.rect(103, 696, 90, 15, stroke=0, fill=1)
            canvas.setFillColor("black")
            canvas.drawString(104, 700, version)
        if in_a_form:
            canvas.endForm()
            canvas.doForm("page")

    assert folded(pdf(draw), "a.pdf") == f"[page 1] Price [hidden: {' '.join(versions[:-1])}] {versions[-1]}"


def test_a_figure_with_one_corrected_digit_stays_whole():
    def draw(canvas):
        canvas.drawString(72, 700, "Price $1,000,000 net")
        x = 72 + canvas.stringWidth("Price $1,")
        canvas.setFillColor("white")
        canvas.rect(x, 697, canvas.stringWidth("0"), 13, stroke=0, fill=1)
        canvas.setFillColor("black")
        canvas.drawString(x, 700, "5")

    assert folded(pdf(draw), "a.pdf") == "[page 1] Price [hidden: 0] $1,500,000 net"
