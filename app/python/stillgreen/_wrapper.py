"""What `guarded` and `monitor` share: each is a decorator and a context manager, sync and async."""

import abc
import contextlib
import functools
import inspect
import sys
import threading
from collections.abc import AsyncIterator, Callable, Generator, Iterator
from dataclasses import dataclass, field
from types import TracebackType
from typing import Any, Generic, TypeVar, cast

from ._steps import Steps, arun, run

State = TypeVar("State")
Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass
class Use:
    """One call of a decorated function, or one entry into a block. `_begin` may replace its arguments."""

    name: str
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)
    function: Callable[..., Any] | None = None


def is_pause(error: BaseException | None) -> bool:
    """LangGraph pauses a node, or hands over to another, by raising an exception."""
    return any(kind.__name__ == "GraphBubbleUp" for kind in type(error).__mro__)


def exit_status(error: BaseException | None) -> int:
    """What a program would have exited with."""
    if isinstance(error, SystemExit) and (error.code is None or isinstance(error.code, int)):
        return (error.code or 0) % 256
    if error is None or isinstance(error, GeneratorExit) or is_pause(error):
        return 0
    return 130 if isinstance(error, KeyboardInterrupt) else 1


def _caller() -> Use:
    frame = sys._getframe(2)
    return Use(f"{frame.f_globals.get('__name__')}.{frame.f_code.co_name}")


def _task() -> object:
    import asyncio

    return asyncio.current_task()


class Wrapper(abc.ABC, Generic[State]):
    """One instance may be in use by any number of threads and tasks."""

    def __init__(self) -> None:
        self._open: dict[object, list[State]] = {}

    @abc.abstractmethod
    def _begin(self, use: Use) -> Steps[State]: ...

    @abc.abstractmethod
    def _end(self, state: State, error: BaseException | None) -> Steps[None]: ...

    def __enter__(self) -> State:
        return self._push(threading.get_ident(), run(self._begin(_caller())))

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        run(self._end(self._pop(threading.get_ident()), error))

    async def __aenter__(self) -> State:
        return self._push(_task(), await arun(self._begin(_caller())))

    async def __aexit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        await arun(self._end(self._pop(_task()), error))

    def _push(self, owner: object, state: State) -> State:
        self._open.setdefault(owner, []).append(state)
        return state

    def _pop(self, owner: object) -> State:
        # A generator can leave its block in another thread or task than the one that entered it.
        owner = owner if owner in self._open else next(iter(self._open.copy()))
        state = self._open[owner].pop()
        if not self._open[owner]:
            del self._open[owner]
        return state

    @contextlib.contextmanager
    def _around(self, use: Use) -> Iterator[Use]:
        state = run(self._begin(use))
        try:
            yield use
        except BaseException as error:
            run(self._end(state, error))
            raise
        run(self._end(state, None))

    @contextlib.asynccontextmanager
    async def _around_async(self, use: Use) -> AsyncIterator[Use]:
        state = await arun(self._begin(use))
        try:
            yield use
        except BaseException as error:
            await arun(self._end(state, error))
            raise
        await arun(self._end(state, None))

    def __call__(self, function: Function) -> Function:
        """A generator or a coroutine is wrapped from its first step to its last, not when it is made."""
        name = f"{function.__module__}.{getattr(function, '__qualname__', type(function).__name__)}"

        def plain(*args: Any, **kwargs: Any) -> Any:
            with self._around(Use(name, args, kwargs, function)) as use:
                return function(*use.args, **use.kwargs)

        def generator(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
            with self._around(Use(name, args, kwargs, function)) as use:
                return (yield from function(*use.args, **use.kwargs))

        async def coroutine(*args: Any, **kwargs: Any) -> Any:
            async with self._around_async(Use(name, args, kwargs, function)) as use:
                return await function(*use.args, **use.kwargs)

        async def async_generator(*args: Any, **kwargs: Any) -> AsyncIterator[Any]:
            async with (
                self._around_async(Use(name, args, kwargs, function)) as use,
                contextlib.aclosing(function(*use.args, **use.kwargs)) as items,
            ):
                async for item in items:
                    yield item

        kinds: list[tuple[Callable[[Any], bool], Callable[..., Any]]] = [
            (inspect.iscoroutinefunction, coroutine),
            (inspect.isgeneratorfunction, generator),
            (inspect.isasyncgenfunction, async_generator),
        ]
        wrapper = next(
            (each for fits, each in kinds if fits(function) or fits(type(function).__call__)), plain
        )
        return cast(Function, functools.wraps(function)(wrapper))
