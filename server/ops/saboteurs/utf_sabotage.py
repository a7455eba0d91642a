"""What instrumented Python calls. UTF_SABOTAGE is the site that is on, and UTF_REACHED a file for those that run."""

from __future__ import annotations

import contextlib
import copy
import datetime
import enum
import numbers
import os
import pathlib
import uuid
from typing import Any

ACTIVE = int(os.environ.get("UTF_SABOTAGE", "0"))
DEPTH = 8
SEQUENCES = (list, tuple, set, frozenset)
TIMES = (datetime.date, datetime.timedelta)
PLAIN = (numbers.Number, str, bytes, dict, enum.Enum, pathlib.PurePath, uuid.UUID, *TIMES, *SEQUENCES)
RECORD_MARKS = ("__dataclass_fields__", "__attrs_attrs__", "__pydantic_fields__")
# It changes every part of a date and of a time.
A_WHILE = datetime.timedelta(days=400, hours=1, minutes=1, seconds=1)

# Taken now, since a test may replace them.
_log = os.open(os.environ["UTF_REACHED"], os.O_WRONLY | os.O_APPEND) if "UTF_REACHED" in os.environ else None
_write = os.write
_seen: set[int] = set()
_is_noting = _log is not None or "UTF_SCOUTED" in os.environ
_test = ""


def begin(test: str) -> None:
    global _test
    _test = test
    _seen.clear()


def end_imports() -> set[int]:
    """Gives the sites that have run so far."""
    global _is_noting
    _is_noting = False
    return set(_seen)


def at(site: int) -> bool:
    if _is_noting and site not in _seen:
        _seen.add(site)
        if _log is not None:
            _write(_log, f"{site}\t{_test}\n".encode("utf-8", "replace"))
    return site == ACTIVE


def _matters(site: int) -> bool:
    return site == ACTIVE or (_is_noting and site not in _seen)


def stored(site: int, value: Any) -> Any:
    return _wrong(value, DEPTH, {}) if _matters(site) and _can_be_wrong(value) and at(site) else value


def returned(site: int, value: Any) -> Any:
    if _matters(site + 1) and type(value) in (int, float, str, bytes, dict, *SEQUENCES) and value and at(site + 1):
        return type(value)()
    return stored(site, value)


def _is_record(value: Any) -> bool:
    return any(hasattr(type(value), mark) for mark in RECORD_MARKS)


def _fields(value: Any) -> dict[str, Any]:
    """Without asking the value itself, which may be a lazy stand-in for another."""
    if callable(value):
        return {}
    is_record, fields = _is_record(value), {}
    with contextlib.suppress(AttributeError, TypeError):
        fields = dict(object.__getattribute__(value, "__dict__"))
    for name in getattr(type(value), "__dataclass_fields__", ()):
        with contextlib.suppress(AttributeError):
            fields[name] = object.__getattribute__(value, name)

    def is_data(name: str, field: Any) -> bool:
        # Elsewhere None mostly stands for what is yet to be made, and an object for a service.
        return _is(field, PLAIN) or _is_record(field) or (field is None and is_record and not name.startswith("_"))

    return {name: field for name, field in fields.items() if is_data(name, field) and not name.startswith("__")}


def _is(value: Any, kinds: Any) -> bool:
    return issubclass(type(value), kinds)


def _can_be_wrong(value: Any) -> bool:
    if _is(value, enum.Enum):
        return _wrong(value, 0, {}) is not value
    return value is None or _is(value, PLAIN) or bool(_fields(value))


def _wrong(value: Any, depth: int, met: dict[int, Any]) -> Any:
    """Of the same type, so that it gets as far as an assertion."""
    if value is None:
        return 1
    if _is(value, enum.Enum):
        return next((member for member in type(value) if member is not value), value)
    if _is(value, bool):
        return not value
    if _is(value, numbers.Number):
        return value + abs(value) + 1 if abs(value) < float("inf") else 0.0
    if _is(value, (str, bytes)):
        mark: Any = "~" if _is(value, str) else b"~"
        return mark + value[::-1] + mark
    if _is(value, TIMES):
        return value + A_WHILE
    if _is(value, pathlib.PurePath):
        return value / "~"
    if _is(value, uuid.UUID):
        return type(value)(int=value.int ^ 1)
    if depth and id(value) not in met:
        # A value may hold itself.
        met[id(value)] = value
        met[id(value)] = _with_wrong_parts(value, depth - 1, met)
    return met.get(id(value), value)


def _with_wrong_parts(value: Any, depth: int, met: dict[int, Any]) -> Any:
    def wrong_member(part: Any) -> Any:
        # No other sabotage changes the length of a list that is held by name.
        other = _wrong(part, depth, met)
        return other + other[-1:] if type(other) is list and len(other) == len(part) else other

    if _is(value, SEQUENCES):
        parts = [_wrong(part, depth, met) for part in value]
        if all(new is old for new, old in zip(parts, value)):  # noqa: B905
            parts = parts[1:] if parts else [1]
        return type(value)(*parts) if hasattr(value, "_fields") else type(value)(parts)
    if _is(value, dict):
        changed = copy.copy(value)
        changed.update({key: wrong_member(part) for key, part in value.items()} or {"~": 1})
        return changed
    fields = _fields(value)
    changed = copy.copy(value) if fields else value
    for name, field in fields.items():
        if name in getattr(changed, "__dict__", ()):
            vars(changed)[name] = wrong_member(field)
        else:
            object.__setattr__(changed, name, wrong_member(field))
    return changed
