"""JSON is kept as typed, so that no number is respelled; only its `\\u` escapes become characters."""

import json
import re

from lab_bench.documents.formats.text import decode, paragraphs
from lab_bench.documents.output import Output

_ESCAPE = re.compile(r"\\\\|(?:\\u(?!00[0-7])[0-9a-fA-F]{4})+")


def read(data: bytes, out: Output) -> None:
    text = _ESCAPE.sub(lambda m: m[0] if m[0] == "\\\\" else json.loads(f'"{m[0]}"'), decode(data, out))
    for place, lines in paragraphs(text):
        out.add(place, lines)
