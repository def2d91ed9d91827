"""Runs calls side by side: coroutines on one event loop, plain functions on threads."""

from __future__ import annotations

import asyncio
import contextvars
import inspect
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from . import outcome
from .ask import receive_answer
from .channel import Message, die, is_revoked, receive, send
from .log import capture_output, current_log
from .prepare_runtime import prepare_runtime
from .skill import Context, Execute, load_execute, takes_context


class Server:
    def __init__(self, load: Message, execute: Execute) -> None:
        self._load = load
        self._execute = execute
        self._takes_context = takes_context(execute)
        self._loop = asyncio.get_event_loop()
        # The executor bounds the calls in flight, and a thread is made only when none is idle.
        self._threads = ThreadPoolExecutor(max_workers=sys.maxsize)
        self._running: dict[int, tuple[Context, asyncio.Task[None]]] = {}
        self._awaiting: set[int] = set()

    def serve(self) -> None:
        threading.Thread(target=self._read, daemon=True).start()
        send(type="loaded")
        while True:
            try:
                self._loop.run_forever()
            except (SystemExit, KeyboardInterrupt) as error:
                # asyncio logs any other error of a stray task or callback, and goes on.
                send(type="uncaught", diagnosis=outcome.describe(error))

    def _read(self) -> None:
        while True:
            message = receive()
            if message["type"] == "answer":
                # Not through the event loop, which another call may be blocking.
                receive_answer(message)
                continue
            act = {"call": self._start, "token": self._renew, "abort": self._abort}[message["type"]]
            self._loop.call_soon_threadsafe(act, message)

    def _start(self, call: Message) -> None:
        context = Context(self._load, call)
        self._running[call["id"]] = context, self._loop.create_task(self._answer(call, context))

    def _renew(self, message: Message) -> None:
        if message["id"] in self._running:
            context, _ = self._running[message["id"]]
            context.connection.renew(message["token"])

    def _abort(self, message: Message) -> None:
        if message["id"] in self._running:
            context, task = self._running[message["id"]]
            context.signal.set()
            # A thread cannot be cancelled. A write is left to reach its true outcome,
            # unless another executor will go on with it.
            may_interrupt = self._load["effect"] == "read" or message["reason"] == "handed_on"
            if message["id"] in self._awaiting and may_interrupt:
                task.cancel()
        send(type="responsive")

    async def _answer(self, call: Message, context: Context) -> None:
        current_log.set(context.log)
        result = await self._run(call, context)
        if context.personal and result["status"] in ("ok", "declared"):
            result["personal"] = True
        context.log.flush()
        del self._running[call["id"]]
        self._awaiting.discard(call["id"])
        output_json = result.pop("output_json", None)
        send(output_json, type="ended", id=call["id"], outcome=result)

    async def _run(self, call: Message, context: Context) -> Message:
        if time.time() * 1000 >= call["deadline"]:
            return {"status": "expired"}

        arguments = (call["input"], context) if self._takes_context else (call["input"],)
        send(type="started", id=call["id"])
        if is_revoked(call["id"]):
            return {"status": "revoked"}
        try:
            if inspect.iscoroutinefunction(self._execute):
                output = self._execute(*arguments)
            else:
                run = contextvars.copy_context().run
                output, error = await self._loop.run_in_executor(
                    self._threads, run, self._call_plainly, arguments
                )
                if error is not None:
                    return outcome.of_raised(error, self._load["error_codes"])
            if inspect.isawaitable(output):
                self._awaiting.add(call["id"])
                output = await output
        except BaseException as error:
            return outcome.of_raised(error, self._load["error_codes"])
        return outcome.of_returned(output, self._load["max_output_bytes"])

    def _call_plainly(self, arguments: tuple[object, ...]) -> tuple[object, BaseException | None]:
        """Gives an error as a value: a future would swallow StopIteration and never resolve."""
        try:
            return self._execute(*arguments), None
        except BaseException as error:
            return None, error


def main() -> None:
    capture_output()
    load = receive()
    try:
        prepare_runtime(load)
        execute = load_execute(load["entry"], load.get("packages"))
        asyncio.set_event_loop(asyncio.new_event_loop())
        Server(load, execute).serve()
    except ModuleNotFoundError as error:
        die(f"{outcome.describe(error)}\nName its package in the skill's requirements.txt.")
    except BaseException as error:
        die(outcome.describe(error))
