"""Lets each piece of work be written once, and then be either run or awaited."""

from collections.abc import Generator
from concurrent.futures import Future
from typing import TypeVar, cast

from ._results import Error, Json

T = TypeVar("T")

Steps = Generator[Future[Json], Json, T]
"""Yields each request that it has made, and is given the answer or thrown the Error."""


def run(steps: Steps[T]) -> T:
    try:
        asked = next(steps)
        while True:
            try:
                answer = asked.result()
            except Error as error:
                asked = steps.throw(error)
            else:
                asked = steps.send(answer)
    except StopIteration as end:
        return cast(T, end.value)


async def arun(steps: Steps[T]) -> T:
    import asyncio  # It is slow to load, and a program that gets here has loaded it.

    try:
        asked = next(steps)
        while True:
            try:
                answer = await asyncio.wrap_future(asked)
            except Error as error:
                asked = steps.throw(error)
            else:
                asked = steps.send(answer)
    except StopIteration as end:
        return cast(T, end.value)
