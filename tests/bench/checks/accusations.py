"""How many tests utf, vacuous and ESLint each accuse, on the same files."""

import json
from collections.abc import Iterable, Iterator

from harness import eslint, suites, utf
from harness.folders import cached, scratch
from harness.python_peers import vacuous, vacuous_reads
from harness.suites import Suite
from harness.table import Row, Table

_TABLE = Table(
    "Tests accused",
    "On the files in which utf finds tests (for Python, those that vacuous reads too), with each peer's default "
    "options. These are counts, and say nothing of who is right. The places are written to `accusations/` in the "
    "cache folder.",
    ("Suite", "Files", "Tests", "Hollow, by utf", "Peer", "Flagged by the peer"),
)


def run() -> Iterator[Row]:
    for suite in suites.select("Python"):
        files = list(filter(vacuous_reads, utf.report_on(suite).files))
        with scratch() as folder:
            report = json.loads(vacuous(suite.copy(folder, files), "--format", "json").run())
        places = (f"{each['file']}:{each['line']}\t{each['rule']}\t{each['test']}" for each in report["findings"])
        _write(suite, "vacuous", places)
        yield _row(suite, files, "vacuous", report["summary"]["tests_flagged"])

    for suite in suites.select("TypeScript", "JavaScript"):
        files = utf.report_on(suite).files
        flagged = [each for each in eslint.findings(suite.root, files) if each.rule == "jest/expect-expect"]
        _write(suite, "eslint", (f"{each.file}:{each.line}\t{each.rule}" for each in flagged))
        yield _row(suite, files, "ESLint, `jest/expect-expect`", len(flagged))


def _row(suite: Suite, files: list[str], peer: str, flagged: int) -> Row:
    shared = set(files)
    tests = [test for test in utf.report_on(suite).tests if test.file in shared]
    hollow = [f"{test.file}:{test.line}\thollow\t{test.name}" for test in tests if test.hollow]
    _write(suite, "utf", hollow)
    return Row(_TABLE, [suite.name, len(files), len(tests), len(hollow), peer, flagged])


def _write(suite: Suite, tool: str, lines: Iterable[str]) -> None:
    (cached("accusations") / f"{suite.name}.{tool}.tsv").write_text("".join(f"{line}\n" for line in lines))
