"""The standard streams of a process in a container, read and written without holding a thread."""

import socket
import ssl
import struct
from contextlib import suppress
from typing import Any

import anyio

STDOUT = 1
_HEADER = struct.Struct(">BxxxL")
_CHUNK = 1 << 18


class Stream:
    """A connection that the engine has handed over. Output arrives in frames, each marked with its stream."""

    def __init__(self, attached: Any) -> None:  # noqa: ANN401 (the SDK's type depends on the transport)
        # The SDK gives a TLS socket as it is, and any other inside a file object.
        self._socket: socket.socket = getattr(attached, "_sock", attached)
        self._response = attached._response  # noqa: SLF001
        self._socket.setblocking(False)
        self._received = bytearray()

    async def send(self, data: bytes) -> None:
        """Write to standard input. A closed connection is left for `receive` to report."""
        rest = memoryview(data)
        while rest:
            try:
                rest = rest[self._socket.send(rest[:_CHUNK]) :]
            except (BlockingIOError, ssl.SSLWantWriteError, ssl.SSLWantReadError):
                await anyio.wait_writable(self._socket)
            except OSError:
                return

    async def receive(self) -> tuple[int, bytes] | None:
        """The next frame's stream and bytes, or None once the connection has ended."""
        # A command that prints without pause must not keep timers and other samples waiting.
        await anyio.lowlevel.checkpoint()
        while (frame := self._take_frame()) is None:
            try:
                data = self._socket.recv(_CHUNK)
            except (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError):
                await anyio.wait_readable(self._socket)
                continue
            except OSError:
                return None
            if not data:
                return None
            self._received += data
        return frame

    def _take_frame(self) -> tuple[int, bytes] | None:
        if len(self._received) < _HEADER.size:
            return None
        stream, size = _HEADER.unpack_from(self._received)
        end = _HEADER.size + size
        if len(self._received) < end:
            return None
        data = bytes(self._received[_HEADER.size : end])
        del self._received[:end]
        return stream, data

    def hang_up(self) -> None:
        """End the connection, waking any task that waits on it."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.hang_up()
        self._response.close()
        self._socket.close()
