"""What a model is told of a job."""

from __future__ import annotations

import json
import math

from .approval_text import how_to_get
from .job_tools import CANCEL_JOB, CHECK_JOB
from .reply import JsonObject


def explain_running(job: JsonObject) -> list[str]:
    approval = job.get("approval")
    check = f"call {CHECK_JOB} with {json.dumps({'job_id': job['id']}, separators=(',', ':'))}."
    if approval or job.get("waiting", {}).get("for") == "settlement":
        advice = f"You cannot do that for them. Tell the user. Later, {check}"
    else:
        advice = f"To wait for the result, {check}"
    return [
        (
            f"JOB_RUNNING: {job['skill']} has started, but it has NOT finished and has no result "
            "yet. Do not say that it is done or that it has failed, and do not start it again."
        ),
        _status_of(job),
        f"{advice} If the user no longer wants it, call {CANCEL_JOB}.",
        *([approval.get("redacted_summary", approval["summary"])] if approval else []),
    ]


def _status_of(job: JsonObject) -> str:
    waiting = job.get("waiting")
    if approval := job.get("approval"):
        return how_to_get(approval, "its next step")
    if waiting and waiting["for"] == "settlement":
        return f"An operator must look into it: {waiting['reason']}"
    if job.get("undoing"):
        return "It will not succeed, and is undoing its steps."
    if job.get("cancelling"):
        return "It was asked to stop, and has not stopped yet."
    if waiting:
        return f"It is waiting: {waiting['reason']}"
    if job["state"] == "queued":
        return "It is queued."
    progress = job["progress"]
    percent = math.floor(progress["fraction"] * 100)
    return f"Progress: {percent}%. {progress.get('message', '')}".strip()
