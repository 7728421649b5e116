"""What the characters of symbol fonts look like. Files store only their position in the font."""

_SYMBOL = dict(
    enumerate(
        " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
        0x20,
    )
) | dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑", 0xA0))
_WINGDINGS = {
    **{0x20: " ", 0x28: "☎", 0x2A: "✉", 0x46: "☞", 0x4A: "☺", 0x4C: "☹", 0x6C: "●", 0x6D: "○", 0x6E: "■"},
    **dict.fromkeys((0x6F, 0x70, 0x71, 0x72, 0xA8), "☐"),
    **{0x75: "◆", 0x76: "❖", 0x78: "☒", 0x9E: "·", 0x9F: "•", 0xA1: "○", 0xA4: "◉", 0xA7: "▪", 0xAB: "★"},
    **{0xD8: "➢", 0xDF: "←", 0xE0: "→", 0xE1: "↑", 0xE2: "↓", 0xE7: "←", 0xE8: "→", 0xF0: "⇨"},
    **{0xFB: "✗", 0xFC: "✓", 0xFD: "☒", 0xFE: "☑"},
    **dict(enumerate("⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿", 0x80)),
}
_WINGDINGS_2 = {
    **{0x20: " ", 0x2A: "☐", 0x4F: "✗", 0x50: "✓", 0x51: "☒", 0x52: "☑", 0x53: "☒", 0x54: "☒"},
    **{0x97: "•", 0x98: "●", 0x99: "○", 0xA2: "■", 0xA3: "☐"},
}
_WORDPERFECT = {
    **{0x20: " ", 0x26: "¶", 0x27: "§", 0x32: "½", 0x33: "¼", 0x34: "¢", 0x38: "©", 0x3A: "¾"},
    **{0x3D: "’", 0x3E: "‘", 0x40: "”", 0x41: "“", 0x42: "–", 0x43: "—"},
}
"""Court papers and forms that began in WordPerfect keep their quotation marks and section signs in this font."""
_FONTS = {
    "wp typographicsymbols": _WORDPERFECT,
    "symbol": _SYMBOL,
    "wingdings": _WINGDINGS,
    "wingdings 2": _WINGDINGS_2,
    "wingdings 3": {},
    "webdings": {},
}
UNKNOWN = "\ufffd"


def is_symbol_font(font: str) -> bool:
    return font.lower() in _FONTS


def symbols(text: str, font: str) -> str:
    """Office moves a symbol font's positions up by F000, or leaves them where they are."""
    table = _FONTS.get(font.lower())
    shown = []
    for character in text:
        code = ord(character)
        moved = 0xF020 <= code <= 0xF0FF
        if table is None:
            shown.append(chr(code - 0xF000) if moved else character)
        else:
            shown.append(table.get(code & 0xFF, UNKNOWN) if moved or 0x20 < code <= 0xFF else character)
    return "".join(shown)
