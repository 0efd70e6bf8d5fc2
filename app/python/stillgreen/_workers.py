"""Threads for the user's functions. Unlike a ThreadPoolExecutor's, one that hangs does not hold up exit."""

import contextvars
import os
import queue
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

T = TypeVar("T")

_Inbox = queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]]
_idle: list[_Inbox] = []
os.register_at_fork(after_in_child=_idle.clear)


def submit(function: Callable[[], T]) -> Future[T]:
    """Starts `function` at once in another thread, with the caller's context variables."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()
    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = queue.SimpleQueue()
        threading.Thread(target=_work, args=[inbox], name="stillgreen-worker", daemon=True).start()
    context = contextvars.copy_context()
    inbox.put((lambda: context.run(function), future))
    return future


def _work(inbox: _Inbox) -> None:
    while True:
        _perform(inbox, *inbox.get())


def _perform(inbox: _Inbox, function: Callable[[], T], future: Future[T]) -> None:
    # The thread is idle before its caller wakes, so that the caller's next function finds it.
    try:
        result = function()
    except BaseException as error:
        _idle.append(inbox)
        future.set_exception(error)
    else:
        _idle.append(inbox)
        future.set_result(result)


def result_of(
    awaitable: Awaitable[T], loop: "AbstractEventLoop | None" = None, seconds: float | None = None
) -> T:
    """Waits for `awaitable` on `loop`, which runs in another thread, or else on a new loop in this one."""
    import asyncio

    bounded = asyncio.wait_for(awaitable, seconds)
    return asyncio.run_coroutine_threadsafe(bounded, loop).result() if loop else asyncio.run(bounded)
