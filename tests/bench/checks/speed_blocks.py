"""Cold `check` of tests with a block on each, against the same tests without."""

from collections.abc import Iterator
from pathlib import Path

from harness import suites, timing, utf
from harness.folders import scratch
from harness.table import Row, Table

_TARGET = 1.3
_TABLE = Table(
    "Cold `check` with a block on each test",
    f"CPU seconds, the median of {timing.ROUNDS} interleaved runs. The test files are copied twice, and "
    "`utf check --fix` drafts the blocks in one copy. A draft's TODO sections are findings, and printing them is "
    "part of the time.",
    ("Language", "MB without", "MB with", "Without, s", "With, s", "Ratio per byte", "Target"),
)


def run() -> Iterator[Row]:
    for language, group in suites.by_language().items():
        with scratch() as plain, scratch() as drafted:
            sides = [
                [utf.cold_check(suite.copy(folder, utf.report_on(suite).files)) for suite in group]
                for folder in (plain, drafted)
            ]
            for root in drafted.iterdir():
                utf.cold_check(root, "--fix", "--format", "summary").run()
            times, sizes = timing.median_seconds(*sides), [_megabytes(plain), _megabytes(drafted)]
        ratio = (times[1] / sizes[1]) / (times[0] / sizes[0])
        figures = [f"{figure:.2f}" for figure in (*sizes, *times, ratio)]
        yield Row(_TABLE, [language, *figures, f"at most {_TARGET}"], met=ratio <= _TARGET)


def _megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
