"""Run by layered-approvals.test.ts, which starts the mesh."""

import os

from skillbus import Approval, Skillbus, Toolbox

client = Skillbus()
operator = Skillbus(key=os.environ["OPERATOR_KEY"])
asked: list[str] = []


def confirm(approval: Approval) -> bool:
    asked.append(approval.approver)
    return True


def grant(approval: Approval) -> None:
    asked.append(approval.approver)
    operator.send("approvals.grant", id=approval.id).unwrap()


refund = {"amount": 900, "note": "python"}
client.invoke("refund", refund, confirm=confirm, wait_for_operator=30, on_wait=grant).unwrap()

toolbox = Toolbox(client, confirm=confirm)
call = {"type": "tool_use", "name": "refund", "input": {**refund, "note": "python-toolbox"}}
error = toolbox.run({**call, "id": "a"}).reply.error
assert error and error.approval
toolbox.run({**call, "id": "b"})
grant(error.approval)
toolbox.run({**call, "id": "c"}).reply.unwrap()
print(*asked)
