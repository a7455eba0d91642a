"""A year of daily runs in the registry, against a tenth of it."""

import json
import os
import shutil
import sqlite3
import statistics
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from harness import timing, utf, workspace
from harness.folders import scratch
from harness.process import BenchError, Command
from harness.table import Row, Table

_FILES, _TESTS_PER_FILE = 200, 50
_DAYS = (36, 365)
_KEPT_RUNS = 30
_NOISE = 1.25
_TABLE = Table(
    "A year of daily runs",
    f"A generated pytest project of {_FILES * _TESTS_PER_FILE:,} tests imports a run of them all each day, of which 1% "
    f"fail. Then come {_KEPT_RUNS} runs to look into, made of logs. CPU milliseconds, the median "
    f"of {timing.ROUNDS} interleaved runs with a warm cache; for the hover, time on the clock from the server's start. "
    f"No job needs the older results, so none may take more than {_NOISE} times as long.",
    ("Job", f"{_DAYS[0]} days", f"{_DAYS[1]} days", "Ratio", "Target"),
)
_JOBS = [
    "status",
    "status --trend-days 365",
    "report",
    "trace",
    "query --status failed",
    "runs list",
    "runs failures",
    # There are fewer files than shards, so this one reads the durations and runs nothing.
    f"run --shard {_FILES + 1}/{_FILES + 1}",
    "import results.xml",
]
_REGISTRY = ".utf/utf.db"
_DAY_MICROSECONDS = 86_400 * 10**6


def run() -> Iterator[Row]:
    with scratch() as folder:
        roots = [folder / str(days) for days in _DAYS]
        _write_history(roots)
        for job in _JOBS:
            sides = [[_command(root, job)] for root in roots]
            for (warming,) in sides:
                warming.run()
            seconds = timing.median_seconds(*sides, before_each_round=partial(_write_results, roots, 0))
            yield _row(f"`{job}`", [1000 * side for side in seconds], _NOISE)
        rounds = [[_first_hover(root) for root in roots] for _ in range(timing.ROUNDS)]
        yield _row("First hover", [1000 * statistics.median(side) for side in zip(*rounds, strict=True)], _NOISE)
        megabytes = [(root / _REGISTRY).stat().st_size / 1e6 for root in roots]
        yield _row("The file, MB", megabytes, round(_DAYS[1] / _DAYS[0], 1))


def _row(job: str, figures: list[float], most: float) -> Row:
    tenth, whole = figures
    cells = [job, f"{tenth:.0f}", f"{whole:.0f}", f"{whole / tenth:.2f}", f"at most {most}"]
    return Row(_TABLE, cells, met=whole <= most * tenth)


def _command(root: Path, job: str) -> Command:
    environment = {"UTF_CACHE_DIR": str(root.parent / "cache")}
    return Command([utf.binary(), *job.split(), "--project-dir", root], root, "", environment, (0, 1))


def _first_hover(root: Path) -> float:
    file, started = "tests/test_0.py", time.perf_counter()
    with workspace.opened(root, root.parent / "cache") as editor:
        editor.open(file)
        buffer = editor.buffers[file]
        position = buffer.position(buffer.text.index("test_1("))
        # A server that is still reading says so, and is asked again.
        while "still being read" in (
            said := json.dumps(
                editor.request("textDocument/hover", textDocument={"uri": buffer.uri}, position=position)
            )
        ):
            pass
        if "passed" not in said.lower():
            raise BenchError(f"the hover shows no result: {said}")
        return time.perf_counter() - started


def _write_history(roots: list[Path]) -> None:
    """The longer history goes on from a copy of the shorter one's imports."""
    short, long = roots
    _write_project(short)
    for day in range(_DAYS[1]):
        if day == _DAYS[0]:
            shutil.copytree(short, long)
        root = short if day < _DAYS[0] else long
        _write_results([root], day)
        _command(root, "import results.xml").run()
        with closing(sqlite3.connect(root / _REGISTRY)) as registry, registry:
            registry.execute("UPDATE snapshots SET taken_at = taken_at - ?", [_DAY_MICROSECONDS])
    for root in roots:
        for day in range(_KEPT_RUNS):
            _write_log(root, day)
            _command(root, "runs parse-log run.log").run()


def _write_project(root: Path) -> None:
    (root / "tests").mkdir(parents=True)
    (root / "pytest.ini").write_text("[pytest]\n")
    (root / "cart.py").write_text("def total(line):\n    return 5\n")
    (root / "requirements.md").write_text("- REQ-1: Totals add up.\n")
    body = "".join(f"def test_{test}():\n    assert total({test}) == 5\n\n\n" for test in range(_TESTS_PER_FILE))
    for file in range(_FILES):
        (root / f"tests/test_{file}.py").write_text(f"from cart import total\n\n\n{body}")
    for path in root.rglob("*.*"):
        os.utime(path, (0, 0))


def _cases(day: int) -> Iterator[tuple[int, int, bool]]:
    """Each one's file and test, and whether it fails that day."""
    for number in range(_FILES * _TESTS_PER_FILE):
        yield *divmod(number, _TESTS_PER_FILE), (number + day) % 100 == 50


def _write_results(roots: list[Path], day: int) -> None:
    failure = '<failure message="assert 4 == 5"/>'
    cases = "".join(
        f'<testcase classname="tests.test_{file}" name="test_{test}" time="0.01">{failure * fails}</testcase>'
        for file, test, fails in _cases(day)
    )
    for root in roots:
        (root / "results.xml").write_text(f'<testsuite timestamp="{datetime.now(UTC).isoformat()}">{cases}</testsuite>')


def _write_log(root: Path, day: int) -> None:
    cases = list(_cases(day))
    lines = [f"tests/test_{file}.py::test_{test} {'FAILED' if fails else 'PASSED'}\n" for file, test, fails in cases]
    failed = sum(fails for *_, fails in cases)
    (root / "run.log").write_text(f"{''.join(lines)}{failed} failed, {len(cases) - failed} passed in 100.00s\n")
