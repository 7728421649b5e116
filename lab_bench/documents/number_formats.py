"""A number as Excel displays it, with the exact value where the display rounds."""

import math
import re
from decimal import Decimal
from functools import lru_cache

from xlfmt import format_value

from lab_bench.documents.output import mark

# Formats 14 and 22 follow the reader's locale, so they are shown in the one spelling that no locale misreads.
BUILT_IN = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?"},
    **{
        5: "$#,##0_);($#,##0)",
        6: "$#,##0_);($#,##0)",
        7: "$#,##0.00_);($#,##0.00)",
        8: "$#,##0.00_);($#,##0.00)",
    },
    **{13: "# ??/??", 14: "yyyy-mm-dd", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM"},
    **{19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd h:mm", 45: "mm:ss", 46: "[h]:mm:ss"},
    **{37: "#,##0 ;(#,##0)", 38: "#,##0 ;(#,##0)", 39: "#,##0.00;(#,##0.00)", 40: "#,##0.00;(#,##0.00)"},
    **{41: '#,##0;(#,##0);"-"', 42: '$#,##0;$(#,##0);$"-"', 43: '#,##0.00;(#,##0.00);"-"'},
    **{44: '$#,##0.00;$(#,##0.00);$"-"', 47: "mm:ss.0", 48: "##0.0E+0", 49: "@"},
    **dict.fromkeys((*range(27, 32), 36, *range(50, 55), 57, 58), "yyyy-mm-dd"),
    **dict.fromkeys((32, 33, 34, 35, 55, 56), "h:mm:ss"),
}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general|e[+-]', re.IGNORECASE)
_FIGURE = re.compile(r"\d[\d,]*\.?\d*|\.\d+")


def plain(number: float) -> str:
    """The 15 significant digits that Excel keeps."""
    text = f"{number + 0.0:.15g}"
    return f"{Decimal(text):f}" if 1e-12 < abs(number) < 1e21 else text


def display(number: float, code: str, *, date1904: bool) -> str:
    exact = plain(number)
    if code.lower() in ("general", "@", "") or not math.isfinite(number):
        return exact
    code = _quoted(code)
    try:
        shown = " ".join(format_value(float(exact), code, date1904).split())
    except (ValueError, ArithmeticError, LookupError):
        return exact
    if not shown.strip("#"):  # A format that hides its value, or a date out of range.
        return exact if shown else f"[hidden: {exact}]"
    signs = _signs(code)
    if re.search("[ymdhs]", signs):
        whole = _whole_date(number, signs, date1904)
        return f"{shown} [exact: {whole}]" if whole else shown
    if "%" in signs:
        exact = plain(number * 100) + "%"
    size = Decimal(exact.strip("-%"))
    figures = [
        *_FIGURE.findall(shown),
        re.sub(r"\D", "", shown) if size == int(size) and "." not in signs else "",
    ]
    if number < 0 and not re.search("[-−–(<▲△]", shown):  # Only its colour says that it is negative.
        figures = []
    if size == 0 or any(Decimal(figure.replace(",", "")) == size for figure in figures if figure):
        return shown
    return f"{shown} [exact: {exact}]"


def display_text(text: str, code: str) -> str:
    if code == ";;;":
        return mark("hidden", text)
    try:
        return str(format_value(text, code)) if "@" in code and '"' in code else text
    except (ValueError, LookupError):
        return text


@lru_cache(maxsize=1024)
def _quoted(code: str) -> str:
    """xlfmt drops the dots of `dd.mm.yyyy`, and takes the letters of `USD #,##0` for a date."""
    is_figure = bool(re.search("#|(?<![s.0])0", _signs(code)) and not re.search("yy|h:", _signs(code)))
    bare = r"[^\W\d_]+" if is_figure else r"\.(?!0)"
    if not is_figure and not re.search("[ymdh]", _signs(code)):
        return code
    pattern = rf"{_LITERAL.pattern}|\[[^\]]*\]|({bare})"
    return re.sub(pattern, lambda found: f'"{found[1]}"' if found[1] else found[0], code, flags=re.IGNORECASE)


@lru_cache(maxsize=1024)
def _signs(code: str) -> str:
    return _LITERAL.sub("", code).lower()


def _whole_date(number: float, signs: str, date1904: bool) -> str:
    """The full date, if the format leaves out its day, its year or its time."""
    if number < 1 or "[" in signs:
        return ""
    timed = round(number % 1 * 86400) % 86400 != 0
    if "y" in signs and "d" in signs and ("h" in signs or not timed):
        return ""
    return str(format_value(number, "yyyy-mm-dd hh:mm:ss" if timed else "yyyy-mm-dd", date1904))
