from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lab_bench.text.figures import (
    find_amounts,
    find_dates,
    find_figures,
    parse_amount,
    parse_date,
    same_amount,
    stated_scales,
)


@pytest.mark.parametrize(
    "spelling",
    [
        *("$4.9 million", "4,900,000", "4900000", "$4,900,000.00", "US$4.9m", "USD 4.9MM", "$4,900k", "4.9M"),
        *("$0.0049 billion", "€4.900.000", "4.900.000,00 €", "4 900 000 €", "EUR 4 900 000", "4,9 Mio EUR"),
        *(
            "4\u202f900\u202f000",
            "CHF 4'900'000",
            "49,00,000",
            "49 lakh",
            "$(4,900,000)",
            "４，９００，０００",
        ),
        *(
            "490万",
            "490 万元",
            "人民币490万元",
            "肆佰玖拾万元",
            "四百九十万",
            "0.049亿",
            "4,900千元",
            "肆佰玖拾萬圓",
        ),
        *("Four Million Nine Hundred Thousand Dollars", "four point nine million"),
    ],
)
def test_every_spelling_of_an_amount_has_one_value(spelling):
    text = f"The price is {spelling}, as agreed."
    [amount] = find_amounts(text)
    assert (amount.value, text[amount.start : amount.end]) == (4_900_000, spelling)


@pytest.mark.parametrize(
    ("text", "value", "precision", "kind", "unit"),
    [
        ("$4.9 million", "4900000", "100000", "money", "$"),
        ("£1,200.50", "1200.5", "0.01", "money", "GBP"),
        ("1亿2000万元", "120000000", "10000", "money", "¥"),
        ("一点五亿", "150000000", "10000000", "number", ""),
        ("壹亿零伍佰万元", "105000000", "10000", "money", "¥"),
        ("一万二", "12000", "1000", "number", ""),
        ("贰万叁仟元伍角陆分", "23000.56", "0.01", "money", "¥"),
        ("two and a half million dollars", "2500000", "100000", "money", "$"),
        ("One Thousand and 50/100 Dollars", "1000.5", "0.01", "money", "$"),
        ("ten dollars and five cents", "10.05", "0.01", "money", "$"),
        ("12,5 %", "12.5", "0.1", "percent", ""),
        ("425 bps", "4.25", "0.01", "percent", ""),
        ("seventeen per cent", "17", "1", "percent", ""),
        ("百分之五", "5", "1", "percent", ""),
        ("万分之三", "0.03", "0.01", "percent", ""),
        ("3.50x", "3.5", "0.01", "multiple", ""),
        ("3.50:1.00", "3.5", "0.01", "multiple", ""),
        ("30-day", "30", "1", "period", "day"),
        ("one hundred and eighty days", "180", "1", "period", "day"),
        ("十五个工作日", "15", "1", "period", "business day"),
    ],
)
def test_an_amount_has_a_precision_and_a_kind(text, value, precision, kind, unit):
    amount = parse_amount(text)
    assert (amount.value, amount.precision) == (Decimal(value), Decimal(precision))
    assert (amount.kind, amount.unit) == (kind, unit)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$4-5 million", [(4_000_000, "money"), (5_000_000, "money")]),
        ("from $500 to $2 million", [(500, "money"), (2_000_000, "money")]),
        ("10 to 15%", [(10, "percent"), (15, "percent")]),
        ("thirty (30) days", [(30, "period"), (30, "period")]),
        ("2,000, 3,000", [(2000, "number"), (3000, "number")]),
        ("$5,000 a month", [(5000, "money")]),
        ("a $5,000 monthly fee", [(5000, "money")]),
        ("$500 x 3", [(500, "money"), (3, "number")]),
        ("1. 250 units", [(1, "number"), (250, "number")]),
        ("Section 14.2, 9(b), UCC-1, No. 7, 401k, 10:30, 1.2.3, 3rd, B12, 第三条, 万一, March 4, 2025", []),
        ("2. Term\n14.2 Assignment", []),
    ],
)
def test_neighbouring_numbers_are_told_apart(text, expected):
    assert [(amount.value, amount.kind) for amount in find_amounts(text)] == expected


@pytest.mark.parametrize(
    "spelling",
    [
        *("March 24**, 2025", "24 March** 2025"),
        *("March 24, 2025", "Mar. 24th 2025", "24 MARCH 2025", "24th day of March, 2025", "24-Mar-25"),
        *(
            "twenty-fourth day of March, 2025",
            "2025-03-24",
            "2025/3/24",
            "3/24/2025",
            "24/03/2025",
            "3/24/25",
        ),
        *(
            "24.03.2025",
            "2025年3月24日",
            "2025 年 03 月 24 日",
            "二〇二五年三月二十四日",
            "March\u00a024,\n2025",
        ),
    ],
)
def test_every_spelling_of_a_date_has_one_value(spelling):
    text = f"Signed on {spelling}. Then more."
    [found] = find_figures(text)
    assert (found.readings, found.precision) == ((date(2025, 3, 24),), "day")
    assert text[found.start : found.end] == spelling


def test_a_date_may_lack_its_day_or_year():
    month, yearless = find_dates("In March 2025, and again on April 4.")
    assert (month.precision, yearless.precision) == ("month", "no_year")
    assert month.covers(date(2025, 3, 9)) and not month.covers(date(2024, 3, 9))
    assert yearless.covers(date(2031, 4, 4)) and not yearless.covers(date(2031, 4, 5))


def test_a_numeric_date_keeps_both_readings_unless_its_text_settles_the_order():
    assert find_dates("03/04/2025")[0].readings == (date(2025, 3, 4), date(2025, 4, 3))
    assert find_dates("03/04/2025 and 25/04/2025")[0].readings == (date(2025, 4, 3),)


@pytest.mark.parametrize(
    "text", ["Section 5 may apply", "February 30, 2025", "clause 1.2.3", "they march 5 miles"]
)
def test_what_only_looks_like_a_date_is_none(text):
    assert find_dates(text) == []


@pytest.mark.parametrize(
    ("parse", "text", "message"),
    [
        (parse_amount, "1.234", "may mean 1234 or 1.234"),
        (parse_amount, "about $5", "not one amount"),
        (parse_amount, "$5 or $6", "not one amount"),
        (parse_amount, "4,90,0", "not one amount"),
        (parse_date, "03/04/2025", "may mean 2025-03-04 or 2025-04-03"),
        (parse_date, "2025-02-30", "not one date"),
        (parse_date, "next Tuesday", "not one date"),
    ],
)
def test_a_typed_figure_is_never_guessed(parse, text, message):
    with pytest.raises(ValueError, match=message):
        parse(text)


def test_amounts_of_different_units_are_not_the_same():
    def same(a, b):
        return same_amount(parse_amount(a), parse_amount(b))

    assert same("$5", "5") and same("2 years", "24 months") and same("0.5%", "50 bps")
    assert not (same("$5", "€5") or same("$5", "5%") or same("5 days", "5 business days"))


def test_a_table_may_state_its_scale():
    assert stated_scales("($ in thousands) ... 单位：万元") == {1000, 10_000}


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [*"0159.,-/:() \n$€%万亿点年月日零十元½İſ٣", "million", "May", "and a half", "one ", "m", "2025"]
        ),
        max_size=14,
    )
)
def test_any_text_gives_figures_at_their_offsets(pieces):
    text = "".join(pieces)
    assert all(text[figure.start : figure.end] == figure.text != "" for figure in find_figures(text))
