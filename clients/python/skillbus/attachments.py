"""Uploads and downloads the files of calls, a chunk at a time."""

from __future__ import annotations

import base64
import hashlib
import io
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import IO, TYPE_CHECKING, Any, TypedDict

from .reply import Error, JsonObject, Reply, SkillbusError

if TYPE_CHECKING:
    from typing_extensions import Unpack

Reference = str | Mapping[str, Any]
"""An attachment, or only its id."""
Data = str | bytes | bytearray | IO[bytes] | Iterable[bytes]
Send = Callable[[str, JsonObject, float, Any], Reply]

TIMEOUT_S = 45.0
# The mesh reads the whole file back before it answers.
FINISH_TIMEOUT_S = 600.0
# How long a request is sent again while the mesh is busy or restarting.
PATIENCE_S = 10.0
PAUSE_S = 0.25
READ_BYTES = 64 * 1024


class Owner(TypedDict, total=False):
    """An attachment belongs to one end user, or to none. Name the same one wherever it is used."""

    user: str | None
    user_token: str | None


class Attachments:
    """Each method raises SkillbusError if it fails."""

    def __init__(self, send: Send) -> None:
        self._send = send

    def upload(
        self, name: str, data: Data, media_type: str | None = None, **owner: Unpack[Owner]
    ) -> JsonObject:
        """Takes text, bytes, an open file or an iterable of bytes. Gives the value for an input."""
        pieces, stated = _source_of(data)
        upload = self._ask("create", owner, name=name, media_type=media_type, size=stated)
        id = upload["attachment_id"]
        digest, size = hashlib.sha256(), 0
        try:
            for index, chunk in enumerate(_split(pieces, upload["chunk_bytes"])):
                text = base64.b64encode(chunk).decode()
                self._ask("write", owner, attachment_id=id, index=index, data=text)
                digest.update(chunk)
                size += len(chunk)
            return self._ask(
                "finish", owner, attachment_id=id, size=size, sha256=digest.hexdigest()
            )
        except BaseException:
            # If this fails too, the upload expires.
            self._send("attachments.delete", {"attachment_id": id}, TIMEOUT_S, owner)
            raise

    def stream(self, attachment: Reference, **owner: Unpack[Owner]) -> Iterator[bytes]:
        """The file in chunks. It raises in place of the last one if the hash does not match."""
        info = self.get(attachment, **owner)
        id, digest = info["attachment_id"], hashlib.sha256()
        for index in range(info["chunks"]):
            chunk = base64.b64decode(
                self._ask("read", owner, attachment_id=id, index=index)["data"]
            )
            digest.update(chunk)
            if index == info["chunks"] - 1 and digest.hexdigest() != info["sha256"]:
                message = f"The stored bytes of {id} are damaged. Upload it again."
                raise SkillbusError(Error("UNAVAILABLE", message))
            yield chunk

    def read(self, attachment: Reference, **owner: Unpack[Owner]) -> bytes:
        """The whole file, in memory."""
        return b"".join(self.stream(attachment, **owner))

    def get(self, attachment: Reference, **owner: Unpack[Owner]) -> JsonObject:
        return self._ask("get", owner, attachment_id=_id_of(attachment))

    def delete(self, attachment: Reference, **owner: Unpack[Owner]) -> None:
        self._ask("delete", owner, attachment_id=_id_of(attachment))

    def _ask(self, verb: str, owner: Owner, **request: object) -> JsonObject:
        if unknown := owner.keys() - Owner.__optional_keys__:
            raise TypeError(f"There is no option named {', '.join(sorted(unknown))}.")
        timeout = FINISH_TIMEOUT_S if verb == "finish" else TIMEOUT_S
        give_up_at = time.monotonic() + (0 if verb in ("create", "delete") else PATIENCE_S)
        while True:
            reply = self._send(f"attachments.{verb}", request, timeout, owner)
            # A full quota is retryable too, but it does not empty in seconds.
            is_passing = (
                reply.error and reply.error.retryable and reply.error.code != "RATE_LIMITED"
            )
            if not is_passing or time.monotonic() >= give_up_at:
                output: JsonObject = reply.unwrap()
                return output
            time.sleep(PAUSE_S)


def attachments_in(value: Any) -> list[JsonObject]:
    """Every attachment in an output, at any depth."""
    if isinstance(value, dict):
        if value.keys() == {"attachment_id", "name", "media_type", "size"}:
            kinds = [type(value[key]) for key in ("attachment_id", "name", "media_type", "size")]
            return [value] if kinds == [str, str, str, int] else []
        value = list(value.values())
    if not isinstance(value, list):
        return []
    return [found for item in value for found in attachments_in(item)]


def _id_of(attachment: Reference) -> str:
    return attachment if isinstance(attachment, str) else str(attachment["attachment_id"])


def _source_of(data: Data) -> tuple[Iterable[bytes], int | None]:
    """The pieces, and their size if it is known."""
    if isinstance(data, (str, bytes, bytearray)):
        whole = data.encode() if isinstance(data, str) else bytes(data)
        return [whole], len(whole)
    if isinstance(data, (io.TextIOBase, os.PathLike)):
        raise TypeError('To upload a file, open it in binary mode: open(path, "rb").')
    if not hasattr(data, "read"):
        return data, None
    file: Any = data
    size = None
    if file.seekable():
        start = file.tell()
        size = file.seek(0, os.SEEK_END) - start
        file.seek(start)
    # Iterating over a file would give lines, and a line may be as long as the file.
    return iter(lambda: file.read(READ_BYTES) or None, None), size


def _split(pieces: Iterable[bytes], chunk_bytes: int) -> Iterator[bytearray]:
    chunk = bytearray()
    for piece in pieces:
        rest = memoryview(piece)
        while rest:
            room = chunk_bytes - len(chunk)
            chunk += rest[:room]
            rest = rest[room:]
            if len(chunk) == chunk_bytes:
                yield chunk
                chunk = bytearray()
    if chunk:
        yield chunk
