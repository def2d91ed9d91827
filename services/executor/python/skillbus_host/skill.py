"""The author's side: their `execute`, and the `ctx` that it is given."""

from __future__ import annotations

import importlib
import inspect
import json
import os
import site
import sys
import threading
from functools import cached_property
from types import MappingProxyType
from typing import Any, Callable

from .ask import ask, wait_for
from .attachments import Attachments
from .channel import Message, die
from .log import Log
from .outcome import json_of
from .progress import Progress

Execute = Callable[..., Any]


class Caller(dict[str, str]):
    """Reads as `caller.name` or `caller["name"]`, and can be returned as it is."""

    @property
    def id(self) -> str:
        return self["id"]

    @property
    def name(self) -> str:
        return self["name"]


class Connection:
    """The end user's own token. It is replaced before it expires, so read it for each request."""

    def __init__(self, token: str | None) -> None:
        self._token = token

    @property
    def token(self) -> str:
        if self._token is None:
            raise AttributeError("ctx.connection.token needs `connection: NAME` in the contract.")
        return self._token

    def renew(self, token: str) -> None:
        self._token = token


class Context:
    def __init__(self, load: Message, call: Message) -> None:
        self.request_id: str = call["request_id"]
        self.idempotency_key: str = call["idempotency_key"]
        self._caller = Caller(call["caller"])
        self._user: str | None = call.get("user")
        self._user_verified: bool = call.get("user_verified", False)
        # Set once the handler reads the caller or user, or calls a skill as them.
        # Its answer is then cached only for them.
        self.personal = False
        self.traceparent: str | None = call.get("traceparent")
        self.signal = threading.Event()
        self.secrets = MappingProxyType(load["secrets"])
        self.variables = MappingProxyType(load["variables"])
        self.connection = Connection(call.get("token"))
        self.log = Log(id=call["id"], request_id=self.request_id)
        self.resumed: Any = json.loads(call.get("job", {}).get("checkpoint_json", "null"))
        self._id: int = call["id"]
        self._load = load
        self._progress = Progress(self._id) if "job" in call else None

    @cached_property
    def caller(self) -> Caller:
        self.personal = True
        return self._caller

    @cached_property
    def user(self) -> str | None:
        self.personal = True
        return self._user

    @cached_property
    def user_verified(self) -> bool:
        self.personal = True
        return self._user_verified

    @cached_property
    def attachments(self) -> Attachments:
        return Attachments(self._id)

    def progress(self, fraction: float, message: str | None = None) -> None:
        if self._progress:
            self._progress.report(fraction, message)

    def checkpoint(self, state: object) -> Any:
        """Returns once it is stored. A coroutine awaits it."""
        text = json_of(state, self._load["max_checkpoint_bytes"], "checkpoint")
        return wait_for(ask(self._id, kind="checkpoint", json=text))

    def invoke(self, name: str, input: object = None) -> Any:
        """Gives the skill's output. A coroutine awaits it."""
        if not isinstance(name, str):
            raise TypeError("ctx.invoke takes the name of a skill.")
        self.personal = True
        text = json_of({} if input is None else input, self._load["max_output_bytes"], "input")
        return wait_for(ask(self._id, kind="invoke", skill=name, input_json=text))


def load_execute(entry: str, packages: str | None) -> Execute:
    if packages:
        sys.path.insert(0, packages)
        site.addsitedir(packages)
    folder, file = os.path.split(entry)
    sys.path.insert(0, folder)

    module = importlib.import_module(os.path.splitext(file)[0])
    execute: Callable[..., Any] | None = getattr(module, "execute", None)
    if not callable(execute):
        die(f'{file} has no function "execute". Write "def execute(input, ctx):".')
    return execute


def takes_context(execute: Execute) -> bool:
    try:
        inspect.signature(execute).bind("input", "ctx")
    except TypeError:
        return False
    return True
