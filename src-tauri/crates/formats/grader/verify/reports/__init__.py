"""Reads test reports as real runners write them. The form is told from the content."""

from __future__ import annotations

from . import documents, junit, text
from .result import Result, merged, result_of

__all__ = ["Result", "merged", "read", "result_of"]


def read(content: bytes) -> list[Result]:
    """Every test in one report. Empty when the bytes are no report at all."""
    report = content.decode(errors="replace").lstrip("\ufeff").lstrip()
    # A report that is plain text may quote one of another form in a failure's message, so those come first.
    readers = [documents.go, documents.jest_or_rspec, text.unittest, text.libtest, text.tape, text.minitest, junit.read]
    for reader in [junit.read] if report.startswith("<") else readers:
        results = reader(report)
        if results:
            return merged(results)
    return []
