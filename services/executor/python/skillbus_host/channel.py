"""One JSON message a line, on descriptors of their own."""

from __future__ import annotations

import json
import os
import threading
from typing import Any, NoReturn

Message = dict[str, Any]

# A call's output follows its message, so that the executor need not parse it.
BEFORE_OUTPUT = "\t"
MAX_TEXT_LENGTH = 65_536
REVOCATIONS = 6

_incoming = os.fdopen(3, "rb")
_outgoing = os.fdopen(4, "wb")
_writing = threading.RLock()
os.set_inheritable(_incoming.fileno(), False)
os.set_inheritable(_outgoing.fileno(), False)
os.set_inheritable(REVOCATIONS, False)


def receive() -> Message:
    line = _incoming.readline()
    if not line:
        os._exit(0)
    message: Message = json.loads(line)
    return message


def send(output_json: str | None = None, /, **message: object) -> None:
    """Blocks until it is written, so that it arrives even if the handler then loops or exits."""
    output = "" if output_json is None else BEFORE_OUTPUT + output_json
    line = f"{json.dumps(message)}{output}\n".encode()
    with _writing:
        _outgoing.write(line)
        _outgoing.flush()


def is_revoked(call_id: int) -> bool:
    """Ask only after `started` has been sent: src/ipc/revocations.ts says why."""
    return os.pread(REVOCATIONS, 1, call_id) == b"\x01"


def die(diagnosis: str) -> NoReturn:
    send(type="fatal", diagnosis=diagnosis)
    os._exit(1)
