"""What a model is told of a reply."""

from __future__ import annotations

import json
import math
from dataclasses import asdict
from typing import Literal

from .approval_text import how_to_get, where_to_decide
from .job_text import explain_running
from .media import split_media
from .reply import Error, Reply

Status = Literal["ok", "invalid", "needs_user", "needs_approval", "running", "failed"]


def status_of(reply: Reply, arguments: str) -> Status:
    error = reply.error
    if error is None:
        return "ok"
    if error.code == "JOB_RUNNING":
        return "running"
    if error.approval:
        return "needs_approval"
    if error.connect_url:
        return "needs_user"
    if error.code == "INVALID_INPUT":
        return "needs_user" if _missing_values(error) else "invalid"
    return "invalid" if error.code == "BAD_REQUEST" and not _is_json(arguments) else "failed"


def text_of(reply: Reply) -> str:
    if reply.error:
        lines = _explain(reply.error)
    else:
        output, _ = split_media(reply.output)
        lines = [json.dumps(output, ensure_ascii=False, separators=(",", ":"))]
    if fallback := reply.meta.get("fallback"):
        age_ms = reply.meta.get("age_ms")
        age = "" if age_ms is None else f", and is {round(age_ms / 1000)} seconds old"
        notice = f"DEGRADED: This answer comes from a fallback {fallback['kind']}{age}."
        cause = f"The cause was {fallback['reason']}: {fallback['message']}"
        lines.insert(0, f"{notice} Tell the user so. {cause}")
    if reply.meta.get("deduplicated"):
        lines.append(_repeat_notice(reply))
    if "deprecated" in reply.meta:
        lines.append(f"This skill is deprecated: {json.dumps(reply.meta['deprecated'])}")
    return "\n".join(lines)


def _repeat_notice(reply: Reply) -> str:
    notice = "REPEAT: That is the outcome of your earlier, identical call. It did not run again."
    if "ack_id" in reply.meta:
        return f"{notice} If the user wants it done once more, make a new call."
    approval = reply.error.second_run if reply.error else None
    if not approval:
        return notice
    who = "the user" if approval.approver == "user" else "an operator"
    return (
        f"{notice} To run it anew, {who} must grant the approval {approval.id} "
        f"{where_to_decide(asdict(approval))}. Once that is done, make exactly the same call again."
    )


def _explain(error: Error) -> list[str]:
    if error.job and error.code == "JOB_RUNNING":
        return explain_running(error.job)
    if approval := error.approval:
        how = how_to_get(asdict(approval), "it")
        advice = (
            f"{error.code}: This has not run. {how} You cannot do that for them. Tell the user, "
            "and once it is granted, make exactly the same call again."
        )
        return [advice, approval.redacted_summary or approval.summary]
    if error.code == "IN_PROGRESS":
        advice = "This write is still running. Make the same call again to learn its outcome."
        return [f"{error.code}: {advice}"]
    lines = [f"{error.code}: {error.message}"]
    if error.connect_url:
        advice = (
            "Give the user this link, exactly as it is. Only they can use it. Once they say that "
            "they have connected their account, make the same call again."
        )
        return [*lines, advice, error.connect_url]
    if error.code == "OUTCOME_UNKNOWN":
        lines.append(
            "This tool keeps the key for you: exactly the same call asks again, and repeats "
            "nothing. Do not try with other arguments. Tell the user, and check with a skill that "
            "only reads if there is one."
        )
    if missing := _missing_values(error):
        lines.append(f"Do not guess {' or '.join(missing)}: ask the user.")
    if error.not_undone:
        lines.append("Tell the user which steps were not undone.")
    if error.contract:
        lines.append(f"The input is now {json.dumps(error.contract['input_schema'])}")
    if error.fallback_skill:
        lines.append(f"You may try {error.fallback_skill} instead.")
    if error.retry_after_ms is not None:
        lines.append(f"Wait {math.ceil(error.retry_after_ms / 1000)} s before trying again.")
    return lines


def _missing_values(error: Error) -> list[str]:
    return [detail["path"] for detail in error.details if detail.get("missing")]


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
