"""One output stream of a command, kept within a limit and ended by the runner's report."""

_STATUS_DIGITS = 3


class Output:
    """Keeps the start and the end of what it is fed, up to the report that carries `token`."""

    def __init__(self, token: str, limit: int) -> None:
        self.size = 0
        """Bytes seen, kept or not."""
        self.status: int | None = None
        """The number in the report, once that has come."""
        self._report = f"\x1e{token}\x1e".encode()
        self._limit = limit
        self._kept = bytearray()
        # The last few bytes, which may turn out to be the start of the report.
        self._held = b""

    def feed(self, data: bytes) -> bytes:
        """Take more bytes. Returns those that follow the report."""
        if self.status is not None:
            return data
        before, found, after = (pending := self._held + data).partition(self._report)
        if found and len(after) >= _STATUS_DIGITS and after[:_STATUS_DIGITS].isdigit():
            self._keep(before)
            self._held = b""
            self.status = int(after[:_STATUS_DIGITS])
            return after[_STATUS_DIGITS:]
        held = len(self._report) + _STATUS_DIGITS
        self._keep(pending[:-held])
        self._held = pending[-held:]
        return b""

    def _keep(self, data: bytes) -> None:
        self.size += len(data)
        self._kept += data
        # Trimming moves the whole tail, so it waits until there is much to drop.
        if len(self._kept) > 2 * self._limit:
            del self._kept[self._limit // 2 : -self._limit]

    @property
    def overflowed(self) -> bool:
        return self.size + len(self._held) > self._limit

    def content(self) -> bytes:
        """Everything or, past the limit, the start and the end around a note of what is missing."""
        kept = bytes(self._kept) + self._held
        if not self.overflowed:
            return kept
        half = self._limit // 2
        note = f"\n[... {self.size + len(self._held) - 2 * half:,} bytes of output left out ...]\n"
        return kept[:half] + note.encode() + kept[len(kept) - half :]

    def text(self) -> str:
        return self.content().decode(errors="replace")
