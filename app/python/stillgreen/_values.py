"""Translates Python's values for the command. A value with no exact translation is refused, never `str`ed."""

import dataclasses
import enum
import json
import numbers
import os
import re
from collections.abc import Iterable, Mapping, Set
from datetime import date, datetime, time, timedelta
from typing import Any

from ._results import Error, Json

Duration = float | timedelta | str
"""Seconds, a `timedelta`, or a text such as `1h30m`."""

_UNIT_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_DURATION_PART = r"(\d+)(ms|[smhdw])"

# Values of these standard modules have a `str` that is exact. Naming the modules saves importing them.
_MODULES_WITH_EXACT_TEXT = {"decimal", "fractions", "uuid", "ipaddress"}


def refusal(name: str, expected: str, value: object) -> Error:
    found = "None" if value is None else f"a value of type {type(value).__name__}"
    return Error(f"{name}: expected {expected}, found {found}", "usage")


def seconds_in(name: str, value: Duration) -> float:
    """For a duration that the package itself has to keep to."""
    if isinstance(value, str) and re.fullmatch(f"(?:{_DURATION_PART})+", value):
        return sum(int(count) * _UNIT_SECONDS[unit] for count, unit in re.findall(_DURATION_PART, value))
    seconds = _flag_value(name, value)
    if isinstance(seconds, bool | str) or not 0 <= seconds < 100 * 366 * 86400:
        raise Error(
            f"{name}: expected seconds, a timedelta or a text such as '10m', found {value!r}", "usage"
        )
    return float(seconds)


def plain(value: Any) -> Any:
    """`value` in JSON's types. It raises TypeError for a value whose content it cannot see."""
    if isinstance(value, enum.Enum):
        return plain(value.value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return _plain_mapping(value.items())
    if isinstance(value, Set):
        return sorted(map(plain, value), key=canonical)
    if isinstance(value, bytes | bytearray | memoryview):
        return "\\x" + value.hex()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if any(kind.__module__ in _MODULES_WITH_EXACT_TEXT for kind in type(value).__mro__):
        return str(value)
    if dataclasses.is_dataclass(value):
        return _plain_mapping((each.name, getattr(value, each.name)) for each in dataclasses.fields(value))
    # These are the usual ways of Pydantic, of pandas and API clients, and of NumPy.
    for method in ("model_dump", "to_dict", "tolist"):
        if callable(convert := getattr(value, method, None)):
            return plain(convert())
    if callable(keys := getattr(value, "keys", None)) and len(names := list(keys())) == len(set(names)):
        return _plain_mapping((name, value[name]) for name in names)
    if isinstance(value, list | tuple) or hasattr(value, "__len__") and hasattr(value, "__getitem__"):
        return [plain(each) for each in value]
    raise TypeError(f"a value of type {type(value).__name__} has no JSON form")


def _plain_mapping(items: Iterable[tuple[Any, Any]]) -> Json:
    mapping: Json = {}
    for key, item in items:
        name = plain(key)
        name = name if isinstance(name, str) else canonical(name)
        if name in mapping:
            raise TypeError(f"two keys have the JSON form {name!r}")
        mapping[name] = plain(item)
    return mapping


def canonical(value: Any) -> str:
    """The JSON text of a `plain` value, which is the same for equal values."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def text_of(name: str, value: object) -> str:
    """A text as it is, and any other value as it is written in JSON."""
    try:
        translated = plain(value)
    except TypeError as error:
        raise Error(f"{name}: {error}", "usage") from error
    if translated is None:
        raise refusal(name, "a value", value)
    return translated if isinstance(translated, str) else canonical(translated)


def _query_parameter(value: object) -> str:
    if value is None:
        raise Error("param: None cannot be a parameter. Write IS NULL in the query", "usage")
    if isinstance(value, timedelta):
        return f"{value.total_seconds():f} seconds"
    if isinstance(value, Set):
        value = sorted(value, key=_array_item)
    if isinstance(value, list | tuple):
        return "{" + ",".join(map(_array_item, value)) + "}"
    return text_of("param", value)


def _array_item(value: object) -> str:
    if value is None:
        return "NULL"
    text = _query_parameter(value)
    return text if isinstance(value, list | tuple) else '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


def _flag_value(name: str, value: object) -> str | bool | float:
    if isinstance(value, enum.Enum):
        value = value.value
    if isinstance(value, str | bool):
        return value
    if isinstance(value, numbers.Integral):
        return int(value) if abs(int(value)) < 1 << 63 else str(value)
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, numbers.Number) and hasattr(value, "__float__"):
        return float(value)
    if isinstance(value, datetime) and value.utcoffset() is None:
        raise Error(f"{name}: {value} has no time zone. Give it a tzinfo, or call astimezone()", "usage")
    return os.fsdecode(value) if isinstance(value, bytes) else text_of(name, value)


def items_in(value: object) -> list[Any]:
    """The items of a list, or of the like. Any other value is one item."""
    is_one = isinstance(value, str | bytes | bytearray | Mapping) or not isinstance(value, Iterable)
    return [value] if is_one else list(value)  # type: ignore[call-overload]


def flags(**options: object) -> Json:
    """`max_age=60` becomes the flag `--max-age`. An option that is None is left out."""
    values: Json = {}
    for name, value in options.items():
        if value is None:
            continue
        flag = "asOf" if name == "as_of" else "--" + name.rstrip("_").replace("_", "-")
        if name == "param":
            values[flag] = [_query_parameter(each) for each in items_in(value)]
        elif name == "arguments":
            values[flag] = [text_of(name, value)]
        else:
            values[flag] = [_flag_value(name, each) for each in items_in(value)]
    return values


def positional(**arguments: object) -> Json:
    """`label="a"` becomes the argument `LABEL`. None is refused."""
    return {name.upper(): [text_of(name, value)] for name, value in arguments.items()}
