"""Cold `check` against ESLint with the Jest plugin."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from harness import eslint, suites, utf
from harness.process import Command
from harness.race import race
from harness.table import Row


def run() -> Iterator[Row]:
    if files := {suite: utf.report_on(suite).files for suite in suites.select("TypeScript")}:
        yield race(files, "ESLint with the Jest plugin", _peer, target=1 / 12)


def _peer(root: Path, files: Sequence[str]) -> Command:
    eslint.findings(root, files)
    return eslint.command(root, files)
