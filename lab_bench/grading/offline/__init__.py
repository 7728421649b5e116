"""A judge and an auditor that are code, not models."""

from functools import cache
from pathlib import Path

from lab_bench.grading.offline.auditor import audit
from lab_bench.grading.offline.checks import judge
from lab_bench.records import digest

__all__ = ["audit", "fingerprint", "judge"]


@cache
def fingerprint() -> str:
    """A hash of the code that decides: this package, and the code that finds figures and quotes."""
    here = Path(__file__).parent
    files = [*sorted(here.glob("*.py")), *sorted((here.parents[1] / "text").glob("*.py"))]
    return digest([(file.name, file.read_bytes().replace(b"\r\n", b"\n")) for file in files])
