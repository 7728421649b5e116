"""Changes to a sentence's own words: four that make it false, and one that doesn't."""

import re
from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal
from random import Random

from lab_bench.calibration.change import Change
from lab_bench.calibration.prose import Passage
from lab_bench.calibration.spelling import amount_like, date_like, respelt
from lab_bench.calibration.tracing import Tracing
from lab_bench.text.figures import Amount, Date, Figure

# "More than $5" stays true of $4, and nothing turns on a figure that has been superseded.
_LOOSE = re.compile(
    r"(?i)(?:\b(?:about|around|approximately|roughly|nearly|almost|over|under|above|below|than|least|exceed\w*"
    r"|clears?|from|between|before|after|since|old|former)(?: the)? |[~约逾由原]|超过|[低高少多]于|至少)$"
)
_DEADLINE = re.compile(
    r"(?i)\b(?:by|until|due|deadline|expir\w+|ends?|ended|clos(?:e|es|ing)|renew\w*|matur\w+|took effect)\b[^,;]{0,30}$"
)
_CHINESE_DEADLINE = re.compile(r"前|届满|到期|验收|到货|支付")
_FACTORS = tuple(map(Decimal, ("0.5", "0.6", "0.7", "0.75", "1.3", "1.4", "1.5", "1.6", "1.75")))
_DAYS = (5, 7, 10, 14, 15, 20, 21, 30, 45, 60, 75, 90, 100, 120, 150, 180, 210, 270)
_OTHER_PERIODS = (2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 18, 24, 30, 36, 42, 48, 60, 72, 84)

_MUTUAL = re.compile(r"(?i)\b(?:either|each|neither|both|other) (?:part|member)|mutual|任何一方|双方|各方")
_ACTS = (
    r"(?= (?:(?:must|shall|to|may) (?:pay|prepay|buy|purchase|deliver|repay|refund|give|notify)|paid|owes)\b)"
)
_CHINESE_ACTS = r"(?=(?:[仅已应须还仍]|于\d)[^，。；]{0,24}(?:支付|付清|维修)|尚?欠)"
_CONDITIONAL = re.compile(
    r"(?i)\b(?:if|unless|whether|when|where|no|not|neither|nor|nothing|only)\b|[如若未]"
)
_RIGHTS = "terminate|assign|withhold|exercise|cancel|suspend|renew|use|buy|purchase"
_MUST = r"\b(?:shall|must|required)\b(?! not)|应|须"
_MAY = r"\bmay\b(?! not)|\bright\b|entitled|有权|可"
_MUST_NOT = r"\b(?:shall|must|may) not\b|\b(?:neither|no) \w+ (?:shall|may)\b|不得|无权"
# The work's words, their reverse, and what the source must say for the reverse to be false.
_REVERSALS = (
    (r"\b(?:must|shall|may) not\b|\bcannot\b", "may", _MUST_NOT),
    (r"\bmust\b(?! not)", "need not", _MUST),
    (rf"\bmay(?= (?:{_RIGHTS})\b)", "may not", _MAY),
    (r"\brequires\b", "does not require", _MUST),
    (r"\bobliges\b", "does not oblige", _MUST),
    (r"\ballows\b", "does not allow", _MAY),
    (r"\blets\b", "does not let", _MAY),
    (r"\bprohibits\b", "permits", _MUST_NOT),
    (r"\bexcludes\b", "does not exclude", "exclud"),
    (r"不得|也?无权", "有权", _MUST_NOT),
    (r"有权", "无权", _MAY),
    (r"(?<=[司方款])应当?(?![收付])", "无须", _MUST),
    (r"(?<=条)要求", "并不要求", _MUST),
)


def _figures(tracing: Tracing) -> Iterator[tuple[Passage, Figure, Passage]]:
    """Each figure that is stated as a fact, with its source."""
    for sentence in tracing.sentences:
        for figure in sentence.figures if sentence.asserts else ():
            # Half of "thirty (30) days" or of "$4-5 million" can't be changed alone.
            near = sentence.text[max(figure.start - 1, 0) : figure.end + 2]
            entangled = re.search(r"^[-–(]|[-–]\w$| \($", near) or "(" in figure.text
            # In a table, a figure among words is mostly a label.
            entangled = entangled or (sentence.is_row and not near.endswith(" |"))
            free = not entangled and not sentence.quotes(figure.start) and figure.other is None
            if free and (source := tracing.source_of(sentence, figure)):
                yield sentence, figure, source


def _is_exact(sentence: Passage, figure: Figure) -> bool:
    return not _LOOSE.search(sentence.text[: figure.start])


def amounts(tracing: Tracing, random: Random) -> Iterator[Change]:
    for sentence, old, source in _figures(tracing):
        if (
            not isinstance(old, Amount)
            or old.kind == "number"
            or not old.value
            or not _is_exact(sentence, old)
        ):
            continue
        values = _other_values(old)
        texts = (amount_like(old, value) for value in random.sample(values, len(values)))
        if new := next((text for text in texts if text and tracing.is_new(text)), None):
            why = f"The source gives {old.text}. No source has {new}."
            yield Change("amount", sentence, old.start, old.end, new, why, source)


