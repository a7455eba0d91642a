"""A pytest plugin that tries many sabotages in one run, each in a fork that has all imports behind it."""

from __future__ import annotations

import json
import os
import signal
from collections import defaultdict
from pathlib import Path
from typing import Any

import pytest
import utf_sabotage
from utf_prover import key_of

# A test that fails at random seldom does so this many more times in a row.
REPEATS = 3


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

    def run(self, log: Any) -> None:
        """A test that does not pass in a fork with no sabotage is left to whole runs."""
        done: set[int] = set()
        for site, concerned in self.plan["rounds"]:
            tests = set(concerned) - done
            fates = {test: self.verdict(it) for test, it in self.run_in_fork(site, tests).items()} if tests else {}
            failed = {test for test, (fate, _) in fates.items() if fate != "passed"}
            control = self.run_in_fork(0, tests) if failed else {}
            unsteady = {test for test in failed if self.verdict(control.get(test, []))[0] != "passed"}
            caught = {test for test in failed - unsteady if fates[test][0] == "caught"}
            done |= unsteady | caught
            for _ in range(REPEATS if caught else 0):
                again = self.run_in_fork(site, tests)
                passed = (test for test in caught if self.verdict(again.get(test, []))[0] == "passed")
                fates.update(dict.fromkeys(passed, ("flaky", "")))
            for test in fates.keys() - unsteady:
                log.write(json.dumps([test, site, *fates[test]]).encode() + b"\n")


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> bool:
    if hasattr(os, "fork"):
        with Path(os.environ["UTF_SCOUTED"]).open("ab", buffering=0) as log:
            Scout(session, json.loads(Path(os.environ["UTF_PLAN"]).read_bytes())).run(log)
    return True
