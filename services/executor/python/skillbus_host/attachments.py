"""`ctx.attachments`. The executor passes each request on to a router."""

from __future__ import annotations

import asyncio
import base64
import contextlib
import hashlib
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, Callable, Union

from .ask import ContextError, ask
from .channel import Message

Reference = Union[str, Mapping[str, Any]]
Piece = Union[str, bytes, bytearray, memoryview]

READ_BYTES = 64 * 1024


class Attachments:
    """A plain function gets each result at once, and a coroutine awaits it."""

    def __init__(self, call_id: int) -> None:
        self._call_id = call_id

    def read(self, attachment: Reference) -> Any:
        """The whole file, as bytes."""
        return _run(lambda: b"".join(self._chunks_of(attachment)))

    def stream(self, attachment: Reference) -> Chunks:
        """The file in chunks, each fetched as it is needed. Use `for` or `async for`."""
        return Chunks(self._chunks_of(attachment))

    def write(self, name: str, data: Any, media_type: str | None = None) -> Any:
        """Stores text, bytes, an open file or an iterable of those, and gives the output's value."""
        size = None
        if isinstance(data, (str, bytes, bytearray, memoryview)):
            data = [_bytes_of(data)]
            size = len(data[0])
        elif isinstance(data, AsyncIterable) and not isinstance(data, Iterable):
            data = _from_thread(data, asyncio.get_running_loop())
        elif hasattr(data, "read"):
            data = _pieces_of(data)
        described = {"name": name, "media_type": media_type, "size": size}
        return _run(partial(self._upload, described, data))

    def _upload(self, described: Message, pieces: Iterable[Piece]) -> Message:
        upload = self._ask("create", **described)
        about = partial(self._ask, attachment_id=upload["attachment_id"])
        digest, size = hashlib.sha256(), 0
        try:
            for index, chunk in enumerate(_split(pieces, upload["chunk_bytes"])):
                about("write", index=index, data=base64.b64encode(chunk).decode())
                digest.update(chunk)
                size += len(chunk)
            return about("finish", size=size, sha256=digest.hexdigest())
        except Exception:
            # If this fails too, the upload expires.
            with contextlib.suppress(ContextError):
                about("delete")
            raise

    def _chunks_of(self, attachment: Reference) -> Iterator[bytes]:
        id = attachment if isinstance(attachment, str) else attachment["attachment_id"]
        info = self._ask("get", attachment_id=id)
        digest = hashlib.sha256()
        for index in range(info["chunks"]):
            chunk = base64.b64decode(self._ask("read", attachment_id=id, index=index)["data"])
            digest.update(chunk)
            if index == info["chunks"] - 1 and digest.hexdigest() != info["sha256"]:
                message = f"The stored bytes of {id} are damaged. Upload it again."
                raise ContextError({"code": "UNAVAILABLE", "message": message, "retryable": False})
            yield chunk

    def _ask(self, verb: str, **request: object) -> Message:
        operation = f"attachments.{verb}"
        asked = ask(self._call_id, kind="attachments", operation=operation, request=request)
        output: Message = asked.result()
        return output


class Chunks:
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks

    def __iter__(self) -> Iterator[bytes]:
        return self._chunks

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while chunk := await asyncio.to_thread(next, self._chunks, b""):
            yield chunk


def _run(work: Callable[[], object]) -> Any:
    """Keeps blocking work off a running event loop."""
    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:
        loop = None
    return loop.run_in_executor(None, work) if loop else work()


def _from_thread(pieces: AsyncIterable[Piece], loop: asyncio.AbstractEventLoop) -> Iterator[Piece]:
    iterator = pieces.__aiter__()

    async def take() -> Piece | None:
        try:
            return await iterator.__anext__()
        except StopAsyncIteration:
            return None

    while (piece := asyncio.run_coroutine_threadsafe(take(), loop).result()) is not None:
        yield piece


def _pieces_of(file: Any) -> Iterator[Piece]:
    """Iterating over a file would give lines, and a line may be as long as the file."""
    while piece := file.read(READ_BYTES):
        yield piece


def _bytes_of(piece: Piece) -> memoryview:
    return memoryview(piece.encode() if isinstance(piece, str) else piece).cast("B")


def _split(pieces: Iterable[Piece], chunk_bytes: int) -> Iterator[bytearray]:
    chunk = bytearray()
    for piece in pieces:
        rest = _bytes_of(piece)
        while rest:
            room = chunk_bytes - len(chunk)
            chunk += rest[:room]
            rest = rest[room:]
            if len(chunk) == chunk_bytes:
                yield chunk
                chunk = bytearray()
    if chunk:
        yield chunk
