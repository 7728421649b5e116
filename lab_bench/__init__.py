"""Measure legal AI agents by the LAB-AA v1.1 method."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lab_bench.results import load_tables

__all__ = ["load_tables"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `import lab_bench` and `lab-bench --help` stay quick.
    if name == "load_tables":
        from lab_bench.results import load_tables

        return load_tables
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
