import pptx
from pptx.chart.data import BubbleChartData, CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from lab_bench.documents import read_document
from tests.documents.files import edited, lines, saved, strict, unzipped

BOX = (0, 0, 900_000, 900_000)


def deck():
    show = pptx.Presentation()
    slide = show.slides.add_slide(show.slide_layouts[5])
    slide.shapes.title.text = "Briefing"
    slide.shapes.add_group_shape().shapes.add_group_shape().shapes.add_textbox(*BOX).text = "Parent"
    grid = slide.shapes.add_table(2, 2, *BOX).table
    grid.cell(0, 0).merge(grid.cell(0, 1))
    grid.cell(0, 0).text, grid.cell(1, 0).text, grid.cell(1, 1).text = "Risks", "Patent", "$6"
    data = CategoryChartData(number_format="0%")
    data.categories = ["Wages", "Tax"]
    data.add_series("Share", [0.25, 0.75])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, *BOX, data).chart.chart_title.text_frame.text = "Claims"
    slide.notes_slide.notes_text_frame.text = "Settle at $2"
    backup = show.slides.add_slide(show.slide_layouts[5])
    backup.shapes.title.text = "Backup"
    backup.element.set("show", "0")
    return saved(show)


def test_groups_tables_charts_notes_and_hidden_slides_are_read():
    assert (
        lines(deck(), "a.pptx")
        == lines(strict(deck()), "a.pptx")
        == [
            "[slide 1]",
            "Briefing",
            "Parent",
            "| Risks |",
            "| Patent | $6 |",
            "[chart: Claims]",
            "| Share | Wages: 25% | Tax: 75% |",
            "[speaker notes: Settle at $2]",
            "[slide 2, hidden]",
            "Backup",
        ]
    )


def test_automatic_numbers_and_strikes_are_shown():
    new = '<a:pPr><a:buAutoNum type="alphaLcParenBoth" startAt="2"/></a:pPr><a:r><a:rPr strike="sngStrike"/><a:t>Parent'
    assert "(b) [struck: Parent]" in lines(
        edited(deck(), "ppt/slides/slide1.xml", "<a:r><a:t>Parent", new), "a.pptx"
    )


def test_a_deck_of_empty_slides_has_no_text():
    show = pptx.Presentation()
    show.slides.add_slide(show.slide_layouts[1])
    assert read_document(saved(show), "a.pptx").text == ""


def test_a_list_starts_again_where_its_format_or_start_changes():
    items = "".join(
        f'<a:pPr><a:buAutoNum type="arabicPeriod" startAt="{start}"/></a:pPr><a:r><a:t>x</a:t></a:r></a:p><a:p>'
        for start in (1, 7, 7)
    )
    data = edited(deck(), "ppt/slides/slide1.xml", "<a:r><a:t>Parent", items + "<a:r><a:t>Parent")
    assert lines(data, "a.pptx")[2:5] == ["1. x", "7. x", "8. x"]


def test_shapes_are_read_downwards_and_columns_stay_whole():
    show = pptx.Presentation()
    shapes = show.slides.add_slide(show.slide_layouts[6]).shapes
    for text, x, y in [("Pro 2", 0, 2), ("Pro 1", 0, 1), ("Con 1", 2, 1), ("Con 2", 2, 2), ("Parked", -5, 1)]:
        shapes.add_textbox(x * 10**6, y * 10**6, *BOX[2:]).text = text
    assert lines(saved(show), "a.pptx")[1:] == ["Pro 1", "Pro 2", "Con 1", "Con 2", "[hidden: Parked]"]


def test_a_bubble_keeps_its_size():
    show, data = pptx.Presentation(), BubbleChartData()
    data.add_series("Claim").add_data_point(1, 2, 30)
    show.slides.add_slide(show.slide_layouts[6]).shapes.add_chart(XL_CHART_TYPE.BUBBLE, *BOX, data)
    assert lines(saved(show), "a.pptx")[-1] == "| Claim | 1: 2 (size 30) |"


def test_a_chart_value_reads_as_displayed_however_excel_spells_it():
    part = next(name for name in unzipped(deck()) if name.startswith("ppt/charts/chart"))
    data = edited(deck(), part, ">0.25<", ">7.0000000000000007E-2<")
    assert "| Share | Wages: 7% | Tax: 75% |" in lines(data, "a.pptx")
    assert "| Share | Wages: 0.07 | Tax: 0.75 |" in lines(edited(data, part, ">0%<", ">General<"), "a.pptx")


def test_struck_runs_share_a_mark_and_tiny_text_is_invisible():
    runs = "".join(f'<a:r><a:rPr strike="sngStrike"/><a:t>{text}</a:t></a:r>' for text in ("$5", "m"))
    data = edited(
        deck(), "ppt/slides/slide1.xml", "<a:r><a:t>Parent", f'{runs}<a:r><a:rPr sz="100"/><a:t>Parent'
    )
    assert "[struck: $5m][invisible: Parent]" in lines(data, "a.pptx")
