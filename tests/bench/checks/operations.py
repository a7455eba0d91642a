"""Every operation through the command line, MCP, the SDK and the language server, on projects of three sizes."""

import importlib
import os
import re
import resource
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from unittest import mock

from harness import adopted, mcp, utf
from harness.adopted import Project
from harness.folders import CHECKOUT, scratch
from harness.lsp import editing
from harness.process import BenchError, Command
from harness.suites import Suite
from harness.table import Row, Table

_FEWEST_ROUNDS, _MOST_ROUNDS, _SECONDS_OF_ROUNDS = 2, 20, 0.1
_MOST_RATIO = 12
_TOOLS = Table(
    "Every operation",
    f"CPU milliseconds of client and utf together, the best of {_FEWEST_ROUNDS} to {_MOST_ROUNDS} calls with a warm "
    "cache, on the example shop / marshmallow 3.26.1 / ten copies of that. Each test has a drafted block and cites a "
    "requirement, and the inputs of designs grow with the project. The command line includes its start, and MCP cuts "
    f"lists at 25. *Ratio* is the largest of ten copies to one, and must be at most {_MOST_RATIO}.",
    ("Tool", "Command line", "MCP", "SDK", "Ratio"),
)
_REQUESTS = Table(
    "Every request of an editor",
    "Milliseconds to the answer, on the same three projects, with the largest test file open.",
    ("Request", "LSP", "Ratio"),
)

# These wait for a runner or a service, and have checks of their own or none.
_NOT_TIMED = {
    *("run_tests", "rerun_failed", "prove_tests", "run_mutation_tests"),
    *("list_artifacts", "parse_artifact", "run_api_4_layer_validation", "run_ui_dom_checklist"),
}

_Times = dict[str, list[float | None]]
"""For each operation, the seconds in each interface that has it."""


def _calls(project: Project) -> dict[str, tuple[str | None, Mapping[str, object]]]:
    """Each tool's command, if it has one, and its arguments."""
    source, run, failing = project.source, project.results_run, f"copy0/tests/test_failing.py::{adopted.FAILING_TEST}"
    cases = [{"id": f"TC-{id}", "covers_ac": [id]} for id in project.requirements]
    return {
        "health": (None, {}),
        "check_tests": ("check", {}),
        "validate_test_contract": (None, {"test_content": (project.root / project.test).read_text()}),
        "generate_tests": ("generate . --dry-run", {"file_path": "."}),
        "suggest_test_types": (f"generate {source} --suggest", {"file_path": source}),
        "detect_language_framework": (f"generate {source} --detect", {"file_path": source}),
        "analyze_coverage": ("coverage", {}),
        "get_coverage": (f"runs coverage {project.coverage_run}", {"run_id": project.coverage_run}),
        "register_contracts": ("register", {}),
        "get_failures": (f"runs failures {run}", {"run_id": run}),
        "get_test_detail": (f"runs detail {failing} {run}", {"test_name": failing, "run_id": run}),
        "import_test_results": ("import results.xml", {"junit_xml_path": "results.xml"}),
        "query_registry": ("query", {}),
        "build_traceability_matrix": ("trace", {}),
        "feedback_status": ("status", {}),
        "generate_report": ("report", {}),
        "discover": ("runs discover", {}),
        "run_affected": ("run --affected --list", {"list": True}),
        "parse_log": ("runs parse-log pytest.log", {"text": (project.root / "pytest.log").read_text()}),
        "list_runs": ("runs list", {}),
        "generate_pairwise": ("design pairwise model.json", {"parameters": "model.json"}),
        "verify_pairwise_coverage": (
            "design audit model.json suite.json",
            {"parameters": "model.json", "combinations": "suite.json"},
        ),
        "analyze_bva": ("design bva ranges.json", {"ranges": "ranges.json"}),
        "generate_decision_table": ("design decision-table table.json", {"file_path": "table.json"}),
        "design_test_package": ("design package", {}),
        "build_traceability": (None, {"criteria": project.requirements, "test_cases": cases}),
    }


def run() -> Iterator[Row]:
    with scratch() as folder, mock.patch.dict(os.environ, UTF_CACHE_DIR=str(folder / "cache")):
        shop = adopted.recorded(CHECKOUT / "tests/examples/shop", folder / "shop")
        real = adopted.recorded(Suite("Python", "marshmallow").root, folder / "marshmallow")
        sizes = [(shop, 1, "tiny"), (real, 1, "real"), (real, 10, "tenfold")]
        projects = [adopted.adopt(original, copies, folder / name) for original, copies, name in sizes]
        yield from _rows(_TOOLS, [_time_tools(project) for project in projects])
        yield from _rows(_REQUESTS, [_time_requests(project) for project in projects])


