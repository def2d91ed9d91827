"""The mesh's skills as a model's tools."""

from __future__ import annotations

import hashlib
import json
import re
import uuid
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from .attachments import attachments_in
from .client import InvokeOptions, Skillbus, origin_of, wait_options_of
from .job_tools import CANCEL_JOB, CHECK_JOB, DEFINITIONS
from .jobs import reply_of
from .media import images_in, load_images, split_media
from .outcome import Status, status_of, text_of
from .reply import JsonObject, Reply, SkillbusError, local_failure
from .tool_calls import ToolCall, read_call
from .tool_messages import Answer

if TYPE_CHECKING:
    from typing_extensions import Unpack

ToolFormat = Literal["openai", "openai-responses", "anthropic", "gemini", "bedrock"]

# How long a tool call waits for a job before the model gets a handle.
JOB_WAIT_S = 15.0
MAX_REPAIRS = 2
OPENAI_MAX_TOOLS = 128
STOP_REPAIRING = "Do not try again. Tell the user what is wrong, and ask what they meant."
WRAPPED = re.compile(r'\s*\{\s*"input"\s*:(.*)\}\s*', re.DOTALL)


@dataclass(frozen=True)
class ToolResult:
    status: Status
    text: str
    reply: Reply
    message: JsonObject
    """`text` and the images, in the form in which the call's provider takes it back."""
    media: list[JsonObject]
    """The output's images and audio. `text` has a note in the place of each."""
    image_message: JsonObject | None
    """For Chat Completions, whose tool messages hold no image. Add it after the turn's last one."""
    attachments: list[JsonObject]
    """The output's files. The images among them are in `media` too."""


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
        if options.get("wait") is None:
            options["wait"] = JOB_WAIT_S
        options["wait_for_operator"] = options.get("wait_for_operator") or 0
        self._shown: dict[str, JsonObject] = {}

    def definitions(self, format: ToolFormat) -> list[JsonObject]:
        skills = self._client.list(names=self._names, domain=self._domain, tools=format)
        self._shown.update((skill["name"], skill) for skill in skills)
        for gap in self._gaps_in({skill["name"] for skill in skills}):
            warnings.warn(gap, stacklevel=2)
        tools = [skill["tool"]["definition"] for skill in skills]
        if any(skill.get("mode") == "job" for skill in skills):
            tools += json.loads(DEFINITIONS)[format]
        if format == "openai" and len(tools) > OPENAI_MAX_TOOLS:
            warnings.warn(
                f"OpenAI takes {OPENAI_MAX_TOOLS} tools in a request, and these are {len(tools)}. "
                "Offer fewer, by names or domain.",
                stacklevel=2,
            )
        return tools

    def run(self, call: Any, repair: Callable[[ToolResult, Any], Any] | None = None) -> ToolResult:
        """Answers a model's tool call. With `repair`, wrong arguments go back to it, twice at most."""
        first = latest = read_call(call)
        result = self._answer(first, first.id)
        status, text = result.status, result.text
        repairs = 0
        while repair and status == "invalid":
            call = repair(result, call) if repairs < MAX_REPAIRS else None
            if call is None or read_call(call).name != first.name:
                status, text = "needs_user", f"{text}\n{STOP_REPAIRING}"
                break
            repairs += 1
            latest = read_call(call)
            result = self._answer(latest, first.id)
            status, text = result.status, result.text

        # The conversation holds only the first call, so the model must be told which one this answers.
        if latest is not first:
            text = f"The arguments were changed to {latest.arguments}\n{text}"
        return _result_of(first, status, text, result.reply, result.media)

    def _gaps_in(self, offered: set[str]) -> list[str]:
        where = "" if self._domain is None else f" in the domain {self._domain!r}"
        cure = "Check the spelling, and the key's permissions."
        if self._names is None:
            return [f"This key sees no skill{where}. {cure}"] if where and not offered else []
        missing = [name for name in self._names if name not in offered]
        return [f"This key sees no skill named {name!r}{where}. {cure}" for name in missing]

    def _answer(self, call: ToolCall, call_id: str | None) -> ToolResult:
        # Some providers write the arguments of a call that has none as `null`.
        arguments = "{}" if call.arguments.strip() in ("", "null") else call.arguments.strip()
        options: InvokeOptions = {
            **self._options,
            "idempotency_key": None,
            "tool_call_id": _as_header(call_id),
            "approval_id": "own" if self._options.get("confirm") else "any",
        }
        reply = self._call(call.name, arguments, options)
        if ack_id := reply.meta.get("ack_id"):
            self._client.send("calls.acknowledge", ack_id=ack_id)
        _, media = split_media(reply.output)
        user, user_token = options.get("user"), options.get("user_token")
        read = partial(self._client.attachments.read, user=user, user_token=user_token)
        media += load_images(attachments_in(reply.output), read)
        return _result_of(call, status_of(reply, arguments), text_of(reply), reply, media)

    def _call(self, name: str, arguments: str, options: InvokeOptions) -> Reply:
        if name in (CHECK_JOB, CANCEL_JOB):
            return self._call_job_tool(name, arguments, options)
        if shown := self._shown.get(name):
            return self._invoke(shown, arguments, {**options, "fingerprint": shown["fingerprint"]})
        names = [name] if self._names is None or name in self._names else []
        listed = self._client.send("list", names=names, domain=self._domain, tools="openai")
        if not listed.ok:
            return listed
        if listed.output["skills"]:
            return self._invoke(listed.output["skills"][0], arguments, options)
        if self._names is None and self._domain is None:
            # The refusal is left to the mesh, which suggests names and records the attempt.
            return self._client.invoke_with_json(name, arguments, **options)
        return local_failure(
            "SKILL_NOT_FOUND", "No skill of that name is offered here. Use one that is."
        )

    def _call_job_tool(self, name: str, arguments: str, options: InvokeOptions) -> Reply:
        """A model chooses the id, so it gets only a job that this toolbox could have started."""
        job_id = _job_id_in(arguments)
        if job_id is None:
            return local_failure(
                "INVALID_INPUT", "job_id must be a string. Correct it and call again."
            )
        no_job = local_failure(
            "NOT_FOUND", "There is no such job. Use the job_id that JOB_RUNNING gave."
        )
        handle = partial(self._client.job, job_id, own=True, **origin_of(options))
        try:
            job = handle().get()
            if not self._includes(job["skill"], job["domain"]):
                return no_job
            if name == CANCEL_JOB:
                job = handle().cancel()
        except SkillbusError as refusal:
            is_unknown = refusal.code in ("NOT_FOUND", "BAD_REQUEST")
            return no_job if is_unknown else replace(no_job, error=refusal.error)
        return handle(known=reply_of(job)).wait(options.get("cancel"), **wait_options_of(options))

    def _includes(self, name: str, domain: str) -> bool:
        return (self._names is None or name in self._names) and self._domain in (None, domain)

    def _invoke(self, skill: JsonObject, arguments: str, options: InvokeOptions) -> Reply:
        name = skill["name"]
        text = _unwrapped(arguments) if skill["tool"]["wrapped"] else arguments
        reply = self._client.invoke_with_json(name, text, **options)
        if reply.error and reply.error.contract:
            self._shown.pop(name, None)
        return reply


def _result_of(
    call: ToolCall, status: Status, text: str, reply: Reply, media: list[JsonObject]
) -> ToolResult:
    answer = Answer(text, status != "ok", images_in(media))
    image_message = call.image_message_of(answer) if call.image_message_of else None
    return ToolResult(
        status,
        text,
        reply,
        call.message_of(answer),
        media,
        image_message,
        attachments_in(reply.output),
    )


def _job_id_in(arguments: str) -> str | None:
    try:
        job_id = json.loads(arguments)["job_id"]
    except (ValueError, RecursionError, KeyError, TypeError):
        return None
    return job_id if isinstance(job_id, str) else None


def _unwrapped(arguments: str) -> str:
    """The text is cut, not parsed and written again, so that no number is rounded."""
    match = WRAPPED.fullmatch(arguments)
    return match[1] if match else arguments


def _as_header(call_id: str | None) -> str:
    """Some providers give a call no id, and some give one that is too long for a header."""
    if not call_id:
        return str(uuid.uuid4())
    return hashlib.sha256(call_id.encode(errors="backslashreplace")).hexdigest()
