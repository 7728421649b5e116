"""Whether text can be told from what is behind it. A colour is six hex digits; anything else is unknown."""

import re
from functools import lru_cache

WHITE, BLACK = "ffffff", "000000"
UNKNOWN_COLOUR = "?"
"""A picture, a pattern, a gradient or a colour that we cannot work out."""

_HEX = re.compile(r"[0-9a-fA-F]{6}")
_INDISTINCT = 5
"""Steps of a channel, out of 255."""


@lru_cache(maxsize=1024)
def blends(ink: str, ground: str) -> bool:
    if not (_HEX.fullmatch(ink) and _HEX.fullmatch(ground)):
        return False
    channels = zip(bytes.fromhex(ink), bytes.fromhex(ground), strict=True)
    return all(abs(a - b) <= _INDISTINCT for a, b in channels)
