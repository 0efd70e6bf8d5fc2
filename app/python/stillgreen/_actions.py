"""Describes a call for the person who approves it, and for the approval to be bound to."""

import contextlib
import enum
import hashlib
import inspect
import numbers
import os
import re
from collections.abc import Callable, Iterator
from datetime import date, time, timedelta
from functools import partial
from typing import Any

from ._results import Error

_ADDRESS = re.compile(r" at 0x[0-9a-f]+(?=>)")
_NO_SECRET = (numbers.Number, date, time, timedelta, os.PathLike, enum.Enum)
_ADVICE = "Give `action` a function that describes the call"


def described(
    function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[list[str], str]:
    """The words that the approver sees, and a hash of all that the call was given.

    A `repr` may leave things out, so the hash is of the values themselves. It also covers the variables that
    the function captured. Of those, and of the attributes of `self`, no text is shown: it may be a secret.
    """
    function, args, kwargs = _unwrapped(function, args, kwargs)
    arguments = _by_name(function, args, kwargs)
    for name, value in arguments.items():
        if isinstance(value, Iterator):
            raise Error(f"an approver cannot see the items of the iterator {name}. {_ADVICE}", "usage")
    captured = _captured_by(function)
    shown = {name: value for name, value in captured.items() if isinstance(value, _NO_SECRET)} | arguments
    words = [f"{name}={_shown(value, hides_text=name == 'self')}" for name, value in shown.items()]
    try:
        return words, _Hasher().hash_of([arguments, captured])
    except RecursionError as error:
        raise Error(f"the arguments are nested too deeply to be approved. {_ADVICE}", "limit") from error


def _unwrapped(
    function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]]:
    """The plain function behind a partial, a bound method or a callable object, with all of its arguments."""
    if isinstance(function, partial):
        return _unwrapped(function.func, function.args + args, function.keywords | kwargs)
    if inspect.ismethod(function):
        return function.__func__, (function.__self__, *args), kwargs
    if inspect.isfunction(type(function).__call__):
        return type(function).__call__, (function, *args), kwargs
    return function, args, kwargs


def _by_name(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    try:
        call = inspect.signature(function).bind(*args, **kwargs)
    except (TypeError, ValueError):
        return {f"args[{index}]": value for index, value in enumerate(args)} | kwargs
    call.apply_defaults()
    named = dict(call.arguments)
    for parameter in call.signature.parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD:
            # A keyword may repeat the name of a positional-only parameter, and must not replace it.
            further = named.pop(parameter.name)
            named |= {f"**{key}" if key in named else key: value for key, value in sorted(further.items())}
    return named


def _captured_by(function: Callable[..., Any]) -> dict[str, Any]:
    function = inspect.unwrap(function)
    captured: dict[str, Any] = {}
    if inspect.isfunction(function):
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # The variable has no value yet.
                captured[name] = cell.cell_contents
    return captured


def _has_own_repr(value: object) -> bool:
    return type(value).__repr__ is not object.__repr__


def _shown(value: object, hides_text: bool) -> str:
    """The `repr`, with no address. An object that has none is shown by its public attributes."""
    if isinstance(value, str):
        return value if value.isprintable() else ascii(value)
    if isinstance(value, _NO_SECRET) and not isinstance(value, os.PathLike):
        return str(value)
    if _has_own_repr(value):
        return _tidied(repr(value))
    names = [*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())]
    public = {name: getattr(value, name, None) for name in names if not name.startswith("_")}
    fields = [
        f"{name}={each!r}" for name, each in public.items() if not hides_text or isinstance(each, _NO_SECRET)
    ]
    return _tidied(f"{type(value).__name__}({', '.join(fields)})")


def _tidied(text: str) -> str:
    """The action is shown as a shell command, in which a single quote takes four characters."""
    return _ADDRESS.sub("", text if '"' in text else text.replace("'", '"'))


def _parts_of(value: object) -> list[Any] | None:
    """What `pickle` would make the value again from. None for a resource, such as a connection or a lock."""
    try:
        parts = value.__reduce_ex__(4)
    except Exception:
        return None
    if isinstance(parts, str):
        return [parts]
    return [*parts[:3], *(list(items or ()) for items in parts[3:5])]


class _Hasher:
    """Gives equal values equal hashes, in any process. It visits each object once."""

    def __init__(self) -> None:
        self._seen: dict[int, tuple[object, str]] = {}

    def hash_of(self, value: object) -> str:
        if value is None or type(value) in (bool, int, float, complex, str):
            return ascii(value)
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "a cycle"
            parts = [type(value).__qualname__, *self._content_of(value)]
            self._seen[id(value)] = value, hashlib.sha256(ascii(parts).encode()).hexdigest()
        return self._seen[id(value)][1]

    def _content_of(self, value: Any) -> list[str]:
        if type(value) in (bytes, memoryview):
            return [hashlib.sha256(bytes(value)).hexdigest()]
        if type(value) in (list, tuple):
            return [self.hash_of(each) for each in value]
        if type(value) in (dict, set, frozenset):
            return sorted(map(self.hash_of, value.items() if isinstance(value, dict) else value))
        if inspect.isfunction(value):
            return [value.__qualname__, str(value.__code__.co_firstlineno), self.hash_of(_captured_by(value))]
        if inspect.isclass(value) or inspect.ismodule(value):
            return [getattr(value, "__qualname__", value.__name__)]
        if (parts := _parts_of(value)) is None:
            return [_ADDRESS.sub("", repr(value))]
        if len(parts) > 2 and isinstance(attributes := parts[2], dict):
            # A private attribute with no `repr` is machinery, such as a pool, which keeps changing.
            parts[2] = {
                name: each for name, each in attributes.items() if _has_own_repr(each) or str(name)[:1] != "_"
            }
        return [self.hash_of(each) for each in parts]
