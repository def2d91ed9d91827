"""The mesh's skills as a model's tools."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from .client import InvokeOptions, Skillbus
from .outcome import Status, status_of, text_of
from .reply import JsonObject, Reply, local_failure
from .tool_calls import ToolCall, read_call

if TYPE_CHECKING:
    from typing_extensions import Unpack

ToolFormat = Literal["openai", "openai-responses", "anthropic", "gemini"]

MAX_REPAIRS = 2
STOP_REPAIRING = "Do not try again. Tell the user what is wrong, and ask what they meant."
WRAPPED = re.compile(r'\s*\{\s*"input"\s*:(.*)\}\s*', re.DOTALL)


@dataclass(frozen=True)
class ToolResult:
    status: Status
    text: str
    reply: Reply
    message: JsonObject
    """`text`, in the form in which the call's provider takes it back."""


class Toolbox:
    """Make one for each conversation."""

    def __init__(
        self,
        client: Skillbus,
        names: Sequence[str] | None = None,
        domain: str | None = None,
        **options: Unpack[InvokeOptions],
    ) -> None:
        self._client = client
        self._names = None if names is None else list(names)
        self._domain = domain
        self._options = options
        self._shown: dict[str, JsonObject] = {}
        # A model cannot resend an idempotency key, so its repeat of an unsettled write gets the same.
        self._open_writes: dict[tuple[str, str], str] = {}

    def definitions(self, format: ToolFormat) -> list[JsonObject]:
        skills = self._client.list(names=self._names, domain=self._domain, tools=format)
        self._shown.update((skill["name"], skill) for skill in skills)
        return [skill["tool"]["definition"] for skill in skills]

    def run(self, call: Any, repair: Callable[[ToolResult, Any], Any] | None = None) -> ToolResult:
        """Answers a model's tool call. With `repair`, wrong arguments go back to it, twice at most."""
        first = latest = read_call(call)
        result = self._answer(first)
        status, text = result.status, result.text
        repairs = 0
        while repair and status == "invalid":
            call = repair(result, call) if repairs < MAX_REPAIRS else None
            if call is None or read_call(call).name != first.name:
                status, text = "needs_user", f"{text}\n{STOP_REPAIRING}"
                break
            repairs += 1
            latest = read_call(call)
            result = self._answer(latest)
            status, text = result.status, result.text

        # The conversation holds only the first call, so the model must be told which one this answers.
        if latest is not first:
            text = f"The arguments were changed to {latest.arguments}\n{text}"
        return ToolResult(status, text, result.reply, first.answer(text, status != "ok"))

    def _answer(self, call: ToolCall) -> ToolResult:
        arguments = call.arguments.strip() or "{}"
        reply = self._call(call.name, arguments)
        text = text_of(reply)
        return ToolResult(status_of(reply, arguments), text, reply, call.answer(text, not reply.ok))

    def _call(self, name: str, arguments: str) -> Reply:
        if shown := self._shown.get(name):
            return self._invoke(shown, arguments, shown["fingerprint"])
        names = [name] if self._names is None or name in self._names else []
        listed = self._client.send("list", names=names, domain=self._domain, tools="openai")
        if not listed.ok:
            return listed
        if listed.output["skills"]:
            return self._invoke(listed.output["skills"][0], arguments, None)
        if self._names is None and self._domain is None:
            # The refusal is left to the mesh, which suggests names and records the attempt.
            return self._client.invoke_with_json(name, arguments, **self._options)
        return local_failure(
            "SKILL_NOT_FOUND", "No skill of that name is offered here. Use one that is."
        )

    def _invoke(self, skill: JsonObject, arguments: str, fingerprint: str | None) -> Reply:
        name = skill["name"]
        text = _unwrapped(arguments) if skill["tool"]["wrapped"] else arguments
        identity = (name, _canonical(text))
        options: InvokeOptions = {
            **self._options,
            "fingerprint": fingerprint,
            "approval_id": "any",
            "idempotency_key": self._open_writes.get(identity),
        }
        reply = self._client.invoke_with_json(name, text, **options)

        key = reply.meta.get("idempotency_key")
        if key and not reply.ok and not reply.meta.get("settled"):
            self._open_writes[identity] = key
        else:
            self._open_writes.pop(identity, None)
        if reply.error and reply.error.contract:
            self._shown.pop(name, None)
        return reply


def _unwrapped(arguments: str) -> str:
    """The text is cut, not parsed and written again, so that no number is rounded."""
    match = WRAPPED.fullmatch(arguments)
    return match[1] if match else arguments


def _canonical(text: str) -> str:
    try:
        return json.dumps(json.loads(text), sort_keys=True)
    except (ValueError, RecursionError):
        return text
