"""Kills, rival writers and a full disk: nothing committed is lost, and no file is left half written."""

import json
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from harness import utf
from harness.folders import CHECKOUT, scratch
from harness.table import Row, Table

_KILLS, _WRITERS, _FILES, _TESTS_PER_FILE = 100, 8, 40, 25
_TESTS = _FILES * _TESTS_PER_FILE
_TABLE = Table(
    "Stress",
    f"On a generated project of {_TESTS:,} tests. Each kill is a `SIGKILL` at a seeded moment within the job's usual "
    "time. A limit on file size stands in for a full disk. After each trial the registry must be intact and hold all "
    "or none of the job's work, the job must succeed when run again, and each source file must be its old or its new self.",
    ("Trial", "Tries", "Killed or failed", "Faults"),
)
Trial = Callable[[Path, list[str]], bool]
"""Runs a job in a project, and says whether it was cut short."""


def run() -> Iterator[Row]:
    chance = random.Random(1)
    jobs = {
        "register": (["register"], _write_project),
        "import": (["import", "results.xml"], _write_registered_project),
        "`--fix`": (["check", "--fix", "--exit-zero"], _write_project),
        "migration": (["register"], _write_legacy_project),
    }
    for name, (job, write) in jobs.items():
        with scratch() as folder:
            before, after, work = folder / "before", folder / "after", folder / "work"
            write(before)
            shutil.copytree(before, after)
            started = time.perf_counter()
            _start(after, job).wait()
            usual = time.perf_counter() - started
            trials: list[tuple[str, Trial]] = [("Kill", _kill(chance.uniform(0, usual))) for _ in range(_KILLS)]
            trials += [("Full disk", _fill(1 << bits)) for bits in range(8, 20)]
            outcomes: dict[str, list[tuple[bool, str | None]]] = {}
            for kind, trial in trials:
                shutil.rmtree(work, ignore_errors=True)
                shutil.copytree(before, work)
                outcomes.setdefault(kind, []).append((trial(work, job), _fault(work, job, before, after)))
        for kind, results in outcomes.items():
            faults = [f"{kind}, {name}: {fault}" for _, fault in results if fault]
            cells: list[str | int] = [
                f"{kind} during {name}",
                len(results),
                sum(cut for cut, _ in results),
                len(faults),
            ]
            yield Row(_TABLE, cells, met=not faults, details=sorted(set(faults)))
    yield _rivals()


def _start(root: Path, job: list[str], prepare: Callable[[], None] | None = None) -> subprocess.Popen[bytes]:
    command: list[str | Path] = ["env", f"UTF_CACHE_DIR={root / '.cache'}", utf.binary(), *job, "--project-dir", root]
    quiet = subprocess.DEVNULL
    return subprocess.Popen(command, cwd=root, stdout=quiet, stderr=quiet, preexec_fn=prepare)  # noqa: PLW1509


def _kill(delay: float) -> Trial:
    def trial(root: Path, job: list[str]) -> bool:
        process = _start(root, job)
        time.sleep(delay)
        process.kill()
        return process.wait() < 0

    return trial


def _fill(room: int) -> Trial:
    def limit() -> None:
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    return lambda root, job: _start(root, job, limit).wait() != 0


def _fault(work: Path, job: list[str], before: Path, after: Path) -> str | None:
    for file in before.rglob("*.py"):
        if (work / file.relative_to(before)).read_bytes() not in (
            file.read_bytes(),
            (after / file.relative_to(before)).read_bytes(),
        ):
            return "a source file is neither old nor new"
    # A migration and the job that follows it are a transaction each.
    if _rows(work) not in (_rows(before), _rows(after)) and _rows(work).get("legacy_test_records") != _rows(before).get(
        "test_records", -1
    ):
        return f"the registry holds part of the work: {_rows(work)}"
    if _start(work, job).wait() != 0 or _rows(work) != _rows(after):
        return "the next run did not finish the job"
    return None


def _rows(root: Path) -> dict[str, int]:
    """How many rows each table has, if any."""
    if not (root / ".utf/utf.db").exists():
        return {}
    with closing(sqlite3.connect(root / ".utf/utf.db")) as registry:
        if registry.execute("PRAGMA integrity_check").fetchone() != ("ok",):
            return {"damaged": 1}
        tables = [name for (name,) in registry.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
        return {
            name: count for name in tables if (count := registry.execute(f"SELECT count(*) FROM {name}").fetchone()[0])
        }


def _rivals() -> Row:
    rounds, faults = 10, 0
    for _ in range(rounds):
        with scratch() as root:
            _write_project(root)
            for writer in range(_WRITERS):
                _write_results(root / f"{writer}.xml", range(writer, _FILES, _WRITERS))
            writers = [_start(root, ["import", f"{writer}.xml"]) for writer in range(_WRITERS)]
            codes = [writer.wait() for writer in writers]
            query: list[str | Path] = [
                utf.binary(),
                "query",
                "--status",
                "executed",
                "--limit",
                "0",
                "--format",
                "json",
            ]
            faults += any(codes) or json.loads(subprocess.check_output(query, cwd=root))["total_matching"] != _TESTS
    return Row(_TABLE, [f"{_WRITERS} imports at once into a new registry", rounds, 0, faults], met=not faults)


def _write_project(root: Path) -> None:
    (root / ".utf").mkdir(parents=True)
    tests = "".join(f"def test_{number}():\n    assert total({number}) == 5\n\n\n" for number in range(_TESTS_PER_FILE))
    for file in range(_FILES):
        (root / f"test_part{file}.py").write_text(tests)
    _write_results(root / "results.xml", range(_FILES))


def _write_results(path: Path, files: range) -> None:
    cases = (
        f'<testcase classname="test_part{file}" name="test_{number}"/>'
        for file in files
        for number in range(_TESTS_PER_FILE)
    )
    path.write_text(f"<testsuite>{''.join(cases)}</testsuite>")


def _write_registered_project(root: Path) -> None:
    _write_project(root)
    _start(root, ["register"]).wait()


def _write_legacy_project(root: Path) -> None:
    _write_project(root)
    with closing(sqlite3.connect(root / ".utf/utf.db")) as registry:
        registry.executescript(next((CHECKOUT / "tests/fixtures/legacy").glob("*.sql")).read_text())
