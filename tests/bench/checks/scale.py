"""Ten times the input, in awkward shapes."""

import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from harness import usage, utf, workspace
from harness.folders import scratch
from harness.process import BenchError
from harness.table import Row, Table

_TABLE = Table(
    "Ten times the input",
    "CPU seconds, the best of two runs from an empty registry, on generated pytest projects. The smaller one has a tenth "
    "of the tests. `check` runs with no cache, and the other jobs with a warm one. `lsp` has one file open, and is "
    "measured once it has its index and that file's lenses, and has come to rest.",
    ("Shape", "Job", "A tenth, s", "Whole, s", "Peak MB", "Ratio", "Target"),
)
_CHECK = "check --no-cache --format summary --exit-zero"
_REGISTRY = ["register", "import results.xml", "report", "status"]
_SHAPES = [
    (
        "20,000 tests in one file",
        (1, 2_000),
        (1, 20_000),
        [_CHECK, *_REGISTRY],
    ),
    ("50,000 files of one test", (5_000, 1), (50_000, 1), [_CHECK, *_REGISTRY]),
    ("500,000 tests in 10,000 files", (1_000, 50), (10_000, 50), [_CHECK, "lsp"]),
]
_MOST_MEGABYTES = 500


def run() -> Iterator[Row]:
    for shape, small, large, jobs in _SHAPES:
        for job, (tenth, _), (whole, megabytes) in zip(jobs, _costs(*small, jobs), _costs(*large, jobs), strict=True):
            cells = [shape, job.split(" --format")[0].removesuffix(" --no-cache"), f"{tenth:.2f}", f"{whole:.2f}"]
            is_capped = job in (_CHECK, "lsp")
            target = f"at most 12, under {_MOST_MEGABYTES} MB" if is_capped else "at most 12"
            met = whole <= 12 * tenth and (not is_capped or megabytes < _MOST_MEGABYTES)
            yield Row(_TABLE, [*cells, f"{megabytes:.0f}", f"{whole / tenth:.1f}", target], met=met)


def _costs(files: int, tests: int, jobs: list[str]) -> list[tuple[float, float]]:
    rounds = []
    with scratch() as cache, scratch() as root:
        for _ in range(2):
            _write_project(root, files, tests)
            (root / ".utf/utf.db").unlink(missing_ok=True)
            rounds.append([_serving_cost(root, cache) if job == "lsp" else _cost(job, root, cache) for job in jobs])
    return [min(costs) for costs in zip(*rounds, strict=True)]


def _cost(job: str, root: Path, cache: Path) -> tuple[float, float]:
    command: list[str | Path] = [utf.binary(), *job.split(), "--project-dir", root]
    environment = {**os.environ, "UTF_CACHE_DIR": str(cache)}
    with subprocess.Popen(command, cwd=root, env=environment, stdout=subprocess.DEVNULL) as process:
        _, status, used = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise BenchError(f"{job} ended with the status {status}")
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1000


def _serving_cost(root: Path, cache: Path) -> tuple[float, float]:
    file = "part0/test_0.py"
    with workspace.opened(root, cache) as editor:
        editor.open(file)
        editor.require(lambda: editor.is_indexed)
        editor.request("textDocument/codeLens", textDocument={"uri": editor.buffers[file].uri})
        seconds = 0.0
        while seconds < (seconds := usage.cpu_seconds(editor.pid)):
            time.sleep(2)
        return seconds, usage.megabytes(editor.pid, "VmHWM")


def _write_project(root: Path, files: int, tests: int) -> None:
    body = "".join(f"def test_{number}():\n    assert total({number}) == 5\n\n\n" for number in range(tests))
    (root / "cart.py").write_text("def total(line):\n    return 5\n")
    with (root / "results.xml").open("w") as results:
        results.write("<testsuite>")
        for file in range(files):
            folder = f"part{file // 100}"
            (root / folder).mkdir(exist_ok=True)
            (root / folder / f"test_{file}.py").write_text(f"from cart import total\n\n\n{body}")
            results.writelines(
                f'<testcase classname="{folder}.test_{file}" name="test_{test}"/>' for test in range(tests)
            )
        results.write("</testsuite>")
