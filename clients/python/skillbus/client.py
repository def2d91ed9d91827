"""The operations that an agent needs."""

from __future__ import annotations

import json
import os
import re
import time
import uuid
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypedDict
from urllib.parse import quote

from .channel import HttpChannel, Request
from .delivery import Policy, deliver
from .protocol import HEADERS, LONGEST_POLL_S, REPEATABLE
from .reply import Approval, Error, JsonObject, Reply, SkillbusError, local_failure

if TYPE_CHECKING:
    from typing_extensions import Unpack

DEFAULT_URL = "http://127.0.0.1:8080"
CONTROL_TIMEOUT_S = 45.0
CANCEL_TIMEOUT_S = 1.0


class InvokeOptions(TypedDict, total=False):
    user: str | None
    """The end user. Your program sets it, never the model."""
    conversation: str | None
    version: str | None
    fingerprint: str | None
    idempotency_key: str | None
    tool_call_id: str | None
    """Set for a call that a model asked for: the mesh then tells a repeated write by its input."""
    approval_id: str | None
    traceparent: str | None
    timeout: float | None
    """In seconds. Default: the time that the skill's contract allows."""
    confirm: Callable[[Approval], bool] | None
    """Show the summary to the end user, and answer True only if they agree."""
    confirm_second_run: Callable[[Approval], bool] | None
    """Like `confirm`, when a model repeats a write that had no clear answer."""
    wait_for_operator: float | None
    """In seconds. Default: not at all."""
    on_wait: Callable[[Approval], object] | None


class Skillbus:
    """Holds no connection, and can be shared between threads."""

    def __init__(
        self, url: str | None = None, key: str | None = None, patience: float = 2.0
    ) -> None:
        key = (key or os.environ.get("SKILLBUS_KEY", "")).strip()
        if not re.fullmatch(r"sb_[^_\s]+_\S+", key):
            cause = "The key does not read sb_<id>_<secret>" if key else "No key was given"
            cure = "Set SKILLBUS_KEY to a key of this mesh."
            raise SkillbusError(Error("UNAUTHENTICATED", f"{cause}. {cure}"))
        self._channel = HttpChannel((url or os.environ.get("SKILLBUS_URL", DEFAULT_URL)).strip())
        self._headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        self._patience = patience
        self._known_reads: set[tuple[str, str | None]] = set()

    def invoke(self, name: str, input: Any = ..., **options: Unpack[InvokeOptions]) -> Reply:
        """Calls a skill. A failure is a reply, not an exception, as it is written for the model."""
        text = json.dumps({} if input is ... else input, ensure_ascii=False)
        return self.invoke_with_json(name, text, **options)

    def invoke_with_json(self, name: str, text: str, **options: Unpack[InvokeOptions]) -> Reply:
        """Like `invoke`, for input that is JSON text already, as a model's tool call is."""
        # A misspelt `user` or `idempotency_key` must not go unnoticed.
        if unknown := options.keys() - InvokeOptions.__optional_keys__:
            raise TypeError(f"There is no option named {', '.join(sorted(unknown))}.")
        if options.get("idempotency_key") is None:
            options["idempotency_key"] = str(uuid.uuid4())
        reply = self._call(name, text, options)
        while reply.error and (decided := self._seek_decision(reply.error, options)):
            reply = self._call(name, text, {**options, "approval_id": decided.id})
            if not _asks_for_next(reply, decided):
                break
        return reply

    def send(self, operation: str, **request: Any) -> Reply:
        """Any other operation, answered in its envelope."""
        return self._send(operation, request, CONTROL_TIMEOUT_S)

    def search(self, query: str, limit: int | None = None, domain: str | None = None) -> JsonObject:
        return self._request("search", query=query, limit=limit, domain=domain)

    def describe(self, name: str, version: str | None = None) -> JsonObject:
        return self._request("describe", name=name, version=version)

    def receipt(self, request_id: str) -> JsonObject:
        return self._request("receipt", request_id=request_id)

    def list(self, **filters: Any) -> list[JsonObject]:
        """Every skill that this key may see, from all pages."""
        page = self._request("list", **filters, limit=1000)
        skills = [*page["skills"]]
        while "next" in page:
            page = self._request("list", **filters, limit=1000, after=page["next"])
            skills += page["skills"]
        return skills

    def _send(self, operation: str, request: JsonObject, timeout: float) -> Reply:
        path = "/v1/" + quote(operation.replace(".", "/"))
        repeatable = operation in REPEATABLE
        policy = Policy(timeout, repeatable, not repeatable, self._patience)
        return deliver(self._channel, Request(path, self._headers, json.dumps(request)), policy)

    def _request(self, operation: str, **request: Any) -> JsonObject:
        output: JsonObject = self.send(operation, **request).unwrap()
        return output

    def _call(self, name: str, text: str, options: InvokeOptions) -> Reply:
        # A model chooses the name, so it must never be able to reshape the request.
        if not re.fullmatch(r"[\w-]{1,200}", name):
            cure = f"No skill is named {name[:80]!r}. Use a name from the list."
            return local_failure("SKILL_NOT_FOUND", cure)
        given = {header: options.get(option) for option, header in HEADERS.items()}
        headers = {header: str(value) for header, value in given.items() if value is not None}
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
            options = {"confirm": options.get("confirm_second_run")}
        approval = error.approval or error.second_run
        return approval if approval and self._is_decided(approval, options) else None

    def _is_decided(self, approval: Approval, options: InvokeOptions) -> bool:
        if approval.approver == "user":
            confirm = options.get("confirm")
            if not confirm:
                return False
            # The answer "no" would be truthy.
            decision = "grant" if confirm(approval) is True else "deny"
            return self.send(f"approvals.{decision}", id=approval.id).ok
        wait = options.get("wait_for_operator")
        if not wait:
            return False
        if on_wait := options.get("on_wait"):
            on_wait(approval)
        return self._wait_for_decision(approval.id, time.monotonic() + wait)

    def _wait_for_decision(self, approval_id: str, deadline: float) -> bool:
        after = None
        while (left := deadline - time.monotonic()) > 0:
            wait_ms = round(min(left, LONGEST_POLL_S) * 1000)
            reply = self.send("approvals.follow", id=approval_id, after=after, wait_ms=wait_ms)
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
