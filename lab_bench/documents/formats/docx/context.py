"""What every part of one Word document shares."""

from collections import defaultdict

from lab_bench.documents.formats.docx.fields import BUILT_IN_LISTS, Fields
from lab_bench.documents.formats.docx.marks import Changes
from lab_bench.documents.formats.docx.notes import Comments, Notes
from lab_bench.documents.formats.docx.numbering import Counters, read_lists
from lab_bench.documents.formats.docx.styles import Styles, W, is_on
from lab_bench.documents.ooxml import Package
from lab_bench.documents.output import Output


class Context:
    def __init__(self, data: bytes, out: Output) -> None:
        self.out = out
        self.markup = out.view == "markup"
        self.package = package = Package(data, out)
        self.main, self.root = package.open_main("docx")
        self.settings = package.related_xml(self.main, "settings")
        self.styles = Styles(package.related_xml(self.main, "styles"))
        self.lists = read_lists(package.related_xml(self.main, "numbering")) | BUILT_IN_LISTS
        self.counters: dict[str, Counters] = defaultdict(lambda: Counters(self.lists, out))
        """By story: a list in a note, a header or a text box does not move the body's numbers."""
        self.former_counters: dict[str, Counters] = defaultdict(lambda: Counters(self.lists, out))
        """The numbers as they were before the tracked changes."""
        self.fields = Fields(out)
        self.notes = {
            f"{W}{kind}Reference": Notes(kind, package, self.main, self.settings)
            for kind in ("footnote", "endnote")
        }
        self.comments = Comments(package, self.main)
        self.changes = Changes(self.root)
        self.redlined_by_hand = self.markup and any(map(is_on, self.root.iter(W + "strike", W + "dstrike")))
        """Where strikes stand for deletions, underlining stands for insertions."""
        backdrops = self.root.iter(W + "background", "{*}anchor", W + "pict")
        self.white_paper = next(backdrops, None) is None and not any(
            b":anchor" in (xml := package.read(part)) or b":pict" in xml
            for part in package.related(self.main, "header")
            if part in package
        )
        """Nothing is drawn behind the text, so white text cannot be seen."""
        self.has_content = False
        """Numbers, labels, stand-ins and hidden text alone do not make a document."""
        self._sections = iter(
            [s for s in self.root.iter(W + "sectPr") if next(s.iterancestors(W + "sectPr"), None) is None]
        )
        self.enter_section()

    def enter_section(self) -> None:
        if (section := next(self._sections, None)) is not None:
            for notes in self.notes.values():
                notes.enter_section(section, self.out)
