"""What instrumented Python calls. UTF_SABOTAGE is the site that is on, and UTF_REACHED a file for those that run."""

from __future__ import annotations

import copy
import enum
import numbers
import os
from typing import Any

ACTIVE = int(os.environ.get("UTF_SABOTAGE", "0"))
DEPTH = 3
SEQUENCES = (list, tuple, set, frozenset)
PLAIN = (numbers.Number, str, bytes, dict, *SEQUENCES)

# Taken now, since a test may replace them.
_log = os.open(os.environ["UTF_REACHED"], os.O_WRONLY | os.O_APPEND) if "UTF_REACHED" in os.environ else None
_write = os.write
_seen: set[int] = set()
_test = ""


def begin(test: str) -> None:
    global _test
    _test = test
    _seen.clear()


def at(site: int) -> bool:
    if _log is not None and site not in _seen:
        _seen.add(site)
        _write(_log, f"{site}\t{_test}\n".encode("utf-8", "replace"))
    return site == ACTIVE


def _matters(site: int) -> bool:
    return site == ACTIVE or (_log is not None and site not in _seen)


def stored(site: int, value: Any) -> Any:
    return _wrong(value, DEPTH) if _matters(site) and _can_be_wrong(value) and at(site) else value


def returned(site: int, value: Any) -> Any:
    if _matters(site + 1) and type(value) in (int, float, str, bytes, dict, *SEQUENCES) and value and at(site + 1):
        return type(value)()
    return stored(site, value)


def _fields(value: Any) -> dict[str, Any]:
    """Without asking the value itself, which may be a lazy stand-in for another."""
    try:
        fields = {} if callable(value) else object.__getattribute__(value, "__dict__")
    except (AttributeError, TypeError):
        return {}
    return {name: field for name, field in list(fields.items()) if _is(field, PLAIN) and not name.startswith("__")}


def _is(value: Any, kinds: Any) -> bool:
    return issubclass(type(value), kinds)


def _can_be_wrong(value: Any) -> bool:
    if _is(value, enum.Enum):
        return _wrong(value, 0) is not value
    return value is None or _is(value, PLAIN) or bool(_fields(value))


def _wrong(value: Any, depth: int) -> Any:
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
    return _with_wrong_parts(value, depth) if depth else value


def _with_wrong_parts(value: Any, depth: int) -> Any:
    if _is(value, SEQUENCES):
        parts = [_wrong(part, depth - 1) for part in value]
        if all(new is old for new, old in zip(parts, value)):  # noqa: B905
            parts = parts[1:] if parts else [1]
        return type(value)(*parts) if hasattr(value, "_fields") else type(value)(parts)
    if _is(value, dict):
        changed = copy.copy(value)
        changed.update({key: _wrong(part, depth - 1) for key, part in value.items()} or {"~": 1})
        return changed
    fields = _fields(value)
    changed = copy.copy(value) if fields else value
    for name, field in fields.items():
        vars(changed)[name] = _wrong(field, depth - 1)
    return changed
