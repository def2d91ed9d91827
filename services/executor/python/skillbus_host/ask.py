"""Asks the executor something during a call. src/ipc/questions.ts lists the questions."""

from __future__ import annotations

import asyncio
import itertools
from concurrent.futures import Future
from typing import Any

from .channel import Message, send

_waiting: dict[int, Future[Any]] = {}
_numbers = itertools.count()


class ContextError(Exception):
    """The executor has refused, or the skill that was invoked has failed."""

    def __init__(self, error: Message) -> None:
        super().__init__(error["message"])
        self.code: str = error["code"]
        self.message: str = error["message"]
        self.retryable: bool = error["retryable"]
        self.retry_after_ms: int | None = error.get("retry_after_ms")


def ask(call_id: int, **question: object) -> Future[Any]:
    """The future fails with a `ContextError`. A call that has ended is refused everything."""
    number = next(_numbers)
    future = _waiting[number] = Future()
    # A running future cannot be cancelled, so it can always take its answer.
    future.set_running_or_notify_cancel()
    send(type="ask", id=call_id, number=number, question=question)
    return future


def wait_for(future: Future[Any]) -> Any:
    """Gives an awaitable to a coroutine, and the value itself to a plain function."""
    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:
        loop = None
    return asyncio.wrap_future(future, loop=loop) if loop else future.result()


def receive_answer(answer: Message) -> None:
    future = _waiting.pop(answer["number"])
    if "error" in answer:
        future.set_exception(ContextError(answer["error"]))
    else:
        future.set_result(answer.get("value"))
