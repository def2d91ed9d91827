"""Follows a job, which goes on in the mesh whether or not this program does."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from dataclasses import replace
from threading import Event
from typing import TYPE_CHECKING, TypedDict

from .protocol import LONGEST_POLL_S, REPLY_GRACE_S
from .reply import Approval, Error, JsonObject, Reply, read_approval, read_reply

if TYPE_CHECKING:
    from typing_extensions import Unpack

RETRY_S = 0.5
# A reply that is younger than this need not be read again.
FRESH_S = 0.1
# A request that blocks cannot be interrupted, so a wait that may be stopped is made of short ones.
SHORT_POLL_S = 0.5
# Time for the user's answer to move the job on. After that it is sent again, if it was lost.
ANSWER_S = 1.0
REQUEST_TIMEOUT_S = 10.0

Sender = Callable[[str, JsonObject, float], Reply]
"""Sends an operation on behalf of one end user, with a timeout."""


class WaitOptions(TypedDict, total=False):
    wait: float | None
    """Seconds to wait for a job to end. The reply is then JOB_RUNNING. Default: no limit."""
    on_progress: Callable[[JsonObject], object] | None
    """Called with the job as the wait begins, and whenever it changes before it ends."""
    confirm: Callable[[Approval], bool] | None
    """Show the summary to the end user, and answer True only if they agree."""
    wait_for_operator: float | None
    """In seconds. Default: not at all, unless a job waits for the operator."""
    on_wait: Callable[[Approval], object] | None


def running_job_in(reply: Reply) -> JsonObject | None:
    return reply.error.job if reply.error and reply.error.code == "JOB_RUNNING" else None


def reply_of(job: JsonObject) -> Reply:
    """What a call to the job would be answered with now."""
    if "reply" in job:
        return read_reply(job["reply"])
    if "ended_at" in job:
        message = f"The job has ended, as {job['state']}. Only its own caller gets its reply."
        return _failure(Error("FORBIDDEN", message), job)
    message = f"{job['skill']} has not ended. It is the job {job['id']}."
    return _failure(Error("JOB_RUNNING", message), job)


class JobHandle:
    """Use the client's `start` or `job`."""

    def __init__(self, send: Sender, id: str, own: bool, known: Reply | None) -> None:
        self.id = id
        self._send = send
        self._which = {"id": id, "own": own}
        self._known = known
        self._fresh_until = _after(FRESH_S)

    def get(self) -> JsonObject:
        """The job as it is now."""
        job: JsonObject = self._send("jobs.get", self._which, REQUEST_TIMEOUT_S).unwrap()
        return job

    def cancel(self) -> JsonObject:
        """Asks it to stop. A workflow first undoes its steps, so `wait` tells how it ended."""
        job: JsonObject = self._send("jobs.cancel", self._which, REQUEST_TIMEOUT_S).unwrap()
        return job

    def wait(self, stop: Event | None = None, **options: Unpack[WaitOptions]) -> Reply:
        """Follows it to its end, through any outage of the mesh, and gives the reply to its call.

        The reply is JOB_RUNNING if the time is up, `stop` is set, or the user must confirm a step
        and there is no `confirm`. The job then goes on.
        """
        reply = self._current()
        job = running_job_in(reply)
        last = self._follow(job, _Wait(self._send, stop, options), options) if job else reply
        # Only the call's own reply says how it was matched to the job, as a repeat for example.
        meta = (self._known or reply).meta
        return replace(last, meta=meta if running_job_in(last) else meta | last.meta)

    def _current(self) -> Reply:
        known = self._known
        if known and (not running_job_in(known) or time.monotonic() < self._fresh_until):
            return known
        found = self._send("jobs.get", self._which, REQUEST_TIMEOUT_S)
        if found.error is None:
            return reply_of(found.output)
        return known if known and found.error.retryable else found

    def _follow(self, job: JsonObject, wait: _Wait, options: WaitOptions) -> Reply:
        shown = None
        while "ended_at" not in job:
            if job["after"] != shown and (on_progress := options.get("on_progress")):
                on_progress(job)
            shown = job["after"]
            if (seconds := wait.time_for(job)) <= 0:
                break
            request = {**self._which, "after": shown, "wait_ms": math.ceil(seconds * 1000)}
            polled = self._send("jobs.get", request, seconds + REPLY_GRACE_S)
            if polled.error is None:
                job = polled.output
            elif polled.error.retryable:
                time.sleep(RETRY_S)
            else:
                return _failure(polled.error, job)
        return reply_of(job)


class _Wait:
    """Decides how long one caller goes on waiting, and asks the user when the job needs them."""

    def __init__(self, send: Sender, stop: Event | None, options: WaitOptions) -> None:
        self._send = send
        self._stop = stop
        self._options = options
        self._deadline = _after(options.get("wait"))
        self._answers: dict[str, str] = {}
        self._operator_limits: dict[str, float] = {}

    def time_for(self, job: JsonObject) -> float:
        """Seconds to wait for the job's next change. Zero or less ends the wait."""
        if self._stop and self._stop.is_set():
            return 0
        limit = min(self._limit_for(job), self._deadline)
        return min(SHORT_POLL_S if self._stop else LONGEST_POLL_S, limit - time.monotonic())

    def _limit_for(self, job: JsonObject) -> float:
        approval = read_approval(job["approval"]) if "approval" in job else None
        if approval and (job.get("cancelling") or not self._is_pending(approval)):
            return math.inf
        if approval and approval.approver == "user":
            return _after(ANSWER_S) if self._confirm(approval) else -math.inf
        if not approval and job.get("waiting", {}).get("for") != "settlement":
            return math.inf

        request = approval.id if approval else job["waiting"]["since"]
        if request not in self._operator_limits:
            patience = self._options.get("wait_for_operator")
            self._operator_limits[request] = _after(patience)
            if approval and patience != 0 and (on_wait := self._options.get("on_wait")):
                on_wait(approval)
        return self._operator_limits[request]

    def _is_pending(self, approval: Approval) -> bool:
        """A job still shows an approval for a moment after it was decided."""
        found = self._send("approvals.get", {"id": approval.id}, REQUEST_TIMEOUT_S)
        return not found.ok or found.output["state"] == "pending"

    def _confirm(self, approval: Approval) -> bool:
        """False if the user cannot be asked, or may not answer in this way."""
        confirm = self._options.get("confirm")
        if not confirm:
            return False
        if approval.id not in self._answers:
            time_left = self._deadline - time.monotonic()
            self._answers[approval.id] = ask_user(confirm, approval)
            self._deadline = _after(max(time_left, ANSWER_S))
        error = self._send(self._answers[approval.id], {"id": approval.id}, REQUEST_TIMEOUT_S).error
        # A conflict means that it was decided elsewhere, or has expired.
        return error is None or error.retryable or error.code == "CONFLICT"


def ask_user(confirm: Callable[[Approval], bool], approval: Approval) -> str:
    """The operation that tells the mesh what the user has said."""
    # The answer "no" would be truthy.
    return "approvals.grant" if confirm(approval) is True else "approvals.deny"


def _after(seconds: float | None) -> float:
    return math.inf if seconds is None else time.monotonic() + seconds


def _failure(error: Error, job: JsonObject) -> Reply:
    about = {"skill": job["skill"], "version": job["version"]}
    meta = {"request_id": job["id"], "job_id": job["id"], **about}
    return Reply(meta, error=replace(error, job=job))
