"""`run --affected` against the full run, with faults seeded one at a time."""

import json
import random
import re
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from xml.etree import ElementTree

from harness import python_peers, suites, utf
from harness.folders import BENCH, cached, scratch
from harness.process import BenchError, Command
from harness.suites import Suite
from harness.table import Row, Table

_FAULTS = 20
_MOST_TRIES = 60
_TABLE = Table(
    "Affected tests",
    f"A condition in a random source file is inverted, and the runner itself runs the whole suite. This is repeated "
    f"until {_FAULTS} faults have failed a test. Target: `utf run --affected --list` names the file of every failure.",
    ("Suite", "Cases", "Faults", "In files", "Failures", "Not selected", "Cases saved", "Median time to select"),
)
_INVERSIONS = {
    "Python": (re.compile(r"^(\s*(?:el)?if )(?!t\.TYPE_CHECKING|__name__)(.+):$", re.MULTILINE), r"\1not (\2):"),
    "TypeScript": (re.compile(r"^(\s*if \()(.+)(\) (?:\{|return\b.*))$", re.MULTILINE), r"\1!(\2)\3"),
}


@dataclass(frozen=True)
class Subject:
    root: Path
    sources: list[Path]
    run_all: Command
    file_of: Callable[[ElementTree.Element], str]


def run() -> Iterator[Row]:
    for suite in suites.select():
        if prepare := {"flask": _flask, "zod": _zod}.get(suite.name):
            with scratch() as folder:
                yield _measure(suite, prepare(suite.copy(folder), folder / "junit.xml"), folder / "junit.xml")


def _flask(root: Path, report: Path) -> Subject:
    options = ["-q", "--tb=no", "-p", "no:cacheprovider", "-o", "junit_family=xunit1", "-o", "filterwarnings=ignore"]
    environment = {"PYTHONPATH": str(root / "src"), "PYTHONDONTWRITEBYTECODE": "1"}
    pytest = python_peers.programs("flask") / "pytest"
    arguments: list[str | Path] = ["timeout", "60", pytest, *options, f"--junitxml={report}"]
    command = Command(arguments, root, environment=environment, exit_codes=(0, 1, 2, 4, 124))
    return Subject(root, sorted(root.glob("src/**/*.py")), command, lambda case: case.get("file", ""))


def _zod(root: Path, report: Path) -> Subject:
    """Every third test file, run on the source and not on the built package."""
    for built in ("v3", "v4", "v4-mini", "mini", "locales"):
        shutil.rmtree(root / built)
    for position, test in enumerate(sorted(root.glob("src/**/*.test.ts"))):
        if position % 3:
            test.unlink()
    tools = cached("peers/vitest")
    shutil.copy(BENCH / "peers/vitest/package.json", tools)
    Command(["npm", "install", "--silent", "--ignore-scripts", "--no-audit", "--no-fund"], tools).run()
    (root / "node_modules").symlink_to(tools / "node_modules")
    settings = {"ssr": {"resolve": {"conditions": ["@zod/source"]}}, "test": {"isolate": False, "maxWorkers": 1}}
    (root / "vitest.config.mjs").write_text(f"export default {json.dumps(settings)};\n")
    options = ["run", "--no-cache", "--silent", "--reporter=junit", f"--outputFile={report}"]
    command = Command(["timeout", "60", tools / "node_modules/.bin/vitest", *options], root, exit_codes=(0, 1, 124))
    # Nearly all of the fifty locales have no test, so a fault there would fail nothing.
    is_source = re.compile(r"(?!.*/(tests|benchmarks|locales)/)").match
    sources = [file for file in sorted(root.glob("src/**/*.ts")) if is_source(file.relative_to(root).as_posix())]
    return Subject(root, sources, command, lambda case: case.get("classname", ""))


def _measure(suite: Suite, subject: Subject, report: Path) -> Row:
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "--all"], ["commit", "--message=Start"]):
        Command(["git", *identity, *arguments], subject.root).run()
    cases, failing_anyway = _full_run(subject, report)
    if len(failing_anyway) * 10 >= cases.total():
        raise BenchError(f"{len(failing_anyway)} of {cases.total()} cases of {suite.name} fail with no fault")

    pattern, inverted = _INVERSIONS[suite.language]
    sources = [file for file in subject.sources if pattern.search(file.read_text())]
    chance = random.Random(1)
    select = Command([utf.binary(), "run", "--affected", "--list", "--format", "json"], subject.root)
    faulty: list[Path] = []
    missed: list[str] = []
    seconds: list[float] = []
    failures = saved = 0
    for _ in range(_MOST_TRIES):
        file = chance.choice(sources)
        text = file.read_text()
        place = chance.choice(list(pattern.finditer(text)))
        file.write_text(text[: place.start()] + place.expand(inverted) + text[place.end() :])
        if failed := _full_run(subject, report)[1] - failing_anyway:
            start = time.perf_counter()
            selected = json.loads(select.run())["reasons"]
            seconds.append(time.perf_counter() - start)
            faulty.append(file)
            failures += len(failed)
            saved += sum(count for test, count in cases.items() if test not in selected)
            missed += [f"{file.name}: {test} {name}" for test, name in sorted(failed) if test not in selected]
        file.write_text(text)
        if len(faulty) == _FAULTS:
            share = f"{saved / (cases.total() * _FAULTS):.0%}"
            counts = [cases.total(), _FAULTS, len(set(faulty)), failures, len(missed)]
            return Row(_TABLE, [suite.name, *counts, share, f"{median(seconds):.2f} s"], not missed, missed[:20])
    raise BenchError(f"only {len(faulty)} of {_MOST_TRIES} faults failed a test of {suite.name}")


def _full_run(subject: Subject, report: Path) -> tuple[Counter[str], set[tuple[str, str]]]:
    """The number of cases in each file, and the failures. A run that hangs or cannot start has none."""
    report.unlink(missing_ok=True)
    subject.run_all.run()
    cases = list(ElementTree.parse(report).iter("testcase")) if report.exists() and report.stat().st_size else []
    failed = [case for case in cases if case.find("failure") is not None or case.find("error") is not None]
    return Counter(map(subject.file_of, cases)), {(subject.file_of(case), case.get("name", "")) for case in failed}
