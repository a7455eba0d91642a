"""A pytest plugin that tries many sabotages in one run, each in a fork that has all imports behind it.

PYTEST_DONT_REWRITE: it has no assertion, and rewriting it would slow every start.
"""

from __future__ import annotations

import inspect
import json
import os
import re
import signal
import sys
from collections import defaultdict
from pathlib import Path
from types import CodeType
from typing import Any

import pytest
import utf_sabotage
from utf_prover import COPY, key_of

# Whether each fork after a failure has the sabotage. Neither chance nor a test that fails every other time keeps step.
TURNS = (False, True, True, False, False, True)
TURNS_IF_CHANCY = (*TURNS, *(False, True) * 7)
ADDRESS = re.compile(r"0x[0-9a-f]+")
SET_UP = ("setUp", "setUpClass", "setup_method", "setup_class")


def names_in(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(names_in(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


def may_read_kept_value(item: pytest.Item, sources: list[str]) -> bool:
    """Whether a test takes arguments, or it or a helper names anything of the project's but code."""
    test: Any = inspect.unwrap(getattr(item, "function", len))
    if not inspect.isfunction(test) or set(inspect.signature(test).parameters) - {"self"}:
        return True
    names, size = set(SET_UP), 0
    met = {id(it): it for it in (test, getattr(item, "cls", None)) if it is not None}
    while size < (size := len(names) + len(met)):
        for thing in list(met.values()):
            holders: list[Any] = []
            if inspect.isfunction(thing):
                path = thing.__code__.co_filename
                if path.startswith(COPY) and path not in sources:
                    names |= names_in(thing.__code__)
                    holders = [thing.__globals__]
            elif inspect.isclass(thing):
                holders = [vars(base) for base in thing.__mro__ if is_own(sys.modules.get(base.__module__))]
            elif inspect.ismodule(thing):
                holders = [vars(thing)] if is_own(thing) else []
            elif not inspect.isbuiltin(thing):
                return True
            found = (holder[name] for holder in holders for name in names if name in holder)
            plain = [it.__func__ if type(it) in (classmethod, staticmethod) else it for it in found]
            met.update((id(it), it) for it in plain)
    return False


def is_own(module: object) -> bool:
    return str(getattr(module, "__file__", "")).startswith(COPY)


class Witness:
    """Lives in a fork, and writes down each report."""

    def __init__(self, pipe: int, tests: dict[str, int]) -> None:
        self.pipe, self.tests, self.write, self.encode = pipe, tests, os.write, json.JSONEncoder().encode

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        failure = getattr(report, "utf_failure", {}) if report.failed else {}
        message = getattr(getattr(report.longrepr, "reprcrash", None), "message", "")
        fate = "asserted" if failure.get("kind") == "assertion" else str(report.outcome)
        place = failure["frames"][0][0] if failure.get("frames") else ""
        line = [self.tests[report.nodeid], report.when, fate, message[:500], place]
        self.write(self.pipe, self.encode(line).encode() + b"\n")


class Scout:
    def __init__(self, session: pytest.Session, plan: dict[str, Any]) -> None:
        self.session, self.plan = session, plan
        self.items = [(item, plan["cases"][key_of(item)]) for item in session.items if key_of(item) in plan["cases"]]

    def run_in_fork(self, site: int, tests: set[int]) -> dict[int, list[tuple[str, str, str]]]:
        """Gives nothing if the fork hung or died."""
        chosen = [(item, test) for item, test in self.items if test in tests]
        reading, writing = os.pipe()
        child = os.fork()
        if child == 0:
            try:
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                signal.alarm(self.plan["seconds"])
                utf_sabotage.ACTIVE = site
                self.session.config.pluginmanager.register(Witness(writing, {it.nodeid: test for it, test in chosen}))
                items = [item for item, _ in chosen]
                for item, following in zip(items, [*items[1:], None]):  # noqa: B905
                    item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
                os._exit(0)
            finally:
                os._exit(1)
        os.close(writing)
        with os.fdopen(reading, "rb") as pipe:
            lines = pipe.readlines()
        reports = defaultdict(list)
        for test, when, fate, message, place in map(json.loads, lines if os.waitpid(child, 0)[1] == 0 else ()):
            if when == "call" or fate != "passed":
                reports[test].append((fate, message, place))
        return reports

    def verdict(self, reports: list[tuple[str, str, str]]) -> tuple[str, str]:
        for fate, message, place in reports:
            if fate == "asserted" and place not in self.plan["sources"]:
                return "caught", message
        fates = {fate for fate, _, _ in reports} - {"skipped"}
        return "passed" if fates == {"passed"} else "crashed", ""

    def verdicts(self, site: int, tests: set[int]) -> dict[int, tuple[str, str]]:
        return {test: self.verdict(reports) for test, reports in self.run_in_fork(site, tests).items()}

    def try_site(self, site: int, tests: set[int]) -> dict[int, tuple[str, str]]:
        """A test that does not pass in a fork with no sabotage is unsteady, and is left to whole runs."""
        fates = self.verdicts(site, tests)
        failed = {test for test, (fate, _) in fates.items() if fate != "passed"}
        chancy = set(self.plan["chancy"])
        for turn, is_sabotaged in enumerate(TURNS_IF_CHANCY):
            if not (failed if turn < len(TURNS) else failed & chancy):
                break
            again = self.verdicts(site if is_sabotaged else 0, tests)
            for test in failed:
                fate, message = again.get(test, ("lost", ""))
                if fate != ("caught" if is_sabotaged else "passed"):
                    fates[test] = ("flaky" if turn and fate in ("passed", "caught") else "unsteady", "")
                elif is_sabotaged and ADDRESS.sub("", message) != ADDRESS.sub("", fates[test][1]):
                    chancy.add(test)
            failed = {test for test in failed if fates[test][0] == "caught"}
        return fates

    def run(self, log: Any) -> None:
        """A fork keeps what the imports worked out with no sabotage, so their sites are left to whole runs."""
        done: set[int] = set()
        left_out = utf_sabotage.end_imports()
        if self.plan["is_after_import"]:
            left_out = set()
            done = {test for item, test in self.items if may_read_kept_value(item, self.plan["sources"])}
        for site, concerned in self.plan["rounds"]:
            tests = set() if site in left_out else set(concerned) - done
            for test, (fate, message) in self.try_site(site, tests).items() if tests else ():
                log.write(json.dumps([test, site, fate, message]).encode() + b"\n")
                if fate not in ("passed", "crashed"):
                    done.add(test)


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> bool:
    if hasattr(os, "fork"):
        with Path(os.environ["UTF_SCOUTED"]).open("ab", buffering=0) as log:
            Scout(session, json.loads(Path(os.environ["UTF_PLAN"]).read_bytes())).run(log)
    return True
