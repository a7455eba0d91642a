"""The tests found, against `pytest --collect-only`."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from harness import python_peers, suites, utf
from harness.agreement import Declaration, compare
from harness.folders import BENCH, scratch
from harness.process import Command
from harness.suites import Suite
from harness.table import Row

_ARGUMENTS = {
    # Django's own runner looks in test*.py.
    "django": ["tests", "-o", "python_files=test*.py"],
    "flask": ["tests"],
    "networkx": ["networkx"],
    "pandas": ["pandas"],
}


def run() -> Iterator[Row]:
    for suite in suites.select("Python"):
        imported, theirs = _collect(suite)
        report = utf.report_on(suite)
        ours = [((test.file, test.name), f"{test.file}:{test.line}") for test in report.tests if test.file in imported]
        files = {*report.files, *(file for file, _ in theirs)}
        comparable = [(file, name) for file, name in theirs if file in imported]
        yield compare(suite, "pytest", f"{len(files & imported):,} of {len(files):,}", ours, comparable)


def _collect(suite: Suite) -> tuple[set[str], list[Declaration]]:
    """The files that pytest imported, and the declarations that it collected."""
    root = suite.root
    with scratch() as folder:
        paths = [BENCH / "peers/pytest", root, root / "src"]
        environment = {
            "UTF_BENCH_REPORT": str(folder / "report.json"),
            "HYPOTHESIS_STORAGE_DIRECTORY": str(folder),
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        if suite.name == "django":
            paths.append(root / "tests")
            environment["DJANGO_SETTINGS_MODULE"] = "test_sqlite"
        environment["PYTHONPATH"] = os.pathsep.join(map(str, paths))
        options = ["--collect-only", "-qqq", "--continue-on-collection-errors", "--assert=plain", f"--rootdir={root}"]
        # The suites' own settings write files, and turn a newer pytest's warnings into failed imports.
        options += ["-o", "addopts=", "-o", "filterwarnings=ignore", "-p", "no:cacheprovider", "-p", "declarations"]
        pytest: list[str | Path] = [python_peers.programs() / "pytest", *options, *_ARGUMENTS[suite.name]]
        Command(pytest, root, environment=environment, exit_codes=(0, 1)).run()
        report = json.loads((folder / "report.json").read_text())
    imported = {os.path.relpath(file, root) for file in report["imported"]}
    return imported, [(os.path.relpath(file, root), name) for file, name in report["declarations"]]
