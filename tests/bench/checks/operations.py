"""Every operation through the command line, MCP, the SDK and the language server, on projects of three sizes."""

import importlib
import os
import re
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

_ROUNDS = 3
_MOST_RATIO = 12
_METHOD = (
    f"Milliseconds to the answer, the best of {_ROUNDS} with a warm cache, on the example shop / marshmallow 3.26.1 / "
    "ten copies of that. Each test has a drafted block and cites a requirement. *Ratio* is the largest of ten copies to "
    f"one, and must be at most {_MOST_RATIO}."
)
_TOOLS = Table(
    "Every operation",
    f"{_METHOD} The command line includes its start, and MCP cuts lists at 25. Inputs of designs grow with the project.",
    ("Tool", "Command line", "MCP", "SDK", "Ratio"),
)
_REQUESTS = Table(
    "Every request of an editor", f"{_METHOD} The largest test file is open.", ("Request", "LSP", "Ratio")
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


def _best(work: Callable[[], object]) -> float:
    """Work that gives nothing has not been done."""
    times = []
    for _ in range(_ROUNDS):
        started = time.perf_counter()
        if not work():
            raise BenchError(f"no answer from {work}")
        times.append(time.perf_counter() - started)
    return min(times)


def _time_tools(project: Project) -> _Times:
    times: _Times = {}
    with ExitStack() as stack:
        server = stack.enter_context(mcp.serving([utf.binary(), "mcp"], project.root))
        stack.enter_context(mock.patch.dict(os.environ, UTF_BINARY=str(utf.binary())))
        stack.enter_context(mock.patch.object(sys, "path", [str(CHECKOUT / "server/python"), *sys.path]))
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        sdk = importlib.import_module("utf")
        stack.callback(sdk.close)
        calls = _calls(project)
        if unlisted := {tool["name"] for tool in server.request("tools/list")["tools"]} - calls.keys() - _NOT_TIMED:
            raise BenchError(f"give these tools a call in {__file__}: {', '.join(sorted(unlisted))}")
        for tool, (words, arguments) in calls.items():
            command = Command([utf.binary(), *(words or "").split()], project.root, exit_codes=(0, 1, 3))
            times[tool] = [
                _best(command.run) if words else None,
                _best(partial(server.call, tool, **arguments)),
                _best(partial(getattr(sdk, tool), project_dir=project.root, **arguments)),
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
        "start, and open": [_best(partial(start, None))],
        "start, open, and references": [_best(partial(start, "textDocument/references"))],
    }
    with editing([utf.binary(), "lsp"], project.root, file) as editor:
        for method, params in requests.items():
            times[method] = [_best(partial(editor.request, method, **params))]
    return times
