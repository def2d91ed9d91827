"""Sends a request, and again where that is safe, until there is one reply that is true."""

from __future__ import annotations

import random
import re
import time
from dataclasses import dataclass, replace

from . import protocol
from .channel import HttpChannel, Request, Unheard
from .protocol import HEADERS, MAX_BODY_BYTES, MAX_HEADER_LENGTH, MAX_TIMEOUT_S
from .reply import Reply, local_failure


@dataclass(frozen=True)
class Policy:
    timeout: float | None
    repeatable: bool
    may_write: bool
    patience: float


def deliver(channel: HttpChannel, request: Request, policy: Policy) -> Reply:
    if refusal := _refuse_unsendable(request):
        return refusal
    deadline = time.monotonic() + (MAX_TIMEOUT_S if policy.timeout is None else policy.timeout)
    give_up_at: float | None = None
    losses = 0
    pause = protocol.FIRST_PAUSE_S

    while True:
        remaining = max(0.001, deadline - time.monotonic())
        timed = request if policy.timeout is None else _with_timeout(request, remaining)
        exchange = channel.exchange(timed, remaining + protocol.REPLY_GRACE_S)

        if isinstance(exchange, Reply):
            # A write in progress is then our own earlier copy, whose outcome we want.
            if not (losses and exchange.error and exchange.error.code == "IN_PROGRESS"):
                return _truthful(exchange, losses, policy)
            failure, give_up_at = exchange, None
        elif isinstance(exchange, Unheard):
            cause = f"The request was not sent: {exchange.cause}."
            failure = local_failure("UNAVAILABLE", cause)
            give_up_at = give_up_at or time.monotonic() + policy.patience
        else:
            losses += 1
            failure, give_up_at = _no_reply(policy), None
            if losses >= protocol.MAX_LOSSES or not policy.repeatable:
                return failure

        wait = pause * random.uniform(0.5, 1)
        if time.monotonic() + wait >= min(deadline, give_up_at or deadline):
            return _truthful(failure, losses, policy)
        time.sleep(wait)
        pause = min(protocol.LONGEST_PAUSE_S, pause * 2)


def _refuse_unsendable(request: Request) -> Reply | None:
    # The gateway closes the connection on a longer body, which would look like a lost reply.
    if len(request.body.encode(errors="replace")) > MAX_BODY_BYTES:
        return local_failure(
            "TOO_LARGE", "The input is over 8 MiB, which no mesh takes. Send less."
        )
    for name, value in request.headers.items():
        is_token = name == HEADERS["user_token"]
        max_length = protocol.MAX_USER_TOKEN_LENGTH if is_token else MAX_HEADER_LENGTH
        if fault := _fault_in_header(value, max_length):
            return local_failure("BAD_REQUEST", f"The {name} header {fault}.")
    return None


def _fault_in_header(value: str, max_length: int) -> str | None:
    """A value that cannot arrive exactly is refused, since two users' ids could then become one."""
    if not 0 < len(value) <= max_length or re.search(r"[\x00-\x1f\x7f]", value):
        return f"must be one line of 1 to {max_length} characters"
    if re.search(r"[\ud800-\udfff]", value):
        return "holds a lone surrogate, which UTF-8 cannot carry"
    return None if value.strip() == value else "must not start or end with white space"


def _with_timeout(request: Request, seconds: float) -> Request:
    timeout = {HEADERS["timeout_ms"]: str(round(seconds * 1000))}
    return replace(request, headers={**request.headers, **timeout})


def _truthful(reply: Reply, losses: int, policy: Policy) -> Reply:
    """After a copy was lost, a refusal speaks only for the copy that was refused."""
    is_final = reply.ok or reply.meta.get("effect") == "read" or reply.meta.get("settled")
    # Every copy leads to the same job.
    is_job = "job_id" in reply.meta or (reply.error and reply.error.job)
    if is_final or is_job or not losses or not policy.may_write:
        return reply
    return replace(_no_reply(policy), meta=reply.meta)


def _no_reply(policy: Policy) -> Reply:
    if not policy.may_write:
        return local_failure("TIMEOUT", "No reply came in time. It is safe to try again.")
    return local_failure(
        "OUTCOME_UNKNOWN",
        "No reply came, and the request may have taken effect. "
        "Ask again with the same idempotency key to learn the outcome.",
    )
