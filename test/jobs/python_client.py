"""Run by doors.test.ts, which starts the mesh."""

import json
import os
import re
import threading
import unittest
import uuid
from http.client import HTTPConnection
from urllib.parse import urlsplit

from skillbus import Skillbus, SkillbusError, Toolbox

client = Skillbus()
admin = Skillbus(key=os.environ["ADMIN_KEY"])


def new_input():
    return {"gate": str(uuid.uuid4())}


def open_gate(input):
    connection = HTTPConnection(urlsplit(os.environ["UPSTREAM_URL"]).netloc)
    connection.request("GET", f"/open/{input['gate']}")
    connection.getresponse().read()
    connection.close()


def run(toolbox, name, input):
    return toolbox.run({"type": "tool_use", "id": str(uuid.uuid4()), "name": name, "input": input})


def handle_in(result):
    return json.loads(re.search(r'\{"job_id":.*?\}', result.text)[0])


class Client(unittest.TestCase):
    def test_follows_a_job_to_its_end_with_its_progress(self):
        input = new_input()

        def on_progress(job):
            if job["progress"] == {"fraction": 0.4, "message": "Reading orders"}:
                open_gate(input)

        self.assertEqual(client.invoke("report", input, on_progress=on_progress).output, input)

    def test_cancels_the_job_when_its_event_is_set(self):
        cancel = threading.Event()
        reply = client.invoke(
            "report", new_input(), cancel=cancel, on_progress=lambda _: cancel.set()
        )
        self.assertEqual(client.job(reply.meta["job_id"]).wait().error.code, "CALL_CANCELLED")

    def test_starts_a_job_and_picks_it_up_later(self):
        input = new_input()
        job_id = client.start("send", input, user="ada").id
        self.assertEqual(client.job(job_id).wait(wait=0.1).error.job["id"], job_id)
        self.assertEqual(client.job(job_id, user="bob").wait().error.code, "NOT_FOUND")
        open_gate(input)
        self.assertEqual(client.job(job_id, user="ada").wait().output, input)

    def test_raises_if_a_start_is_refused(self):
        with self.assertRaisesRegex(SkillbusError, "INVALID_INPUT"):
            client.start("report", {})

    def test_asks_the_user_once_for_a_step(self):
        asked = []
        reply = client.invoke("ask_user", new_input(), confirm=lambda each: not asked.append(each))
        self.assertEqual((reply.ok, len(asked)), (True, 1))
        self.assertEqual(client.invoke("ask_user", new_input()).error.code, "JOB_RUNNING")

    def test_waits_for_an_operator(self):
        def grant(approval):
            admin.send("approvals.grant", id=approval.id).unwrap()

        self.assertTrue(client.invoke("ask_operator", new_input(), on_wait=grant).ok)


class Tools(unittest.TestCase):
    def test_offers_the_tools_for_jobs_only_beside_a_job(self):
        def names(toolbox):
            return [tool["name"] for tool in toolbox.definitions("anthropic")]

        self.assertEqual(names(Toolbox(client, domain="plain")), ["ping"])
        self.assertEqual(
            names(Toolbox(client, names=["report"])),
            ["report", "skillbus_check_job", "skillbus_cancel_job"],
        )

    def test_gives_a_model_the_same_job_and_then_its_result(self):
        input = new_input()
        toolbox = Toolbox(client, user="ada", wait=0)
        first = run(toolbox, "report", input)
        self.assertEqual((first.status, first.message["is_error"]), ("running", True))
        self.assertEqual(handle_in(run(toolbox, "report", input)), handle_in(first))
        open_gate(input)
        checked = run(Toolbox(client, user="ada"), "skillbus_check_job", handle_in(first))
        self.assertEqual(json.loads(checked.text), input)

    def test_cancels_only_the_job_of_its_own_user_and_scope(self):
        handle = handle_in(run(Toolbox(client, user="ada", wait=0), "report", new_input()))
        for options in ({}, {"user": "bob"}, {"user": "ada", "names": ["send"]}):
            refused = run(Toolbox(client, **options), "skillbus_cancel_job", handle)
            self.assertEqual(refused.reply.error.code, "NOT_FOUND")
        toolbox = Toolbox(client, user="ada")
        self.assertEqual(run(toolbox, "skillbus_cancel_job", {}).status, "invalid")
        cancelled = run(toolbox, "skillbus_cancel_job", handle)
        self.assertEqual(cancelled.reply.error.code, "CALL_CANCELLED")


unittest.main()
