"""The envelope in which every operation answers."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar

from .protocol import RETRYABLE_CODES

JsonObject = dict[str, Any]
_Record = TypeVar("_Record", "Approval", "Error")


@dataclass(frozen=True)
class Approval:
    id: str
    approver: Literal["user", "operator"]
    summary: str = field(repr=False)
    """For the person who is asked. A user's has the input's sensitive values."""
    expires_at: str
    redacted_summary: str | None = None
    """For logs and for the model. Present only if `summary` has sensitive values."""
    confirm_url: str | None = None
    """For a verified user: the page on which they, and nobody else, can confirm it."""
    earlier: list[JsonObject] = field(default_factory=list)
    """The approvals that this call has had already, in order. This one stands for them too."""


@dataclass(frozen=True)
class Error:
    code: str
    message: str
    retryable: bool = False
    details: list[JsonObject] = field(default_factory=list)
    retry_after_ms: int | None = None
    suggestions: list[str] = field(default_factory=list)
    fallback_skill: str | None = None
    replacement: str | None = None
    approval: Approval | None = None
    contract: JsonObject | None = None
    second_run: Approval | None = None
    """With the repeat of a write that had no clear answer: what to grant to run it anew."""
    connect_url: str | None = field(default=None, repr=False)
    """With CONNECTION_REQUIRED: the link at which the end user, and nobody else, connects."""
    job: JsonObject | None = None
    """With JOB_RUNNING: the job, as `jobs.get` gives it."""
    undone: list[str] = field(default_factory=list)
    """For a workflow that failed or was cancelled: the steps that were undone, last first."""
    not_undone: list[JsonObject] = field(default_factory=list)
    """For such a workflow: each `step` that still has its effect, with the `reason`."""


class SkillbusError(Exception):
    def __init__(self, error: Error) -> None:
        super().__init__(error)
        self.error = error
        self.code = error.code

    def __str__(self) -> str:
        return f"{self.code}: {self.error.message}"


@dataclass(frozen=True)
class Reply:
    meta: JsonObject
    output: Any = None
    error: Error | None = None

    @property
    def ok(self) -> bool:
        return self.error is None

    def unwrap(self) -> Any:
        """The output. Raises SkillbusError if there is none."""
        if self.error:
            raise SkillbusError(self.error)
        return self.output


def read_reply(envelope: JsonObject) -> Reply:
    if envelope["ok"]:
        return Reply(envelope["meta"], output=envelope.get("output"))
    error = envelope["error"]
    approvals = {
        name: read_approval(error[name]) for name in ("approval", "second_run") if name in error
    }
    return Reply(envelope["meta"], error=_known(Error, {**error, **approvals}))


def read_approval(values: JsonObject) -> Approval:
    return _known(Approval, values)


def local_failure(code: str, message: str) -> Reply:
    """A failure that the mesh never saw, and so has no request id or audit record for."""
    error = Error(code, message, retryable=code in RETRYABLE_CODES)
    return Reply({"request_id": "", "recorded": False}, error=error)


def _known(record: type[_Record], values: JsonObject) -> _Record:
    """A newer mesh may send more fields."""
    return record(
        **{each.name: values[each.name] for each in fields(record) if each.name in values}
    )
