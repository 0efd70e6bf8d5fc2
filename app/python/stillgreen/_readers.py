"""Sources that a function of the user's reads. app/bridge/readings.h has the protocol, and the judging."""

import contextlib
import functools
import hashlib
import inspect
import os
import sys
import threading
import time
import weakref
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Iterable, Iterator
from concurrent import futures
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import _workers
from ._bridge import Bridge
from ._results import Decision, Json, Observation
from ._steps import Step, Steps
from ._values import canonical, plain

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

# These two are the command's own defaults, for a probe and for a check.
READER_SECONDS = 5
BUDGET_SECONDS = 30
MAX_SELECTED_BYTES = 4 << 20
MAX_REMEMBERED = 10_000

_PREFIX = "observation:"


@dataclass
class Reading:
    """What one call of a reader came to. `sent` is its form for the bridge."""

    sent: Json
    content: bytes = b""
    value: Any = None
    error: BaseException | None = None


def _failure(message: str, began: float, error: BaseException | None = None) -> Reading:
    storable = message[:1000].encode(errors="replace").decode()
    return Reading({"error": storable, "tookMs": _milliseconds_since(began)}, error=error)


def _milliseconds_since(began: float) -> int:
    return int((time.monotonic() - began) * 1000)


def _running_loop() -> "AbstractEventLoop | None":
    if asyncio := sys.modules.get("asyncio"):
        with contextlib.suppress(RuntimeError):
            return asyncio.get_running_loop()  # type: ignore[no-any-return]
    return None


class Reader:
    """A function and how to call it. `selects` means that the bridge needs the content, and not its hash."""

    def __init__(self, function: Callable[[], Any], seconds: float, same_thread: bool, selects: bool) -> None:
        self.id = ""
        self.seconds = seconds
        self.same_thread = same_thread
        self._function = function
        self._is_coroutine = inspect.iscoroutinefunction(function)
        self._selects = selects
        self._home = _running_loop()

    def start(self, seconds: float, is_awaited: bool) -> futures.Future[Reading]:
        """`is_awaited` says that the caller leaves its own event loop free while it waits."""
        loop = self._loop(is_awaited)
        if self._is_coroutine and loop is not None:
            import asyncio

            return asyncio.run_coroutine_threadsafe(self._awaited(), loop)
        if self._is_coroutine or not self.same_thread:
            finish = functools.partial(_workers.result_of, loop=loop, seconds=seconds)
            return _workers.submit(lambda: self._called(finish))
        done: futures.Future[Reading] = futures.Future()
        done.set_result(self._called(None))
        return done

    def _loop(self, is_awaited: bool) -> "AbstractEventLoop | None":
        """An async client works only on the loop that opened it, which is likely the one that observed."""
        here = _running_loop()
        if self._home is not None and self._home is not here and self._home.is_running():
            return self._home
        return here if is_awaited else None

    def _called(self, finish: Callable[[Awaitable[Any]], Any] | None) -> Reading:
        began = time.monotonic()
        try:
            value = self._function()
            if finish is not None and inspect.isawaitable(value):
                value = finish(value)
            return self._reading_of(value, began)
        except Exception as error:
            return _failure(f"its reader failed: {type(error).__name__}: {error}", began, error)

    async def _awaited(self) -> Reading:
        began = time.monotonic()
        try:
            return self._reading_of(await self._function(), began)
        except Exception as error:
            return _failure(f"its reader failed: {type(error).__name__}: {error}", began, error)

    def _reading_of(self, value: Any, began: float) -> Reading:
        if isinstance(value, Iterator):
            value = list(value)
        if isinstance(value, bytes | bytearray | memoryview):
            kind, content = "bytes", bytes(value)
        elif isinstance(value, str):
            kind, content = "text", value.encode()
        else:
            kind, content = "json", canonical(plain(value)).encode()
        if self._selects and len(content) > MAX_SELECTED_BYTES:
            return _failure("its reader returned over 4 MiB to select from", began)
        compared = content.decode() if self._selects else hashlib.sha256(content).hexdigest()
        sent = {
            "content": compared,
            "kind": kind,
            "bytes": len(content),
            "tookMs": _milliseconds_since(began),
        }
        return Reading(sent, content, value)


class Read(Step):
    """Calls some readers side by side, and gives their readings. One that overruns is left behind."""

    def __init__(self, readers: list[Reader], seconds: float) -> None:
        self._limits = [(reader, min(reader.seconds, seconds)) for reader in readers]
        self._began = time.monotonic()

    def run(self) -> list[Reading]:
        started = [(reader.start(seconds, False), seconds) for reader, seconds in self._limits]
        for future, seconds in started:
            with contextlib.suppress(futures.TimeoutError, futures.CancelledError):
                future.exception(self._left_of(seconds))
        return [self._outcome(*each) for each in started]

    async def arun(self) -> list[Reading]:
        import asyncio

        started = [(reader.start(seconds, True), seconds) for reader, seconds in self._limits]
        wrapped = [(asyncio.wrap_future(future), seconds) for future, seconds in started]
        try:
            for future, seconds in wrapped:
                await asyncio.wait([future], timeout=self._left_of(seconds))
            return [self._outcome(*each) for each in started]
        finally:
            for future, _ in wrapped:
                future.cancel()

    def _left_of(self, seconds: float) -> float:
        return max(self._began + seconds - time.monotonic(), 0)

    def _outcome(self, future: futures.Future[Reading], seconds: float) -> Reading:
        if not future.cancel() and future.done():
            if (error := future.exception()) is not None:
                return _failure(f"its reader failed: {type(error).__name__}", self._began, error)
            if future.result().sent["tookMs"] < seconds * 1000:
                return future.result()
        return _failure(f"its reader gave no answer within {seconds:.3g} s", self._began)


