"""The `stillgreen bridge` process that does a client's work. app/bridge/bridge.h has the protocol."""

import atexit
import contextlib
import itertools
import json
import os
import select
import socket
import subprocess
import threading
import time
import weakref
from concurrent.futures import Future

from ._results import Error, Json

MAX_REQUEST_BYTES = 16 << 20

_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False)


def _line(message: Json) -> bytes:
    try:
        line = _ENCODER.encode(message).encode() + b"\n"
    except (TypeError, ValueError) as error:
        raise Error(f"this cannot be sent: {error}", "usage") from error
    if len(line) > MAX_REQUEST_BYTES:
        raise Error("a request may hold at most 16 MiB", "limit")
    return line


class _Process:
    """One life of the program. Each request is answered, or fails when the program ends or is overdue."""

    def __init__(self, command: list[str]) -> None:
        self._socket, theirs = socket.socketpair()
        self._socket.setblocking(True)
        with theirs:
            try:
                # In a session of its own, it outlives a Ctrl-C for long enough to record the interrupted run.
                self._child = subprocess.Popen(
                    command, stdin=theirs.fileno(), stdout=theirs.fileno(), start_new_session=True
                )
            except OSError as error:
                self._socket.close()
                raise Error(f"cannot start {command[0]}: {error.strerror}. Is it installed?") from error
        self._waiting: dict[int, tuple[Future[Json], float]] = {}
        self._lock = threading.Lock()
        self._sending = threading.Lock()
        self._has_ended = False
        self._reader = threading.Thread(target=self._serve, name="stillgreen", daemon=True)
        try:
            self._reader.start()
        except RuntimeError as error:
            self._socket.close()
            self._child.wait()
            raise Error(f"cannot start a thread: {error}") from error

    def is_alive(self) -> bool:
        return not self._has_ended and self._child.poll() is None

    def ask(self, number: int, line: bytes, seconds: float) -> Future[Json]:
        future: Future[Json] = Future()
        future.set_running_or_notify_cancel()
        with self._lock:
            if self._has_ended:
                raise Error("the stillgreen process has ended")
            self._waiting[number] = future, time.monotonic() + seconds
        self.send(line)
        return future

    def send(self, line: bytes) -> None:
        """A failure is left for the reader to find, who tells all that wait."""
        with self._sending, contextlib.suppress(OSError):
            self._socket.sendall(line, socket.MSG_NOSIGNAL)

    def finish(self) -> None:
        """Has the program write what it still holds, and end."""
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)

    def wait(self, seconds: float) -> None:
        self._reader.join(seconds)

    def disown(self) -> None:
        """In the child of a fork, where the program is still the parent's."""
        self._socket.close()
        self._child.returncode = 0

    def _serve(self) -> None:
        reason = "the stillgreen process ended before it answered. Any reason is on standard error"
        try:
            self._read_answers()
        except ConnectionResetError:
            pass
        except (OSError, ValueError, KeyError) as error:
            reason = f"the stillgreen process gave no answer: {error}"
        finally:
            with self._lock:
                self._has_ended = True
            self._child.kill()
            for future, _ in self._waiting.values():
                future.set_exception(Error(reason))
            self._child.wait()
            with self._sending:
                self._socket.close()

    def _read_answers(self) -> None:
        poller = select.poll()
        poller.register(self._socket, select.POLLIN)
        rest = bytearray()
        while True:
            if poller.poll(500):
                if not (chunk := self._socket.recv(1 << 16)):
                    return
                rest += chunk
                if b"\n" in chunk:
                    *lines, rest = rest.split(b"\n")
                    for line in lines:
                        self._settle(json.loads(line))
            with self._lock:
                if any(deadline < time.monotonic() for _, deadline in self._waiting.values()):
                    raise TimeoutError("it took too long")

    def _settle(self, answer: Json) -> None:
        with self._lock:
            future, _ = self._waiting.pop(answer["id"])
        if failure := answer.get("error"):
            message = ". ".join(filter(None, [failure["message"], failure.get("help")]))
            if (flag := failure["where"]["path"] or "").startswith("--"):
                message = f"{flag[2:].replace('-', '_')}: {message}"
            future.set_exception(Error(message, failure["code"]))
        else:
            future.set_result(answer["result"])


class Bridge:
    """Starts the program at the first request, and again after it has ended or this process has forked."""

    def __init__(self, command: list[str], timeout: float) -> None:
        self._command = command
        self._timeout = timeout
        self._numbers = itertools.count()
        self._lock = threading.Lock()
        self._process: _Process | None = None
        _bridges.add(self)

    def ask(self, command: str, request: Json, *, wait: float = 0, most: float | None = None) -> Future[Json]:
        """It may take the time-out and `wait` beside, or else `most` seconds if that is less."""
        try:
            folder = os.getcwd()
        except OSError as error:
            # A job may have removed its own working folder, and its report does not need one.
            if command != "report":
                raise Error(f"cannot find the working folder: {error.strerror}", "io") from error
            folder = "/"
        number = next(self._numbers)
        line = _line({"id": number, "folder": folder, "command": command, **request})
        return self._running().ask(number, line, min(self._timeout, most or self._timeout) + wait)

    def tell(self, message: Json) -> None:
        self._running().send(_line(message))

    def close(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process is not None:
            process.finish()
            process.wait(5)

    def __del__(self) -> None:
        if self._process is not None:
            self._process.finish()

    def _running(self) -> _Process:
        with self._lock:
            if self._process is None or not self._process.is_alive():
                self._process = _Process(self._command)
            return self._process

    def _forked(self) -> None:
        self._lock = threading.Lock()
        if self._process is not None:
            self._process.disown()
        self._process = None


_bridges: weakref.WeakSet[Bridge] = weakref.WeakSet()


def _after_fork() -> None:
    for bridge in list(_bridges):
        bridge._forked()


@atexit.register
def _close_all() -> None:
    for bridge in list(_bridges):
        bridge.close()


os.register_at_fork(after_in_child=_after_fork)
