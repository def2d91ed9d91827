"""The operations that an agent needs."""

from __future__ import annotations

import json
import os
import re
import time
import uuid
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from threading import Event
from typing import TYPE_CHECKING, Any, TypedDict, cast
from urllib.parse import quote

from .attachments import Attachments
from .channel import HttpChannel, Request
from .delivery import Policy, deliver
from .jobs import JobHandle, WaitOptions, ask_user, reply_of, running_job_in
from .protocol import HEADERS, LONGEST_POLL_S, REPEATABLE
from .reply import Approval, Error, JsonObject, Reply, SkillbusError, local_failure

if TYPE_CHECKING:
    from typing_extensions import Unpack

DEFAULT_URL = "http://127.0.0.1:8080"
CONTROL_TIMEOUT_S = 45.0
CANCEL_TIMEOUT_S = 1.0
# How long a cancelled job has to stop and undo its steps before its caller is answered anyway.
JOB_STOP_S = 5.0


class Origin(TypedDict, total=False):
    user: str | None
    """The end user. Your program sets it, never the model."""
    user_token: str | None
    """The end user's own token from your identity provider, in place of `user`."""
    conversation: str | None


class InvokeOptions(Origin, WaitOptions, total=False):
    version: str | None
    fingerprint: str | None
    idempotency_key: str | None
    tool_call_id: str | None
    """Set for a call that a model asked for: the mesh then tells a repeated write by its input."""
    approval_id: str | None
    traceparent: str | None
    timeout: float | None
    """In seconds. Default: the time that the skill's contract allows. A job goes on after it."""
    confirm_second_run: Callable[[Approval], bool] | None
    """Like `confirm`, when a model repeats a write that had no clear answer."""
    cancel: Event | None
    """Set it, from another thread or from `on_progress`, to cancel a job."""


