"""`register`, `import` and `report` on 10,000 tests, against Universal Test Framework 1.0.3."""

import json
import os
import shutil
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from harness import mcp, timing, utf
from harness.folders import scratch
from harness.process import BenchError, Command
from harness.python_peers import original_server, programs
from harness.table import Row, Table

_FILES, _TESTS_PER_FILE = 200, 50
_TESTS = _FILES * _TESTS_PER_FILE
_TABLE = Table(
    f"The registry, with {_TESTS:,} tests",
    f"The median of {timing.ROUNDS} interleaved runs on a generated pytest project with a block on each test, each "
    "from an empty registry and an empty cache, which `register` fills. utf's figures are for its whole process. The "
    "peer's time is for the MCP call alone.",
    ("Job", "Measure", "1.0.3", "utf", "Ratio", "Target"),
)
_TEST = """
    def test_total_{number}(self):
        # --- TC-CART-{number:05} ---
        # WHY_GENERATED: Customers pay this total, so a wrong sum loses money on order {number}.
        # REQUIREMENT_MAPPING: REQ-{requirement} totals are the sum of their lines
        # HOW_IT_EXERCISES: GIVEN a cart with two lines priced at {number} and 3 WHEN its total is asked
        #   for with no discount THEN the sum of both lines comes back.
        # COVERAGE_CONTRIBUTION: Line coverage of cart.total, 75% of the module
        # EXPECTED_OUTCOME: total returns exactly the two prices added together.
        # GAPS_MISSING: Does not cover an empty cart, or one with very many lines.
        # MEANINGFULNESS_CHECK: Meaningful: no other test checks the sum of these two prices.
        lines = [{number}, 3]
        assert total(lines) == {number} + 3
"""


class _Cost(NamedTuple):
    seconds: float
    megabytes: float


def run() -> Iterator[Row]:
    with scratch() as project:
        _write_project(project)
        rounds = [[_peer_costs(project), _own_costs(project)] for _ in range(timing.ROUNDS)]
    jobs = [(0, "register", 0, 15), (1, "import", 0, 40), (2, "report", 0, 5), (2, "report", 1, 8)]
    for job, name, measure, factor in jobs:
        theirs, ours = (statistics.median(sides[side][job][measure] for sides in rounds) for side in (0, 1))
        figures = [f"{theirs:.2f}", f"{ours:.2f}", f"1/{theirs / ours:.0f}", f"at most 1/{factor}"]
        yield Row(_TABLE, [name, ("CPU seconds", "Peak MB")[measure], *figures], met=ours * factor <= theirs)


def _write_project(root: Path) -> None:
    (root / "tests").mkdir()
    (root / "cart.py").write_text("def total(lines):\n    return sum(lines)\n")
    (root / "requirements.md").write_text("".join(f"- REQ-{file}: Totals add up.\n" for file in range(_FILES)))
    for file in range(_FILES):
        numbers = range(file * _TESTS_PER_FILE, (file + 1) * _TESTS_PER_FILE)
        tests = "".join(_TEST.format(number=number, requirement=file) for number in numbers)
        (root / f"tests/test_cart_{file}.py").write_text(f"from cart import total\n\n\nclass TestCart:{tests}")
    Command([programs() / "python", "-m", "pytest", "--quiet", "--junitxml=results.xml"], root).run()


def _peer_costs(root: Path) -> list[_Cost]:
    shutil.rmtree(root / ".utf", ignore_errors=True)
    files = [str(path) for path in root.glob("tests/test_*.py")]
    calls: list[tuple[str, dict[str, object], str]] = [
        ("register_contracts", {"test_files": files}, "registered"),
        ("import_test_results", {"junit_xml_path": "results.xml"}, "imported"),
        ("generate_report", {}, "test_count"),
    ]
    costs = []
    for tool, arguments, count in calls:
        with mcp.serving(original_server(), root) as server:
            before = server.cpu_seconds()
            _require_all(tool, server.call(tool, **arguments)[count])
            costs.append(_Cost(server.cpu_seconds() - before, server.peak_megabytes()))
    return costs


def _own_costs(root: Path) -> list[_Cost]:
    shutil.rmtree(root / ".utf", ignore_errors=True)
    costs = []
    for job, count in [("register", "registered"), ("import results.xml", "passed"), ("report", "test_count")]:
        command: list[str | Path] = [utf.binary(), *job.split(), "--format", "json", "--project-dir", root]
        environment = {**os.environ, "UTF_CACHE_DIR": str(root / ".utf/cache")}
        with subprocess.Popen(command, cwd=root, env=environment, stdout=subprocess.PIPE) as process:
            assert process.stdout
            _require_all(job, json.load(process.stdout)[count])
            usage = os.wait4(process.pid, 0)[2]
        costs.append(_Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000))
    return costs


def _require_all(job: str, count: int) -> None:
    if count < _TESTS:
        raise BenchError(f"{job} dealt with {count} of {_TESTS} tests")
