"""An Office equation on one line, such as the adjustment formula of a conversion price."""

from lab_bench.documents.ooxml import Element, local

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"


def equation(element: Element | None) -> str:
    if element is None:
        return ""

    def part(name: str, sign: str = "") -> str:
        text = equation(element.find(M + name))
        return text and sign + (text if text.isalnum() else f"({text})")

    def sign(name: str, default: str) -> str:
        found = element.find(f"./*/{M}{name}")
        return default if found is None else found.get(M + "val", "")

    def joined(name: str, separator: str) -> str:
        return separator.join([equation(child) for child in element.iterchildren(M + name)])

    match local(element):
        case "t":
            return element.text or ""
        case "del" | "moveFrom":
            return ""
        case "f":
            return part("num") + part("den", "/")
        case "sSub" | "sSup" | "sSubSup":
            return equation(element.find(M + "e")) + part("sub", "_") + part("sup", "^")
        case "rad":
            return part("deg") + part("e", "√")
        case "nary":
            return sign("chr", "∫") + part("sub", "_") + part("sup", "^") + part("e", " ")
        case "d":
            return sign("begChr", "(") + joined("e", sign("sepChr", "|")) + sign("endChr", ")")
        case "func":
            return equation(element.find(M + "fName")) + part("e", " ")
        case "limLow" | "limUpp":
            return part("e") + part("lim", "_")
        case "m":
            return f"({joined('mr', '; ')})"
        case "mr" | "eqArr":
            return joined("e", ", ")
    return "".join([equation(child) for child in element])
