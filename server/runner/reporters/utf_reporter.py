"""A pytest plugin that picks the chosen tests, and tells utf of each as it starts and ends.

PYTEST_DONT_REWRITE: it has no assertion, and rewriting it would slow every start.
"""

from __future__ import annotations

import glob
import json
import os
import re
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from collections.abc import Generator

EVENTS = "UTF_EVENTS"
SELECTION = "UTF_SELECTION"
# What pytest puts before each line that explains an assertion.
MARGIN = re.compile(r"^ \+  (?= *(?:where|and) )", re.MULTILINE)


def pytest_configure(config: pytest.Config) -> None:
    # One file that does not load must not stop the others.
    config.option.continue_on_collection_errors = True
    config.pluginmanager.register(Explainer())
    if any("[" in argument.partition("::")[0] for argument in config.args):
        config.pluginmanager.register(Bracketed(config))
    # pytest-xdist's workers pick tests as well, but only their controller reports.
    if SELECTION in os.environ:
        config.pluginmanager.register(Picker(**json.loads(Path(os.environ[SELECTION]).read_bytes())))
    if EVENTS in os.environ and not hasattr(config, "workerinput"):
        config.pluginmanager.register(Reporter(config, os.environ.pop(EVENTS)))


class Bracketed:
    """pytest takes a `[` in a path for the start of parameters. So it gets a folder above, and ignores the rest of that."""

    def __init__(self, config: pytest.Config) -> None:
        here = config.invocation_params.dir
        self.wanted = [Path(os.path.normpath(here / argument.partition("::")[0])) for argument in config.args]
        paths = [Path(os.path.relpath(path, here)) for path in self.wanted]
        plain = [next(it for it in (path, *path.parents) if "[" not in str(it)) for path in paths]
        outermost = (path for path in plain if not any(parent in plain for parent in path.parents))
        config.args[:] = map(str, dict.fromkeys(outermost))
        # pytest takes a file that it is given, whatever its name and whatever its configuration ignores.
        for path in filter(Path.is_file, self.wanted):
            config.addinivalue_line("python_files", glob.escape(str(path)))
        self.on_the_way = {step for path in self.wanted for step in (path, *path.parents)}

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        if collection_path in self.on_the_way:
            return False
        is_inside = any(folder in self.wanted for folder in collection_path.parents)
        return None if is_inside or collection_path.name == "__init__.py" else True


class Picker:
    def __init__(self, pattern: str | None, parts: dict[str, dict[str, Any]]) -> None:
        self.pattern = re.compile(pattern) if pattern else None
        self.cases = {path: set(part["cases"]) for path, part in parts.items()}
        self.tests = {path: {tuple(test) for test in part["tests"]} for path, part in parts.items()}

    def is_chosen(self, item: pytest.Item) -> bool:
        path, inner = str(item.path), item.nodeid.partition("::")[2]
        titles = (form for title in (inner, inner.partition("[")[0]) for form in (title, title.replace("::", " ")))
        if self.pattern and not any(map(self.pattern.search, titles)):
            return False
        if path not in self.cases or inner in self.cases[path]:
            return True
        name = getattr(item, "originalname", item.name)
        suites = inner.partition("[")[0].split("::")[:-1]
        # An inherited test is chosen by the class that declares it.
        owners = [base.__qualname__.split(".") for base in getattr(getattr(item, "cls", None), "__mro__", ())]
        # ddt and parameterized make `test_total_0_empty` of `test_total`.
        names = {name, *(name[: number.start()] for number in re.finditer(r"_\d+(?=_|$)", name))}
        return any((*suite, name) in self.tests[path] for suite in [suites, *owners] for name in names)

    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> None:
        if self.pattern or self.cases:
            config.hook.pytest_deselected(items=[item for item in items if not self.is_chosen(item)])
            items[:] = filter(self.is_chosen, items)


class Explainer:
    """Adds to a failed report what only the process that ran the test knows."""

    def __init__(self) -> None:
        self.compared: dict[str, str] = {}

    def pytest_assertrepr_compare(self, op: str, left: object, right: object) -> None:
        try:
            self.compared = {"actual": repr(left), "expected": repr(right)} if op in ("==", "is") else {}
        except Exception:  # noqa: BLE001 - a value's own __repr__ may raise anything
            self.compared = {}

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        report = (yield).get_result()
        compared, self.compared = self.compared, {}
        if call.excinfo is None or report.skipped:
            return
        error = call.excinfo.value
        is_check = isinstance(error, (AssertionError, pytest.fail.Exception))
        frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(call.excinfo.tb)]
        report.utf_failure = {
            "kind": "assertion" if is_check and call.when == "call" else "exception",
            "frames": [frame for frame in reversed(frames) if frame[1]][:100],
            **(compared if is_check and "assert " in str(error) else {}),
        }


