"""Which reader produced a text."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def reader_fingerprint() -> str:
    """A short hash of this package's source: it changes whenever the text of a file may change."""
    return hash_source(Path(__file__).parent)


def hash_source(root: Path) -> str:
    digest = hashlib.sha256()
    for name in sorted(path.relative_to(root).as_posix() for path in root.rglob("*.py")):
        digest.update(name.encode() + b"\0" + (root / name).read_bytes().replace(b"\r\n", b"\n") + b"\0")
    return digest.hexdigest()[:12]
