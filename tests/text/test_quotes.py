import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lab_bench.text.quotes import MAX_GAP, Searchable, fold


def found(text, quote):
    span = Searchable(text).find(quote)
    return span and text[span[0] : span[1]]


@pytest.mark.parametrize(
    ("text", "quote", "expected"),
    [
        ("The Buyer\n  shall pay.", "buyer shall pay", "Buyer\n  shall pay"),
        ("the “Closing Date” is", 'the "Closing Date" is', "the “Closing Date” is"),
        ("Seller’s ﬁnal oﬀer", "Seller's final offer", "Seller’s ﬁnal oﬀer"),
        ("pages 3–5", "pages 3-5", "pages 3–5"),
        ("a **firm** offer", "a firm offer", "a **firm** offer"),
        ("| Fee | $435 |", "Fee $435", "Fee | $435"),
        ("| one<br>two |", "one two", "one<br>two"),
        ("| one<br>two |", "one<br>two", "one<br>two"),
        ("A2: Fee | B2: $435 [=B1*3] | C2: paid", "Fee | $435 | paid", "Fee | B2: $435 [=B1*3] | C2: paid"),
        ("A2: Fee | B2: $435", "A2: Fee | B2: $435", "A2: Fee | B2: $435"),
        ("was $500[^1] and more", "$500 and more", "$500[^1] and more"),
        ("Soci\u0065\u0301te\u0301 X", "Société X", "Soci\u0065\u0301te\u0301 X"),
        ("价款为（人民币）４９０万元", "(人民币)490万元", "（人民币）４９０万元"),
        ("may, on notice, end it", "may ... end it", "may, on notice, end it"),
        ("may, on notice, end it", "… on notice […] it", "on notice, end it"),
        ("pay 130 days, then 30 days", "30 days", "30 days"),
        ("pay $4,900,000 or $4,900.", "pay ... $4,900", "pay $4,900,000 or $4,900"),
        ("impersonation", "impersonat", "impersonat"),
        ("thePrice is", "Price is", "Price is"),
        ("见Section 5", "section 5", "Section 5"),
    ],
)
def test_a_quote_is_found_whatever_its_layout(text, quote, expected):
    assert found(text, quote) == expected


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("within 130 days", "30 days"),
        ("pay $4,900,000", "pay $4,900"),
        ("a rate of 4.25%", "25%"),
        ("pay $4,900,000 at closing", "pay $4,900 ... at closing"),
        ("pay 130 days later", "pay ... 30 days"),
        ("| 1 | 250 |", "1250"),
        ("it is unlawful to", "lawful to"),
        ("our CLIENT", "lien"),
        ("一百三十日内", "三十日内"),
        ("first, then second", "second ... first"),
        ("start" + " x" * (MAX_GAP + 1) + " end", "start ... end"),
        ("anything", ""),
        ("any... thing", ' "..." '),
        ("", "word"),
    ],
)
def test_other_words_or_numbers_are_not_a_match(text, quote):
    assert found(text, quote) is None


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.text(st.characters(exclude_categories=["Cs"]), max_size=6), min_size=1, max_size=8))
def test_a_text_is_found_in_itself(words):
    text = " ".join(words)
    assert not any(c.isalnum() for c in fold(text)) or fold(found(text, text)) == fold(text)