def read_first(reader: Reader) -> Steps[Reading]:
    """A reader that turns out to be tied to its thread, as sqlite3's are, is called in the caller's."""
    reading: Reading = (yield Read([reader], reader.seconds))[0]
    if not reader.same_thread and "same thread" in reading.sent.get("error", ""):
        reader.same_thread = True
        reading = (yield Read([reader], reader.seconds))[0]
    return reading


class _Registry:
    """The readers of this process.

    A reader is kept while the program has an Observation or a Decision that needs it. A program may keep only
    the reference, so those of the premises that were used last are kept too.
    """

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._lock = threading.Lock()
        self._by_id: weakref.WeakValueDictionary[str, Reader] = weakref.WeakValueDictionary()
        self._by_reference: OrderedDict[str, list[Reader]] = OrderedDict()
        self._by_premise: dict[int, list[Reader]] = {}

    def __bool__(self) -> bool:
        return bool(self._by_reference)

    def claim(self, observation_id: str, reader: Reader) -> bool:
        """False if another reader has that id, as one of the same name can within the same millisecond."""
        with self._lock:
            reader.id = observation_id
            return self._by_id.setdefault(observation_id, reader) is reader

    def keep(self, premise: Observation | Decision, readers: list[Reader]) -> None:
        """Notes the readers that a check of `premise` needs."""
        if readers:
            with self._lock:
                self._by_premise[id(premise)] = readers
                self._remember(premise.ref, readers)
            weakref.finalize(premise, self._by_premise.pop, id(premise), None)

    def needed_by(self, references: Iterable[str]) -> list[Reader]:
        """As far as is known. The bridge asks for any others."""
        with self._lock:
            found: dict[str, Reader] = {}
            for ref in references:
                if readers := self._by_reference.get(ref):
                    self._remember(ref, readers)
                    found.update((reader.id, reader) for reader in readers)
            return list(found.values())

    def among(self, ids: list[str]) -> list[Reader]:
        with self._lock:
            readers = [reader for each in ids if (reader := self._by_id.get(each))]
            for reader in readers:
                self._remember(_PREFIX + reader.id, [reader])
            return readers

    def _remember(self, ref: str, readers: list[Reader]) -> None:
        self._by_reference[ref] = readers
        self._by_reference.move_to_end(ref)
        if len(self._by_reference) > MAX_REMEMBERED:
            self._by_reference.popitem(last=False)


registry = _Registry()
# In the child of a fork, a reader would see a copy of the parent's memory, which no change ever reaches.
os.register_at_fork(after_in_child=registry.forget)


@dataclass(frozen=True)
class Bounds:
    """The bounds of a check, in seconds. Readers are called one at a time unless `workers` is given."""

    budget: float | None = None
    workers: int | None = None
    wait: float = 0


def ask_with_readers(
    bridge: Bridge, command: str, request: Json, references: Iterable[str], bounds: Bounds
) -> Steps[tuple[Json, list[Reader]]]:
    """Asks for something that checks premises. Returns the answer, and the readers that it took."""
    extra = bounds.wait + (bounds.budget or 0)
    if not registry:
        return (yield bridge.ask(command, request, wait=extra)), []
    budget = BUDGET_SECONDS if bounds.budget is None else bounds.budget
    began = time.monotonic()
    readers = registry.needed_by(references)
    wanted: list[str] = []
    while True:
        since = time.monotonic()
        readings: Json = dict.fromkeys(wanted)
        at_once = max(bounds.workers or 1, 1)
        for first in range(0, len(readers), at_once):
            batch = readers[first : first + at_once]
            if (left := since + budget - time.monotonic()) > 0:
                results = yield Read(batch, left)
            else:
                results = [_failure("the time budget was spent before its turn", time.monotonic())] * len(
                    batch
                )
            readings.update((reader.id, result.sent) for reader, result in zip(batch, results, strict=True))
        waited = time.monotonic() - began
        keys = {
            "readings": readings,
            "readingSince": since,
            "readsMore": waited < bounds.wait + budget,
            "waitedMs": int(waited * 1000),
        }
        answer = yield bridge.ask(command, request | keys, wait=extra)
        if "wanted" not in answer:
            return answer, readers
        wanted = answer["wanted"]
        readers = registry.among(wanted)
