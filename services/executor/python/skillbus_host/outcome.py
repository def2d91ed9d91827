"""Turns what a handler returned or raised into a message."""

from __future__ import annotations

import json
import math
import os
import traceback

from .ask import ContextError
from .channel import MAX_TEXT_LENGTH, Message

INNERMOST_FRAMES = 12


class _TooLarge(Exception):
    def __init__(self, excess: int) -> None:
        self.excess = excess


def json_of(value: object, max_bytes: int, noun: str) -> str:
    """The JSON of a value that a handler passes to `ctx`. It is checked as an output is."""
    encoded = of_returned(value, max_bytes, noun)
    if encoded["status"] == "ok":
        return str(encoded["output_json"])
    if encoded["status"] == "output_too_large":
        code, message = "TOO_LARGE", f"The {noun} is over the limit of {max_bytes} bytes."
    else:
        code, message = "BAD_REQUEST", encoded["diagnosis"]
    raise ContextError({"code": code, "message": message, "retryable": False})


def of_returned(output: object, max_bytes: int, noun: str = "output") -> Message:
    try:
        _check(output, max_bytes)
        text = json.dumps(output, allow_nan=False, ensure_ascii=False, separators=(",", ":"))
        size = len(text.encode())
        if size > max_bytes:
            raise _TooLarge(size - max_bytes)
        return {"status": "ok", "output_json": text}
    except _TooLarge as error:
        size = max_bytes + error.excess
        return {"status": "output_too_large", "bytes": size, "max_bytes": max_bytes}
    except RecursionError:
        diagnosis = f"The {noun} contains itself, or nests too deeply."
    except Exception as error:
        diagnosis = f"{error}. Convert it first."
    return {"status": "output_not_json", "diagnosis": diagnosis[:MAX_TEXT_LENGTH]}


def _check(value: object, room: int) -> int:
    """Refuses keys that `json` would change, and stops early if too large. Gives the room left."""
    room -= len(value) if isinstance(value, str) else 1
    if room < 0:
        raise _TooLarge(-room)
    if isinstance(value, dict):
        for key, item in value.items():
            if not isinstance(key, str):
                raise TypeError(f"A key of type {type(key).__name__} is not a JSON key")
            room = _check(item, room - len(key))
    elif isinstance(value, (list, tuple)):
        for item in value:
            room = _check(item, room)
    return room


def of_raised(error: BaseException, declared_codes: list[str]) -> Message:
    code = getattr(error, "code", None)
    if not isinstance(code, str) or code not in declared_codes:
        return {"status": "threw", "diagnosis": describe(error)}

    message = str(getattr(error, "message", error))[:MAX_TEXT_LENGTH]
    outcome: Message = {"status": "declared", "code": code, "message": message}
    delay = getattr(error, "retry_after_ms", None)
    if isinstance(delay, (int, float)) and 0 <= delay < math.inf:
        outcome["retry_after_ms"] = math.ceil(delay)
    return outcome


def describe(error: BaseException) -> str:
    """The error comes first as well as last, because a long diagnosis loses its end."""
    frames = error.__traceback__
    while frames and os.path.dirname(__file__) in frames.tb_frame.f_code.co_filename:
        frames = frames.tb_next
    summary = traceback.format_exception_only(type(error), error)[-1]
    lines = traceback.format_exception(type(error), error, frames, limit=-INNERMOST_FRAMES)
    return (summary + "".join(lines)).rstrip()[:MAX_TEXT_LENGTH]
