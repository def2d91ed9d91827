"""One job's `ctx.progress`."""

from __future__ import annotations

import math
import threading
import time

from .channel import MAX_TEXT_LENGTH, Message, send

MAX_REPORTS = 10
WINDOW_SECONDS = 0.5


class Progress:
    """Of a flood, only the latest report is kept, and sent a little later."""

    def __init__(self, call_id: int) -> None:
        self._call_id = call_id
        self._latest: Message = {}
        self._reports = 0
        self._window_ends = 0.0

    def report(self, fraction: float, message: str | None) -> None:
        text = {"message": message[:MAX_TEXT_LENGTH]} if isinstance(message, str) else {}
        self._latest = {"fraction": float(fraction) if math.isfinite(fraction) else 0, **text}
        if time.monotonic() > self._window_ends:
            self._window_ends = time.monotonic() + WINDOW_SECONDS
            self._reports = 0
        self._reports += 1
        if self._reports <= MAX_REPORTS:
            self._send_latest()
        elif self._reports == MAX_REPORTS + 1:
            threading.Timer(WINDOW_SECONDS, self._send_latest).start()

    def _send_latest(self) -> None:
        send(type="progress", id=self._call_id, **self._latest)
