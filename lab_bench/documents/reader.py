"""Chooses the converter for a file, and decides whose fault a failure is."""

from importlib import import_module
from pathlib import PurePosixPath

from lab_bench.documents import limits
from lab_bench.documents.model import Document, ReaderError, UnreadableError, View
from lab_bench.documents.output import Output

_CONVERTERS = {
    **dict.fromkeys((".docx", ".docm", ".dotx", ".dotm"), "docx"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xltx", ".xltm"), "xlsx"),
    **dict.fromkeys((".pptx", ".pptm", ".ppsx", ".potx"), "pptx"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".eml", ".mht", ".mhtml"), "eml"),
    **dict.fromkeys((".txt", ".text", ".log"), "text"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    ".json": "json",
    ".pdf": "pdf",
}
_ONE_VIEW = frozenset({"xlsx", "pptx", "text", "markdown", "csv", "json"})

_ZIP, _OLE, _PDF = "a zip archive", "an old binary Office file", "a PDF"
_SIGNATURES = {
    b"PK\x03\x04": _ZIP,
    b"PK\x05\x06": _ZIP,
    b"\xd0\xcf\x11\xe0": _OLE,
    b"%PDF-": _PDF,
    b"{\\rtf": "an RTF file",
    **dict.fromkeys((b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*"), "an image"),
    **dict.fromkeys((b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!\x1a"), "a compressed archive"),
}
_NO_CONVERTER = "Save it as docx, xlsx, pptx, pdf, eml or plain text."


def read_document(data: bytes, name: str, view: View = "accepted") -> Document:
    """Read a file in this process. `name` gives the format, by its extension.

    Raises UnreadableError where the file is at fault and ReaderError where we are.
    """
    try:
        return convert(data, suffix_of(name), Output(view)).document(name)
    except (UnreadableError, ReaderError) as error:
        kind = UnreadableError if isinstance(error, UnreadableError) else ReaderError
        raise kind(f"{name}: {error}") from error.__cause__


def suffix_of(name: str) -> str:
    return PurePosixPath(name.strip()).suffix.lower()


def has_one_view(suffix: str) -> bool:
    return _CONVERTERS.get(suffix) in _ONE_VIEW


def convert(data: bytes, suffix: str, out: Output) -> Output:
    """Read a file into `out`. Errors do not name the file."""
    if not data:
        raise UnreadableError("the file is empty (0 bytes).")
    limits.check("the file", len(data), limits.FILE_BYTES, "bytes")
    try:
        import_module(f"lab_bench.documents.formats.{_converter(data, suffix)}").read(data, out)
    except (UnreadableError, ReaderError):
        raise
    except MemoryError as error:
        raise ReaderError("the reader ran out of memory. Split the file into smaller ones.") from error
    except Exception as error:
        # Converters name each kind of damage that they know. Anything else may be our bug, and must not
        # become a model's zero.
        raise ReaderError(
            f"the reader failed ({type(error).__name__}: {str(error)[:200]}). Save the file again and retry."
        ) from error
    return out


def _converter(data: bytes, suffix: str) -> str:
    content = next((kind for signature, kind in _SIGNATURES.items() if data.startswith(signature)), None)
    claimed = _CONVERTERS.get(suffix)
    if claimed is None:
        return _by_content(data, suffix, content)
    if claimed in ("docx", "xlsx", "pptx"):
        if content == _OLE and "EncryptedPackage".encode("utf-16-le") in data:
            raise UnreadableError("the file is encrypted. Save a copy without its password.")
        genuine = content == _ZIP
    elif claimed == "pdf":
        genuine = content in (_PDF, None) and b"%PDF-" in data[:1030]
    else:
        genuine = content is None
    if not genuine:
        actual = content or ("binary data" if b"\0" in data[:4096] else "plain text")
        raise UnreadableError(
            f"the file is mislabelled: it holds {actual}, not a {suffix} file. "
            f"Save it as a real {suffix} file, or correct its extension."
        )
    return claimed


def _by_content(data: bytes, suffix: str, content: str | None) -> str:
    """For an extension that promises nothing we know, such as an attachment's `.dat`."""
    from lab_bench.documents.formats.text import decode
    from lab_bench.documents.ooxml import office_kind

    if content == _PDF:
        return "pdf"
    if content == _ZIP and (kind := office_kind(data)):
        return kind
    if content is None and suffix != ".svg":
        try:
            start = decode(data[:100_000]).lstrip()[:15].lower()
        except UnreadableError:
            pass
        else:
            return "html" if start.startswith(("<!doctype html", "<html")) else "text"
    what = f"{suffix} files" if suffix else content or "this binary file"
    raise ReaderError(f"unsupported format: there is no converter for {what}. {_NO_CONVERTER}")
