"""The tests found, against `go test -list`."""

import json
import os
import posixpath
from collections.abc import Iterator
from pathlib import Path

from harness import suites, utf
from harness.agreement import Declaration, compare
from harness.process import BenchError, Command
from harness.table import Row


def run() -> Iterator[Row]:
    for suite in suites.select("Go"):
        packages = _sample(_test_files())
        built = {f"{package}/{file}" for package, files in packages.items() for file in files}
        # Go builds the standard library only where it is installed.
        installed = Path(Command(["go", "env", "GOROOT"]).run().strip()) / "src"
        for file in built:
            if not (suite.root / file).exists() or (suite.root / file).read_bytes() != (installed / file).read_bytes():
                raise BenchError(f"{suite.root} was copied from another version of Go: {file} differs")
        report = utf.report_on(suite)
        ours = [
            ((posixpath.dirname(test.file), test.name), f"{test.file}:{test.line}")
            for test in report.tests
            if test.file in built
        ]
        files = f"{len(built & set(report.files)):,} of {len(report.files):,} ({len(packages)} packages)"
        yield compare(suite, "go test -list", files, ours, _listed(list(packages)))


def _test_files() -> dict[str, list[str]]:
    """The test files that are in the build on this platform, by package."""
    template = "{{.ImportPath}}{{range .TestGoFiles}} {{.}}{{end}}{{range .XTestGoFiles}} {{.}}{{end}}"
    lines = map(str.split, Command(["go", "list", "-f", template, "std"]).run().splitlines())
    return {package: files for package, *files in lines if files}


def _sample(packages: dict[str, list[str]]) -> dict[str, list[str]]:
    """Evenly spaced through the alphabet."""
    wanted, names = os.environ.get("UTF_BENCH_GO_PACKAGES", "36"), sorted(packages)
    count = len(names) if wanted == "all" else int(wanted)
    return {name: packages[name] for name in (names[index * len(names) // count] for index in range(count))}


def _listed(packages: list[str]) -> Iterator[Declaration]:
    for line in Command(["go", "test", "-vet=off", "-json", "-list", "^Test", *packages]).run().splitlines():
        event = json.loads(line)
        if event["Action"] == "output" and event["Output"].startswith("Test"):
            yield event["Package"], event["Output"].strip()
