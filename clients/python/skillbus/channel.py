"""Sends one request, once, and says whether it can have arrived."""

from __future__ import annotations

import json
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import urlsplit

from .reply import Error, Reply, SkillbusError, read_reply

CONNECT_TIMEOUT_S = 10.0


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict[str, str]
    body: str


@dataclass(frozen=True)
class Unheard:
    """It certainly did not arrive."""

    cause: str


class Lost:
    """It may have arrived, and no reply will come."""


class HttpChannel:
    """Each request has its own connection, since a failure on a reused one proves nothing."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            cure = "SKILLBUS_URL must be the gateway's address, such as http://127.0.0.1:8080."
            raise SkillbusError(Error("BAD_REQUEST", cure))
        self._connect = HTTPSConnection if parts.scheme == "https" else HTTPConnection
        self._host = parts.netloc
        self._prefix = parts.path.rstrip("/")

    def exchange(self, request: Request, timeout: float) -> Reply | Unheard | Lost:
        headers = {name: value.encode() for name, value in request.headers.items()}
        # Half of a surrogate pair cannot be UTF-8, and this writes it as JSON would.
        body = request.body.encode(errors="backslashreplace")
        connection = self._connect(self._host, timeout=min(timeout, CONNECT_TIMEOUT_S))
        with closing(connection):
            try:
                connection.connect()
            except OSError as error:
                return Unheard(f"{self._host} cannot be reached ({error})")
            try:
                connection.sock.settimeout(timeout)
                connection.request("POST", self._prefix + request.path, body, headers)
                return read_reply(json.loads(connection.getresponse().read()))
            # Anything but the envelope came from a proxy, which may have passed the request on.
            except (OSError, HTTPException, ValueError, KeyError, TypeError):
                return Lost()
