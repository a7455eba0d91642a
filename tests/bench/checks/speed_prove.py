"""`utf prove` on one module of networkx, against mutmut and against one plain run of one test."""

import json
import os
import re
import shutil
import statistics
import time
from collections.abc import Iterator

from harness import python_peers, suites, timing, utf
from harness.folders import scratch
from harness.process import BenchError, Command
from harness.table import Row, Table

_MODULE = "networkx/utils/mapped_queue.py"
_TESTS = "networkx/utils/tests/test_mapped_queue.py"
_ONE = ("TestMappedQueue", "test_pop")

_TABLE = Table(
    "`prove`",
    f"Seconds on the clock, the median of {timing.ROUNDS} interleaved runs, on `{_MODULE}` and its tests. Both tools "
    "use every core and remember nothing. The project has its bytecode from an earlier run of pytest.",
    ("Job", "Peer", "Peer, s", "utf, s", "Ratio", "Target"),
)


def run() -> Iterator[Row]:
    programs = python_peers.programs("mutmut")
    environment = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "VIRTUAL_ENV": str(programs.parent)}
    environment["PYTHONDONTWRITEBYTECODE"] = ""
    with scratch() as folder:
        root = suites.Suite("Python", "networkx").copy(folder)
        (root / ".utf").mkdir()
        settings = f"source_paths=networkx\nonly_mutate={_MODULE}\npytest_add_cli_args_test_selection={_TESTS}\n"
        (root / "setup.cfg").write_text(f"[mutmut]\n{settings}")
        prove = [str(utf.binary()), "prove", _TESTS, "--no-cache", "--format", "json"]
        sides = [
            Command(["python", "-m", "pytest", "::".join([_TESTS, *_ONE])], root, "", environment),
            Command([*prove, "--name", f"^{' '.join(_ONE)}$"], root, "", environment),
            Command(prove, root, "", environment, (0, 1, 3)),
            Command(["mutmut", "run"], root, "", environment),
        ]
        sides[0].run()
        rounds = []
        for _ in range(timing.ROUNDS):
            rounds.append([_timed(side) for side in sides])
            shutil.rmtree(root / "mutants")
    plain, one, module, mutmut = (statistics.median(time for time, _ in side) for side in zip(*rounds, strict=True))
    counts = re.findall(r"(\d+)/\1 ", rounds[-1][3][1])
    summary = json.loads(rounds[-1][2][1])["summary"]
    if not counts or not summary["proven"]:
        raise BenchError("mutmut ran no mutant, or utf proved no test")
    verdicts = ", ".join(f"{summary[word]} {word}" for word in ("proven", "unproven", "inconclusive"))
    yield _row(f"The module's tests ({verdicts})", f"mutmut, {counts[-1]} mutants", mutmut, module, 0.5)
    yield _row("One test", "pytest", plain, one, 4)


def _timed(command: Command) -> tuple[float, str]:
    started = time.perf_counter()
    output = command.run()
    return time.perf_counter() - started, output


def _row(job: str, peer: str, theirs: float, ours: float, target: float) -> Row:
    cells = [job, peer, f"{theirs:.2f}", f"{ours:.2f}", f"{ours / theirs:.2f}", f"at most {target}"]
    return Row(_TABLE, cells, met=ours / theirs <= target)
