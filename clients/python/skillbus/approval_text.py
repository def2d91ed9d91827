"""Tells a model who must decide on an approval, and where."""

from .reply import JsonObject


def how_to_get(approval: JsonObject, subject: str) -> str:
    who = "The user must confirm" if approval["approver"] == "user" else "An operator must approve"
    return f"{who} {subject} {where_to_decide(approval)}, as the approval {approval['id']}."


def where_to_decide(approval: JsonObject) -> str:
    link = approval.get("confirm_url")
    return f"at {link} (give them that link)" if link else "outside this conversation"
