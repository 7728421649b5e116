"""A file inside another."""

from collections.abc import Callable

from lab_bench.documents import limits
from lab_bench.documents.model import ReaderError, UnreadableError
from lab_bench.documents.output import Output


def attach(name: str, read: Callable[[Output], object], out: Output) -> None:
    """Add what `read` gives. One attachment that cannot be read is a warning, not the end of the file."""
    title = f"attachment {name}"
    inner = Output(out.view, out.depth + 1)
    try:
        limits.check("the nesting of attachments", inner.depth, limits.ATTACHMENT_NESTING, "levels")
        read(inner)
    except (UnreadableError, ReaderError) as error:
        out.add(title, f"[{title}: not read]")
        out.warn(f"The {title} was not read: {error}")
        return
    document = inner.document(name)
    out.add(title, f"[{title}]")
    for block in document.blocks:
        out.add(f"{title}, {block.place}", block.text)
    out.add(title, f"[end of {title}]")
    for warning in document.warnings:
        out.warn(f"In {title}: {warning}")
