"""Lets each piece of work be written once, and then be either run or awaited."""

import abc
import functools
import inspect
from collections.abc import Callable, Coroutine, Generator
from concurrent.futures import Future
from typing import Any, ParamSpec, TypeVar, cast

from . import _workers

T = TypeVar("T")
P = ParamSpec("P")


class Step(abc.ABC):
    """Something that a function and a coroutine each do in their own way."""

    @abc.abstractmethod
    def run(self) -> Any: ...

    @abc.abstractmethod
    async def arun(self) -> Any: ...


Steps = Generator[Future[Any] | Step, Any, T]
"""Yields each request that it has made, or a step, and is given the result or thrown the exception."""


class Callback(Step):
    """Calls a function of the user's, which may be async, and gives its result."""

    def __init__(self, function: Callable[[], Any]) -> None:
        self._function = function

    def run(self) -> Any:
        result = self._function()
        if inspect.isawaitable(result):
            return _workers.submit(lambda: _workers.result_of(result)).result()
        return result

    async def arun(self) -> Any:
        result = self._function()
        return await result if inspect.isawaitable(result) else result


def run(steps: Steps[T]) -> T:
    try:
        step = next(steps)
        while True:
            try:
                result = step.result() if isinstance(step, Future) else step.run()
            except BaseException as error:
                step = steps.throw(error)
            else:
                step = steps.send(result)
    except StopIteration as end:
        return cast(T, end.value)


async def arun(steps: Steps[T]) -> T:
    import asyncio  # It is slow to load, and a program that gets here has loaded it.

    try:
        step = next(steps)
        while True:
            try:
                result = await (asyncio.wrap_future(step) if isinstance(step, Future) else step.arun())
            except BaseException as error:
                step = steps.throw(error)
            else:
                step = steps.send(result)
    except StopIteration as end:
        return cast(T, end.value)


def blocking(work: Callable[P, Steps[T]]) -> Callable[P, T]:
    """Decorates a generator of steps, to make a plain function of it."""

    @functools.wraps(work)
    def function(*args: P.args, **kwargs: P.kwargs) -> T:
        return run(work(*args, **kwargs))

    return function


def asynchronous(function: Callable[P, T]) -> Callable[P, Coroutine[Any, Any, T]]:
    """The coroutine function that does the same work as a `blocking` one."""
    work = inspect.unwrap(function)

    @functools.wraps(work)
    async def coroutine(*args: P.args, **kwargs: P.kwargs) -> T:
        return await arun(cast(Steps[T], work(*args, **kwargs)))

    return coroutine