def _other_values(old: Amount) -> list[Decimal]:
    """At least a quarter away, and as round as the old one."""
    if old.kind == "period":
        usual = _DAYS if old.unit.endswith("day") else _OTHER_PERIODS
        values = [Decimal(n) for n in usual if old.value / 3 <= n <= old.value * 3 and old.value > 1]
    else:
        exponent = int(old.value.normalize().as_tuple().exponent)
        step = max(Decimal(10) ** min(exponent, old.value.adjusted() - 1), old.precision)
        values = [round(old.value * factor / step) * step for factor in _FACTORS]
    ceiling = 100 if old.kind == "percent" else old.value * 4
    return [value for value in values if abs(value - old.value) >= old.value / 4 and 0 < value < ceiling]


def dates(tracing: Tracing, random: Random) -> Iterator[Change]:
    for sentence, old, source in _figures(tracing):
        if not isinstance(old, Date) or old.precision != "day" or sentence.is_row:
            continue
        before, after = sentence.text[: old.start], sentence.text[old.end :]
        if not (_DEADLINE.search(before) or _CHINESE_DEADLINE.match(after)) or not _is_exact(sentence, old):
            continue
        # Whole weeks keep a named weekday right. What happened on a day did happen "by" any later one.
        happened = re.search(r"(?i)\bby $", before) and not re.search(r"\b(?:must|shall|due|only)\b", before)
        weeks = [-9, -8, -6, -5, -4, -3, *(() if happened else (3, 4, 5, 6, 8, 9))]
        texts = (date_like(old, old.value + timedelta(weeks=n)) for n in random.sample(weeks, len(weeks)))
        if new := next((text for text in texts if text and tracing.is_new(text)), None):
            why = f"The source gives {old.text}. No source has {new}."
            yield Change("date", sentence, old.start, old.end, new, why, source)


def parties(tracing: Tracing, random: Random) -> Iterator[Change]:
    for sentence, figure, source in _figures(tracing):
        if isinstance(figure, Amount) and figure.kind != "number":
            yield from _other_side(tracing, sentence, source)
            if figure.kind == "money":
                yield from _other_company(tracing, sentence, figure, random)


def _other_side(tracing: Tracing, sentence: Passage, source: Passage) -> Iterator[Change]:
    """One side's act or duty, given to the other."""
    if len(tracing.parties) < 2 or _MUTUAL.search(source.text) or _MUTUAL.search(sentence.text):
        return
    acts = _CHINESE_ACTS if sentence.chinese else _ACTS
    section = " ".join(line.text for line in tracing.lines if line.heading == sentence.heading)
    for old in tracing.parties:
        new = max((name for name in tracing.parties if name != old), key=section.count)
        match = re.search(re.escape(old) + acts, sentence.text)
        if match and new in section and new not in sentence.text and not sentence.quotes(match.start()):
            why = f"This is said of {old} alone, and not of {new}."
            yield Change("party", sentence, match.start(), match.end(), new, why, source)


def _other_company(tracing: Tracing, sentence: Passage, amount: Amount, random: Random) -> Iterator[Change]:
    """A sum's payee, replaced by a company that no source names beside that sum."""
    lines = tracing.holding(amount)
    beside = {name for name in tracing.companies if any(name.split()[0] in line.text for line in lines)}
    sides = tracing.parties[:2]
    others = [
        n
        for n in tracing.companies
        if n not in beside and n.split()[0] not in (*sides, *sentence.text.split())
    ]
    for old in tracing.companies:
        match = re.match(
            rf" (?:\w+ ){{0,2}}?(?:to|for|of|from) (?:the )?({re.escape(old)})", sentence.text[amount.end :]
        )
        if (
            match
            and old in beside
            and (fitting := [n for n in others if n.endswith(".") == old.endswith(".")])
        ):
            new, source = random.choice(fitting), next(line for line in lines if old.split()[0] in line.text)
            why = f"The source ties {amount.text} to {old}. None ties it to {new}."
            yield Change(
                "party", sentence, amount.end + match.start(1), amount.end + match.end(1), new, why, source
            )


def obligations(tracing: Tracing, _: Random) -> Iterator[Change]:
    for sentence in tracing.sentences:
        if not (sentence.asserts and sentence.is_prose):
            continue
        found = [(m, new, cue) for old, new, cue in _REVERSALS if (m := re.search(old, sentence.text))]
        if not found:
            continue
        match, new, cue = min(found, key=lambda each: each[0].start())
        clause = re.split(r"[,;，；]", sentence.text[: match.start()])[-1]
        # "Need not buy all" and "may not terminate only if" can be read as true.
        scoped = re.search(r"(?i)\b(?:only|unless|without|all|both)\b|未经|除非|称", sentence.text)
        if scoped or _CONDITIONAL.search(clause) or sentence.quotes(match.start()):
            continue
        if (source := tracing.restated(sentence)) and _says(source, cue):
            why = f"The source supports “{match[0]}”, of which this is the reverse."
            yield Change("obligation", sentence, match.start(), match.end(), new, why, source)


def _says(source: Passage, cue: str) -> bool:
    """A right with a deadline is often reported as a duty, whose reverse is then true."""
    return bool(re.search(cue, source.text)) and not (cue == _MUST and re.search(r"\bmay\b", source.text))


def respellings(tracing: Tracing, _: Random) -> Iterator[Change]:
    for sentence, figure, source in _figures(tracing):
        if change := respelling(sentence, figure, source):
            yield change


def respelling(sentence: Passage, figure: Figure, source: Passage | None = None) -> Change | None:
    new = respelt(figure)
    if not new or (sentence.chinese and new.isascii()) or sentence.quotes(figure.start):
        return None
    return Change("respelt", sentence, figure.start, figure.end, new, f"{new} is {figure.text}.", source)
