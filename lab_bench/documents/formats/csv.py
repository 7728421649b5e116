"""Delimited text is kept as typed, whatever its separator, so no value is reinterpreted. A row is a block."""

import re

from lab_bench.documents.formats.text import decode, split_lines
from lab_bench.documents.output import Output

_QUOTED = re.compile(r'(?:^|(?<=[,;\t|]))"(?:[^"]|"")*+"(?=[,;\t|]|$)', re.MULTILINE)


def read(data: bytes, out: Output) -> None:
    # A line break inside a quoted cell does not start a row. Output turns the stand-in back.
    text = _QUOTED.sub(lambda cell: cell[0].replace("\n", "\u2028"), decode(data, out))
    for number, line in enumerate(split_lines(text), 1):
        if line.strip(',;\t|" '):
            out.add(f"row {number}", line)
