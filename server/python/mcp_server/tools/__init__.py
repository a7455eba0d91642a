"""Each module here gives one tool, with its arguments in the original's order."""

from collections.abc import Callable
from typing import Any

import utf


def tool(name: str, *order: str) -> Callable[..., dict[str, Any]]:
    def function(*by_position: object, **by_name: object) -> dict[str, Any]:
        if len(by_position) > len(order):
            raise TypeError(f"{name}() takes at most {len(order)} positional arguments")
        return dict(utf.call(name, dict(**dict(zip(order, by_position, strict=False)), **by_name)))

    function.__name__ = function.__qualname__ = name
    return function
