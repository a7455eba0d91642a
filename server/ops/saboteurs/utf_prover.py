"""A pytest plugin that makes imports load the copy of the project, and tells which of its code each test runs.

PYTEST_DONT_REWRITE: it has no assertion, and rewriting it would slow every start.
"""

from __future__ import annotations

import ast
import gc
import importlib.util
import json
import os
import sys
import threading
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest
import utf_sabotage

if TYPE_CHECKING:
    from collections.abc import Generator, Iterator
    from importlib.machinery import ModuleSpec
    from types import CodeType, FrameType

ORIGINAL = os.environ["UTF_ORIGINAL"]
COPY = os.environ["UTF_COPY"]
TRACE = os.environ.get("UTF_TRACE")
WANTS_LINES = "UTF_TRACE_LINES" in os.environ


def in_copy(path: str) -> str:
    if path.startswith(COPY + os.sep):
        return path
    real = os.path.realpath(path)
    twin = COPY + real[len(ORIGINAL) :]
    return twin if (real + os.sep).startswith(ORIGINAL + os.sep) and Path(twin).exists() else path


class Redirector:
    """An editable install may have a finder of its own, which knows only the original."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        found = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next((spec for spec in found if spec), None)
        if spec is None:
            return None
        if spec.has_location and spec.origin and in_copy(spec.origin) != spec.origin:
            return importlib.util.spec_from_file_location(name, in_copy(spec.origin))
        folders = list(spec.submodule_search_locations or ())
        if spec.origin is None and folders != [*map(in_copy, folders)]:
            spec.submodule_search_locations = [*map(in_copy, folders)]
        return spec


sys.path[:] = map(in_copy, sys.path)
sys.meta_path.insert(0, Redirector())


def key_of(item: pytest.Item) -> str:
    return f"{item.path.as_posix()[len(COPY) + 1 :]}::{item.nodeid.partition('::')[2]}"


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    utf_sabotage.begin(f"around\t{key_of(item)}")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    utf_sabotage.begin(f"call\t{key_of(item)}")


def pytest_sessionfinish() -> None:
    # Going through all that was imported for garbage would take longer than most tests.
    gc.freeze()


def statements_of(node: ast.AST, function: str = "") -> Iterator[tuple[int, int, str]]:
    """The first and last line of each, and the function that it stands in. Outer ones come first."""
    for child in ast.iter_child_nodes(node):
        is_text = isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant)
        if isinstance(child, (ast.stmt, ast.ExceptHandler)) and not is_text:
            yield child.lineno, child.end_lineno or child.lineno, function
        is_function = isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef))
        yield from statements_of(child, function or (getattr(child, "name", "") if is_function else ""))


class Tracer:
    def __init__(self, path: str) -> None:
        self.path = path
        self.tests: dict[str, dict[str, set[int]]] = {}
        # For each test, the functions that it entered, in order, with whether only its fixtures did.
        self.calls: dict[str, dict[CodeType, bool]] = {}
        self.opened: dict[str, set[str]] = defaultdict(set)
        # What a test writes is no data of its own, even if it reads it back.
        self.made: dict[str, set[str]] = defaultdict(set)
        self.test, self.is_around = "", True
        sys.addaudithook(self.on_audit)

    def on_audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("open", "sqlite3.connect") and isinstance(arguments[0], (str, os.PathLike)):
            path = str(arguments[0])
            flags = arguments[2] if event == "open" else 0
            if flags & os.O_TRUNC:
                self.made[self.test].add(path)
            is_output = flags & os.O_WRONLY or path in self.made[self.test]
            # Made absolute only later, since a test may have replaced anything that could be called here.
            if not is_output and not path.endswith((".py", ".pyc")) and "\0" not in path:
                self.opened[self.test].add(path)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self) -> Generator[None, Any, None]:
        self.is_around = False
        yield
        self.is_around = True

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, None]:
        self.test = key_of(item)
        lines, calls = self.tests.setdefault(self.test, defaultdict(set)), self.calls.setdefault(self.test, {})

        def on_line(frame: FrameType, _event: str, _argument: Any) -> Any:
            lines[frame.f_code.co_filename].add(frame.f_lineno or 0)
            return on_line

        def on_call(frame: FrameType, _event: str, _argument: Any) -> Any:
            if not frame.f_code.co_filename.startswith(COPY):
                return None
            lines[frame.f_code.co_filename].add(0)
            calls[frame.f_code] = self.is_around and calls.get(frame.f_code, True)
            return on_line if WANTS_LINES else None

        earlier = sys.gettrace()
        threading.settrace(on_call)
        sys.settrace(on_call)
        yield
        sys.settrace(earlier)
        threading.settrace(earlier)

    def pytest_sessionfinish(self) -> None:
        statements = {}
        for path in {path for files in self.tests.values() for path in files if WANTS_LINES}:
            try:
                statements[path] = list(statements_of(ast.parse(Path(path).read_bytes())))
            except (OSError, SyntaxError, ValueError):
                continue  # A template gives its name to the code that is made of it.
        tests = {test: {path: sorted(hit) for path, hit in files.items()} for test, files in self.tests.items()}
        calls = {
            test: [
                (it.co_filename, it.co_firstlineno) for it in sorted(met, key=met.__getitem__) if "<" not in it.co_name
            ]
            for test, met in self.calls.items()
        }
        opened = {
            test: [path for path in map(os.path.realpath, list(paths)) if path.startswith(COPY + os.sep)]
            for test, paths in list(self.opened.items())
        }
        written = {"tests": tests, "statements": statements, "calls": calls, "opened": opened}
        with Path(self.path).open("ab", buffering=0) as trace:
            trace.write(json.dumps(written).encode() + b"\n")


def pytest_configure(config: pytest.Config) -> None:
    if TRACE:
        config.pluginmanager.register(Tracer(TRACE))
