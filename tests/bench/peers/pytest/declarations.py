"""A pytest plugin that writes where each collected test's function is declared, to the file in UTF_BENCH_REPORT."""

import functools
import importlib
import inspect
import json
import os
import sys
from pathlib import Path

import pytest

_imported: set[str] = set()
_not_imported: set[str] = set()


def pytest_configure() -> None:
    """Django's tests can be imported only once its own runner has installed their apps."""
    if "DJANGO_SETTINGS_MODULE" in os.environ:
        # Some classes ask the database what it supports as soon as they are inspected.
        for database in importlib.import_module("django.conf").settings.DATABASES.values():
            database["NAME"] = ":memory:"
        importlib.import_module("runtests").setup_run_tests(verbosity=0, start_at=None, start_after=None)


def pytest_collectreport(report: pytest.CollectReport) -> None:
    """A file counts only if every class in it could be collected too."""
    if (file := report.nodeid.partition("::")[0]).endswith(".py"):
        (_imported if report.passed else _not_imported).add(str(Path(file).resolve()))


def pytest_collection_finish(session: pytest.Session) -> None:
    # Mixins live in modules that pytest imports and does not collect.
    modules = {file for module in list(sys.modules.values()) if (file := getattr(module, "__file__", None))}
    report = {
        "imported": sorted((_imported | modules) - _not_imported),
        "declarations": sorted({_declaration(item) for item in session.items if isinstance(item, pytest.Function)}),
    }
    Path(os.environ["UTF_BENCH_REPORT"]).write_text(json.dumps(report))


def _declaration(item: pytest.Function) -> tuple[str, str]:
    """The file and the dotted name of the item's function."""
    name = item.originalname
    function = inspect.unwrap(item.function)
    if hasattr(function, "hypothesis"):
        function = inspect.unwrap(function.hypothesis.inner_test)
    # `setattr(Class, name, partialmethod(function, ...))` is one more way to parametrize.
    partial = inspect.getattr_static(item.cls, name, None)
    if isinstance(partial, functools.partialmethod):
        function = inspect.unwrap(partial.func)
        name = function.__name__
    if getattr(function, "__name__", None) == name:
        return inspect.getfile(sys.modules[function.__module__]), function.__qualname__.replace("<locals>.", "")
    # An alias, a generated function, or a decorator that hides what it wraps: go by where the name is bound.
    for owner in getattr(item.cls, "__mro__", ()):
        if name in vars(owner):
            return inspect.getfile(owner), f"{owner.__qualname__}.{name}".replace("<locals>.", "")
    return str(item.path), name
