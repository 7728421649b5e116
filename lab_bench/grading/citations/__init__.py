"""Check the cases that a deliverable cites. The result stands beside the gate, and never in it."""

from lab_bench.grading.citations.check import CitationChecker

__all__ = ["CitationChecker"]