class Skillbus:
    """Holds no connection, and can be shared between threads."""

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        patience: float = 2.0,
        user_token: str | None = None,
    ) -> None:
        key = (key or os.environ.get("SKILLBUS_KEY", "")).strip()
        if not re.fullmatch(r"sb_[^_\s]+_\S+", key):
            cause = "The key does not read sb_<id>_<secret>" if key else "No key was given"
            cure = "Set SKILLBUS_KEY to a key of this mesh."
            raise SkillbusError(Error("UNAUTHENTICATED", f"{cause}. {cure}"))
        self._channel = HttpChannel((url or os.environ.get("SKILLBUS_URL", DEFAULT_URL)).strip())
        self._headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        if user_token := (user_token or os.environ.get("SKILLBUS_USER_TOKEN", "")).strip():
            self._headers[HEADERS["user_token"]] = user_token
        self._patience = patience
        self._known_reads: set[tuple[str, str | None]] = set()
        self.attachments = Attachments(self._send)

    def invoke(self, name: str, input: Any = ..., **options: Unpack[InvokeOptions]) -> Reply:
        """Calls a skill, and follows a job to its end.

        A failure is a reply, not an exception, as it is written for the model.
        """
        return self.invoke_with_json(name, _input_text(input), **options)

    def invoke_with_json(self, name: str, text: str, **options: Unpack[InvokeOptions]) -> Reply:
        """Like `invoke`, for input that is JSON text already, as a model's tool call is."""
        reply, sent_at = self._call_with_approvals(name, text, options)
        job = running_job_in(reply)
        return self._follow(job["id"], reply, sent_at, options) if job else reply

    def start(self, name: str, input: Any = ..., **options: Unpack[InvokeOptions]) -> JobHandle:
        """Starts a job without waiting for it. Raises SkillbusError if the call is refused."""
        reply, _ = self._call_with_approvals(name, _input_text(input), {**options, "wait": 0})
        job = running_job_in(reply)
        job_id = job["id"] if job else reply.meta.get("job_id")
        if job_id is None:
            reply.unwrap()
        return self.job(job_id or reply.meta["request_id"], known=reply, **origin_of(options))

    def job(
        self, id: str, *, own: bool = False, known: Reply | None = None, **origin: Unpack[Origin]
    ) -> JobHandle:
        """A job that was started earlier. With `own`, only one of this very caller and end user."""
        _refuse_unknown(origin, Origin.__optional_keys__)
        return JobHandle(partial(self._send, origin=origin), id, own, known)

    def send(self, operation: str, **request: Any) -> Reply:
        """Any other operation, answered in its envelope."""
        return self._send(operation, request, CONTROL_TIMEOUT_S)

    def search(self, query: str, limit: int | None = None, domain: str | None = None) -> JsonObject:
        return self._request("search", query=query, limit=limit, domain=domain)

    def describe(self, name: str, version: str | None = None) -> JsonObject:
        return self._request("describe", name=name, version=version)

    def receipt(self, request_id: str, **origin: Unpack[Origin]) -> JsonObject:
        _refuse_unknown(origin, Origin.__optional_keys__)
        reply = self._send("receipt", {"request_id": request_id}, CONTROL_TIMEOUT_S, origin)
        receipt: JsonObject = reply.unwrap()
        return receipt

    def list(self, **filters: Any) -> list[JsonObject]:
        """Every skill that this key may see, from all pages."""
        page = self._request("list", **filters, limit=1000)
        skills = [*page["skills"]]
        while "next" in page:
            page = self._request("list", **filters, limit=1000, after=page["next"])
            skills += page["skills"]
        return skills

    def _send(
        self, operation: str, request: JsonObject, timeout: float, origin: Origin | None = None
    ) -> Reply:
        path = "/v1/" + quote(operation.replace(".", "/"))
        repeatable = operation in REPEATABLE
        policy = Policy(timeout, repeatable, not repeatable, self._patience)
        headers = {**self._headers, **_headers_of(origin or {})}
        return deliver(self._channel, Request(path, headers, json.dumps(request)), policy)

    def _request(self, operation: str, **request: Any) -> JsonObject:
        output: JsonObject = self.send(operation, **request).unwrap()
        return output

    def _call_with_approvals(
        self, name: str, text: str, options: InvokeOptions
    ) -> tuple[Reply, float]:
        """Calls, and again after each decision. Also gives the time of the last call."""
        _refuse_unknown(options, InvokeOptions.__optional_keys__)
        if options.get("idempotency_key") is None:
            options["idempotency_key"] = str(uuid.uuid4())
        sent_at = time.monotonic()
        reply = self._call(name, text, options)
        while reply.error and (decided := self._seek_decision(reply.error, options)):
            sent_at = time.monotonic()
            reply = self._call(name, text, {**options, "approval_id": decided.id})
            if not _asks_for_next(reply, decided):
                break
        return reply, sent_at

    def _follow(self, job_id: str, known: Reply, sent_at: float, options: InvokeOptions) -> Reply:
        waiting = wait_options_of(options)
        limits = [
            each for each in (options.get("timeout"), options.get("wait")) if each is not None
        ]
        waiting["wait"] = sent_at + min(limits) - time.monotonic() if limits else None
        origin, cancel = origin_of(options), options.get("cancel")
        reply = self.job(job_id, known=known, **origin).wait(cancel, **waiting)
        job = running_job_in(reply)
        if not (job and cancel and cancel.is_set()):
            return reply

        cancelled = self._send("jobs.cancel", {"id": job_id}, CONTROL_TIMEOUT_S, origin)
        if cancelled.error:
            return replace(cancelled, error=replace(cancelled.error, job=job))
        stopping = self.job(job_id, known=reply_of(cancelled.output), **origin)
        return stopping.wait(wait=JOB_STOP_S, on_progress=options.get("on_progress"))

    def _call(self, name: str, text: str, options: InvokeOptions) -> Reply:
        # A model chooses the name, so it must never be able to reshape the request.
        if not re.fullmatch(r"[\w-]{1,200}", name):
            cure = f"No skill is named {name[:80]!r}. Use a name from the list."
            return local_failure("SKILL_NOT_FOUND", cure)
        headers = _headers_of(options)
        if _needs_job_at_once(options):
            headers[HEADERS["wait_ms"]] = "0"
        target = (name, options.get("version"))
        call_id = None
        if options.get("tool_call_id") and target not in self._known_reads:
            headers[HEADERS["call_id"]] = call_id = str(uuid.uuid4())
        reply = deliver(
            self._channel,
            Request(f"/v1/invoke/{quote(name)}", {**self._headers, **headers}, text),
            Policy(options.get("timeout"), True, target not in self._known_reads, self._patience),
        )
        # A lost copy may wait in a paused router. It must not start once the model's repeat has run.
        is_unknown = reply.error is not None and reply.error.code == "OUTCOME_UNKNOWN"
        if is_unknown and call_id and "idempotency_key" not in reply.meta:
            self._send("calls.cancel", {"call_id": call_id}, CANCEL_TIMEOUT_S)

        if reply.meta.get("effect") == "read":
            self._known_reads.add(target)
        elif "effect" in reply.meta:
            self._known_reads.discard(target)
        if target not in self._known_reads:
            reply.meta.setdefault("idempotency_key", options["idempotency_key"])
        return reply

    def _seek_decision(self, error: Error, options: InvokeOptions) -> Approval | None:
        """The approval that it asks for, once decided either way. The call then tells which."""
        if error.second_run:
            confirm = options.get("confirm_second_run")
            options = {**options, "confirm": confirm, "wait_for_operator": None}
        approval = error.approval or error.second_run
        return approval if approval and self._is_decided(approval, options) else None

    def _is_decided(self, approval: Approval, options: InvokeOptions) -> bool:
        origin = origin_of(options)
        if approval.approver == "user":
            confirm = options.get("confirm")
            if not confirm:
                return False
            answer = ask_user(confirm, approval)
            return self._send(answer, {"id": approval.id}, CONTROL_TIMEOUT_S, origin).ok
        wait = options.get("wait_for_operator")
        if not wait:
            return False
        if on_wait := options.get("on_wait"):
            on_wait(approval)
        return self._wait_for_decision(approval.id, time.monotonic() + wait, origin)

    def _wait_for_decision(self, approval_id: str, deadline: float, origin: Origin) -> bool:
        after = None
        while (left := deadline - time.monotonic()) > 0:
            wait_ms = round(min(left, LONGEST_POLL_S) * 1000)
            request = {"id": approval_id, "after": after, "wait_ms": wait_ms}
            reply = self._send("approvals.follow", request, CONTROL_TIMEOUT_S, origin)
            if reply.error is None:
                if reply.output["pending"] == 0:
                    return True
                after = reply.output["after"]
            elif reply.error.retryable:
                time.sleep(1)
            else:
                return False
        return False


