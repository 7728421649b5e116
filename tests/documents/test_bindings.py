import pytest

from tests.documents.files import OFFICE, change, docx, lines, paragraph, relationships, run, unzipped, zipped


def bound(content, value, settings="<w:text/>", path="/d:deal[1]/d:buyer[1]"):
    binding = (
        f'<w:dataBinding w:prefixMappings="xmlns:d=\'urn:deal\' " w:xpath="{path}" w:storeItemID="{{AB}}"/>'
    )
    control = f"<w:sdt><w:sdtPr>{binding}{settings}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"
    data = docx(paragraph(control), links=[("x", "customXml", "../customXml/item1.xml")])
    store = {
        "customXml/item1.xml": f'<deal xmlns="urn:deal"><buyer>{value}</buyer></deal>',
        "customXml/_rels/item1.xml.rels": relationships(("p", "customXmlProps", "itemProps1.xml")),
        "customXml/itemProps1.xml": f'<ds:datastoreItem xmlns:ds="{OFFICE}/customXml" ds:itemID="{{ab}}"/>',
    }
    return lines(zipped(unzipped(data) | store), "a.docx")


@pytest.mark.parametrize("settings", ["<w:text/>", "<w:showingPlcHdr/><w:text/>"])
def test_a_bound_control_shows_its_data(settings):
    assert bound(run("Old") + run("co"), "Brindle Ltd", settings) == ["Brindle Ltd"]


def test_a_control_with_no_data_keeps_its_prompt():
    assert bound(run("Buyer"), "", "<w:showingPlcHdr/><w:text/>") == ["[not filled in: Buyer]"]


@pytest.mark.parametrize("path", ["/d:deal/d:seller", "/other:deal", "//*[", ""])
def test_a_binding_that_leads_nowhere_keeps_the_saved_text(path):
    assert bound(run("Oldco"), "Brindle Ltd", path=path) == ["Oldco"]


def test_a_date_or_a_tracked_change_keeps_the_saved_text():
    assert bound(run("4 March 2025"), "2025-03-04T00:00:00Z", "<w:date/>") == ["4 March 2025"]
    assert bound(change("del", "Oldco") + change("ins", "Newco"), "OldcoNewco") == ["Newco"]
