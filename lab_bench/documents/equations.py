"""An Office equation on one line, such as the adjustment formula of a conversion price."""

from functools import partial

from lab_bench.documents.ooxml import Element, local
from lab_bench.documents.output import mark

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"


def equation(element: Element | None, *, markup: bool = False) -> str:
    if element is None:
        return ""

    inner = partial(equation, markup=markup)

    def part(name: str, sign: str = "") -> str:
        text = inner(element.find(M + name))
        return text and sign + (text if text.isalnum() else f"({text})")

    def sign(name: str, default: str) -> str:
        found = element.find(f"./*/{M}{name}")
        return default if found is None else found.get(M + "val", "")

    def joined(name: str, separator: str) -> str:
        return separator.join([inner(child) for child in element.iterchildren(M + name)])

    match local(element):
        case "t":
            return element.text or ""
        case "del" | "moveFrom":
            return mark("deleted", "".join(map(inner, element))) if markup else ""
        case "ins" | "moveTo" if markup:
            return mark("inserted", "".join(map(inner, element)))
        case "f":
            return part("num") + part("den", "/")
        case "sSub" | "sSup" | "sSubSup":
            return inner(element.find(M + "e")) + part("sub", "_") + part("sup", "^")
        case "rad":
            return part("deg") + part("e", "√")
        case "nary":
            return sign("chr", "∫") + part("sub", "_") + part("sup", "^") + part("e", " ")
        case "d":
            return sign("begChr", "(") + joined("e", sign("sepChr", "|")) + sign("endChr", ")")
        case "func":
            return inner(element.find(M + "fName")) + part("e", " ")
        case "limLow" | "limUpp":
            return part("e") + part("lim", "_")
        case "m":
            return f"({joined('mr', '; ')})"
        case "mr" | "eqArr":
            return joined("e", ", ")
    return "".join(map(inner, element))