def _asks_for_next(reply: Reply, decided: Approval) -> bool:
    """Whether the call got past that approval, and now needs the next of its contract."""
    approval = reply.error.approval if reply.error else None
    return approval is not None and any(each["id"] == decided.id for each in approval.earlier)


def origin_of(options: InvokeOptions) -> Origin:
    return cast(Origin, _only(options, Origin.__optional_keys__))


def wait_options_of(options: InvokeOptions) -> WaitOptions:
    return cast(WaitOptions, _only(options, WaitOptions.__optional_keys__))


def _only(options: Mapping[str, object], names: frozenset[str]) -> dict[str, object]:
    return {name: value for name, value in options.items() if name in names}


def _refuse_unknown(options: Mapping[str, object], names: frozenset[str]) -> None:
    """A misspelt `user` or `idempotency_key` must not go unnoticed."""
    if unknown := options.keys() - names:
        raise TypeError(f"There is no option named {', '.join(sorted(unknown))}.")


def _input_text(input: Any) -> str:
    return json.dumps({} if input is ... else input, ensure_ascii=False)


def _headers_of(options: Mapping[str, object]) -> dict[str, str]:
    given = {header: options.get(option) for option, header in HEADERS.items()}
    return {header: str(value) for header, value in given.items() if value is not None}


def _needs_job_at_once(options: InvokeOptions) -> bool:
    """Only a caller that just waits for a job's end can do without its id at first."""
    return any(options.get(name) is not None for name in {*WaitOptions.__optional_keys__, "cancel"})