def _rows(table: Table, sizes: Sequence[_Times]) -> Iterator[Row]:
    for name in sizes[0]:
        cells, ratios = [], []
        for seconds in zip(*(size[name] for size in sizes), strict=True):
            known = [1000 * each for each in seconds if each is not None]
            cells.append(" / ".join(f"{each:.{0 if each >= 10 else 1}f}" for each in known))
            ratios += [known[2] / known[1]] if known else []
        yield Row(table, [f"`{name}`", *cells, f"{max(ratios):.1f}"], met=max(ratios) <= _MOST_RATIO)


def _best(clock: Callable[[], float], work: Callable[[], object], before: Callable[[], None] = lambda: None) -> float:
    times: list[float] = []
    while len(times) < _FEWEST_ROUNDS or (len(times) < _MOST_ROUNDS and sum(times) < _SECONDS_OF_ROUNDS):
        before()
        started = clock()
        if not work():
            raise BenchError(f"no answer from {work}")
        times.append(clock() - started)
    return min(times)


def _cpu_clock(servers: Sequence[int]) -> float:
    """Of this process, of its children that have ended, and of these."""
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    # Linux's `clock_getcpuclockid`, which Python lacks.
    running = sum(time.clock_gettime(~pid << 3 | 2) for pid in servers)
    return time.process_time() + ended.ru_utime + ended.ru_stime + running


def _time_tools(project: Project) -> _Times:
    def renew_results() -> None:
        """An import of the same file again would have nothing to record."""
        with (project.root / "results.xml").open("a") as results:
            results.write(f"<!-- {time.time_ns()} -->")

    times: _Times = {}
    with ExitStack() as stack:
        server = stack.enter_context(mcp.serving([utf.binary(), "mcp"], project.root))
        stack.enter_context(mock.patch.dict(os.environ, UTF_BINARY=str(utf.binary())))
        stack.enter_context(mock.patch.object(sys, "path", [str(CHECKOUT / "server/python"), *sys.path]))
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        sdk = importlib.import_module("utf")
        stack.callback(sdk.close)
        sdk.health()
        best = partial(_best, partial(_cpu_clock, [server.pid, sdk._client._server.process.pid]), before=renew_results)
        calls = _calls(project)
        if unlisted := {tool["name"] for tool in server.request("tools/list")["tools"]} - calls.keys() - _NOT_TIMED:
            raise BenchError(f"give these tools a call in {__file__}: {', '.join(sorted(unlisted))}")
        for tool, (words, arguments) in calls.items():
            command = Command([utf.binary(), *(words or "").split()], project.root, exit_codes=(0, 1, 3))
            times[tool] = [
                best(command.run) if words else None,
                best(partial(server.call, tool, **arguments)),
                best(partial(getattr(sdk, tool), project_dir=project.root, **arguments)),
            ]
    return times


def _time_requests(project: Project) -> _Times:
    file = project.root / project.test
    lines = file.read_text().splitlines()

    def at(pattern: str) -> dict[str, int]:
        found = ((number, re.search(pattern, line)) for number, line in enumerate(lines))
        return next({"line": number, "character": match.end()} for number, match in found if match)

    cited, name = at(r": REQ-"), at(r"def test_")
    requests: dict[str, Mapping[str, object]] = {
        "textDocument/references": {"position": cited, "context": {"includeDeclaration": True}},
        "textDocument/hover": {"position": cited},
        "textDocument/completion": {"position": cited},
        "textDocument/codeAction": {"range": {"start": name, "end": at(r"# ---$")}, "context": {"diagnostics": []}},
        "textDocument/codeLens": {},
        "textDocument/documentSymbol": {},
        "workspace/symbol": {"query": "TC-"},
        "textDocument/definition": {"position": cited},
        "textDocument/rename": {"position": cited, "newName": "REQ-99999"},
    }

    def start(method: str | None) -> object:
        with editing([utf.binary(), "lsp"], project.root, file) as editor:
            return editor.request(method, **requests[method]) if method else editor

    times: _Times = {
        "start, and open": [_best(time.perf_counter, partial(start, None))],
        "start, open, and references": [_best(time.perf_counter, partial(start, "textDocument/references"))],
    }
    with editing([utf.binary(), "lsp"], project.root, file) as editor:
        for method, params in requests.items():
            times[method] = [_best(time.perf_counter, partial(editor.request, method, **params))]
    return times
