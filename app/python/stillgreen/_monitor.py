"""Reports a job's runs. Nothing that goes wrong here reaches the job."""

import contextlib
import logging
import os
import traceback
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from typing import Any

from ._bridge import Bridge
from ._results import Error, Json
from ._steps import Steps
from ._wrapper import Use, Wrapper, exit_status, is_pause

log = logging.getLogger("stillgreen")

REPORT_SECONDS = 15


def _now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="milliseconds")


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()


@dataclass
class Run:
    """What the job may add to its receipt. Set `skipped` if it had nothing to do."""

    summary: str = ""
    metrics: dict[str, float] = field(default_factory=dict)
    skipped: bool = False
    id: str = field(default_factory=lambda: os.urandom(8).hex(), init=False)
    _started_at: str = field(default_factory=_now, init=False, repr=False)
    _start_got_through: bool = field(default=False, init=False, repr=False)


def _additions_of(run: Run) -> Json:
    """A metric may be any kind of number, or a `timedelta` for seconds. One that is None was not measured."""
    metrics: Any = run.metrics
    if isinstance(metrics, dict):
        metrics = {name: _metric(value) for name, value in metrics.items() if value is not None}
    return {key: value for key, value in [("summary", run.summary), ("metrics", metrics)] if value}


def _metric(value: Any) -> Any:
    if isinstance(value, timedelta):
        return value.total_seconds()
    with contextlib.suppress(Exception):
        return value if isinstance(value, str) else float(value)
    return value


class Monitor(Wrapper[Run]):
    """Made by `monitor`. Entering it gives the `Run`."""

    def __init__(self, bridge: Bridge, lane: str, destination: Json) -> None:
        super().__init__()
        self._bridge = bridge
        self._lane = lane
        self._destination = destination

    def _begin(self, use: Use) -> Steps[Run]:
        run = Run()
        try:
            run._start_got_through = yield from self._report(run, {})
        except Error as error:
            log.warning("the start of %s is lost: %s", self._lane, error)
        return run

    def _end(self, state: Run, error: BaseException | None) -> Steps[None]:
        end: Json = {"endedAt": max(_now(), state._started_at)}
        if exit_status(error) == 0:
            end["outcome"] = "skipped" if state.skipped or is_pause(error) else "success"
        else:
            end["outcome"] = "failed"
            end["exitCode"] = exit_status(error)
            end["output"] = _storable("".join(traceback.format_exception(error)))[-100_000:]
        added = _additions_of(state)
        try:
            try:
                yield from self._report(state, end | added)
            except Error as failure:
                # A process that has died is replaced by the next request, and a repeat is the same run.
                if failure.code != "unavailable" and added:
                    log.warning("the summary and metrics of %s are left out: %s", self._lane, failure)
                    added = {}
                yield from self._report(state, end | added)
        except Error as failure:
            log.warning("the receipt of %s is lost: %s", self._lane, failure)

    def _report(self, run: Run, keys: Json) -> Steps[bool]:
        event = {"type": "run", "lane": self._lane, "run": run.id, "startedAt": run._started_at, **keys}
        request = {"event": event, "startGotThrough": run._start_got_through, **self._destination}
        answer = yield self._bridge.ask("report", request, most=REPORT_SECONDS)
        for warning in answer["warnings"]:
            log.warning("%s", warning)
        return bool(answer["gotThrough"])
