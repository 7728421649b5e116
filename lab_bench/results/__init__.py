"""Metrics, tables, prices and statistics."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lab_bench.results.export import load_tables

__all__ = ["load_tables"]


def __getattr__(name: str) -> object:
    # Tables need pyarrow and scipy, which a run that only writes results should not wait for.
    if name == "load_tables":
        from lab_bench.results.export import load_tables

        return load_tables
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
