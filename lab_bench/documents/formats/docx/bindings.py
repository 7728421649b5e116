"""Content controls that are bound to data. Word shows the data, whatever text the control was saved with."""

import re
from contextlib import suppress

from lxml import etree

from lab_bench.documents.formats.docx.styles import W
from lab_bench.documents.ooxml import Element, Package, local

_PREFIX = re.compile(r"xmlns:([\w.-]+)=['\"]([^'\"]+)")
_PLAIN_PATH = re.compile(r"(?:/@?[\w.:-]+(?:\[\d+\])?)+")
_PROPERTIES = {
    "{6C3C8BC8-F283-45AE-878A-BAB7291924A1}": "core-properties",
    "{6668398D-A668-4E3E-A5EB-62B293D839F1}": "extended-properties",
}
_REVISIONS = (W + "ins", W + "del", W + "moveFrom", W + "moveTo")


class Bindings:
    def __init__(self, package: Package, main: str) -> None:
        self._package, self._main = package, main
        self._stores: dict[str, Element | None] = {}

    def refresh(self, root: Element) -> None:
        """Put its data into each plain-text control. One with tracked changes is left as it was saved."""
        for binding in list(root.iter(W + "dataBinding")):
            settings = binding.getparent()
            if settings is None or settings.find(W + "text") is None:
                continue
            content = next(settings.itersiblings(W + "sdtContent"), None)
            if content is None or next(content.iter(*_REVISIONS), None) is not None:
                continue
            texts, data = list(content.iter(W + "t")), self._data(binding)
            if texts and data.strip() and _unspaced(data) != _unspaced("".join(t.text or "" for t in texts)):
                etree.strip_elements(content, W + "br", W + "tab")
                etree.strip_elements(settings, W + "showingPlcHdr")
                for text in texts:
                    text.text = data if text is texts[0] else ""

    def _data(self, binding: Element) -> str:
        store, path = self._store(binding.get(W + "storeItemID", "").upper()), binding.get(W + "xpath", "")
        if store is not None and _PLAIN_PATH.fullmatch(path):
            prefixes = dict(_PREFIX.findall(binding.get(W + "prefixMappings", "")))
            with suppress(etree.XPathError):
                return str(store.xpath(f"string({path})", namespaces=prefixes))
        return ""

    def _store(self, identifier: str) -> Element | None:
        package = self._package
        if not self._stores:
            self._stores = {name: package.related_xml("", kind) for name, kind in _PROPERTIES.items()}
            for part in package.related(self._main, "customXml"):
                if (about := package.related_xml(part, "customXmlProps")) is not None:
                    name = about.get(str(about.tag).removesuffix(local(about)) + "itemID", "")
                    self._stores[name.upper()] = package.optional_xml(part)
        return self._stores.get(identifier)


def _unspaced(text: str) -> str:
    return "".join(text.split())