class Reporter:
    def __init__(self, config: pytest.Config, path: str) -> None:
        self.root = config.rootpath
        # Opened now, since a test may replace `open` or the whole file system.
        self.events = Path(path).open("ab", buffering=0)  # noqa: SIM115
        self.encode = json.JSONEncoder().encode
        self.running: dict[str, dict[str, Any]] = {}
        self.collecting: set[str] = set()
        self.failed_once: set[str] = set()
        self.finished = 0

    def send(self, event: str, **fields: object) -> None:
        # JSON readers refuse half of a surrogate pair, so encoding replaces it.
        line = self.encode({"event": event, **fields})
        if "\\ud" in line:
            line = json.dumps({"event": event, **fields}, ensure_ascii=False)
        self.events.write(line.encode("utf-8", "replace") + b"\n")

    def case(self, node: str) -> dict[str, Any]:
        head, bracket, parameters = node.partition("::")[2].partition("[")
        path, titles = node.partition("::")[0], head.split("::") if head else []
        module = re.sub(r"\.py$", "", path).replace("/", ".")
        case: dict[str, Any] = {"key": node, "file": os.path.normpath(self.root / path), "name": module}
        if titles:
            titles[-1] += bracket + parameters
            case.update(classname=".".join([module, *titles[:-1]]), name=titles[-1], selector="::".join(titles))
        return {**case, "titles": titles}

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.Module):
            self.collecting.add(collector.nodeid)
            self.send("start", **self.case(collector.nodeid))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.nodeid in self.collecting:
            self.collecting.remove(report.nodeid)
            self.send("forget", key=report.nodeid)
        if report.failed:
            trace = report.longreprtext
            said = [line[1:].strip() for line in trace.splitlines() if line.startswith("E ")]
            places = re.findall(r'^(?:E +File ")?(\S.*?\.py)(?::|", line )(\d+)', trace, re.MULTILINE)
            frames = [(path, int(line)) for path, line in reversed(places)]
            failure = {"kind": "load_error", "message": "\n".join(said), "trace": trace, "frames": frames}
            self.send("finish", **{**self.case(report.nodeid), "selector": None}, outcome="errored", failure=failure)
        elif report.skipped:
            self.send("finish", **self.case(report.nodeid), outcome="skipped", reason=reason(report))

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        # A file that is only looked into for one of its tests gets no report.
        for node in self.collecting:
            self.send("forget", key=node)
        self.send("plan", cases=len(session.items))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.running[nodeid] = self.case(nodeid)
        self.send("start", **self.running[nodeid])

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        case = self.running.get(report.nodeid) or self.running.setdefault(report.nodeid, self.case(report.nodeid))
        is_subtest = hasattr(report, "context")
        if is_subtest:
            case["is_idle"] = case.get("is_idle", True) and report.skipped
        else:
            case["seconds"] = case.get("seconds", 0) + report.duration
        if str(report.outcome) == "rerun":
            self.failed_once.add(report.nodeid)
        elif "failure" in case:
            pass
        elif report.failed:
            crash = getattr(report.longrepr, "reprcrash", None)
            case["outcome"] = "failed" if report.when == "call" else "errored"
            case["output"] = report.capstdout + report.capstderr + report.caplog
            case["failure"] = {
                "kind": "exception" if report.when in ("setup", "call", "teardown") else "crash",
                "message": MARGIN.sub("", crash.message) if crash else "",
                "trace": report.longreprtext,
                **getattr(report, "utf_failure", {}),
            }
        elif report.skipped and not is_subtest:
            case.update(outcome="skipped", reason=reason(report))
        elif report.when == "call":
            case.update(outcome="passed", flaky=report.nodeid in self.failed_once)
        # When one of pytest-xdist's workers dies, nothing follows.
        if case.get("failure", {}).get("kind") == "crash":
            self.pytest_runtest_logfinish(report.nodeid)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        case = self.running.pop(nodeid, None)
        self.finished += 1
        if case is not None:
            self.send("finish", **{"outcome": "skipped", **case})

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        # `-x` may also stop the collection, so that the tests in later files are never counted.
        if self.finished < session.testscollected or (not self.finished and (session.shouldfail or session.shouldstop)):
            self.send("stopped_early")
        if exitstatus not in (pytest.ExitCode.INTERRUPTED, pytest.ExitCode.INTERNAL_ERROR):
            self.send("end")


def reason(report: pytest.TestReport | pytest.CollectReport) -> str:
    if hasattr(report, "wasxfail"):
        return f"expected to fail: {report.wasxfail}"
    return report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longreprtext
