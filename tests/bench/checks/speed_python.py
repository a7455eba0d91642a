"""Cold `check` against vacuous."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness import suites, utf
from harness.process import BenchError, Command
from harness.python_peers import vacuous, vacuous_reads
from harness.race import race
from harness.table import Row


def run() -> Iterator[Row]:
    files = {suite: list(filter(vacuous_reads, utf.report_on(suite).files)) for suite in suites.select("Python")}
    if files:
        yield race(files, "vacuous", _peer, target=0.4)


def _peer(root: Path, files: Sequence[str]) -> Command:
    read = json.loads(vacuous(root, "--format", "json").run())["summary"]["files_scanned"]
    if read != len(files):
        raise BenchError(f"vacuous read {read} of the {len(files)} files of {root.name}")
    return vacuous(root)
