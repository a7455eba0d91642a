"""What `utf run` adds to the time of pytest with the same reporter."""

import dataclasses
import statistics
import time
from collections.abc import Iterator

from harness import runs, timing
from harness.folders import CHECKOUT, scratch
from harness.process import Command
from harness.table import Row, Table

_TABLE = Table(
    "`run`",
    f"Milliseconds on the clock for 200 tests, the median of {3 * timing.ROUNDS} interleaved runs after one of each.",
    ("pytest", "utf run", "Added", "Target"),
)


def run() -> Iterator[Row]:
    with scratch() as root:
        runs.small_project(root)
        bare = runs.pytest(root, "-p", "utf_reporter")
        plugin = (CHECKOUT / "server/runner/reporters/utf_reporter.py").read_text()
        (root / ".utf/utf_reporter.py").write_text(plugin)
        reporting = {"PYTHONPATH": str(root / ".utf"), "UTF_EVENTS": str(root / ".utf/events")}
        sides = [dataclasses.replace(bare, environment={**bare.environment, **reporting}), runs.ours(root, "run")]
        rounds = [[_milliseconds(side) for side in sides] for _ in range(3 * timing.ROUNDS + 1)][1:]
    theirs, ours = (statistics.median(times) for times in zip(*rounds, strict=True))
    cells = [f"{theirs:.0f}", f"{ours:.0f}", f"{ours - theirs:.0f}", "at most 50, or 3%"]
    yield Row(_TABLE, cells, met=ours - theirs <= max(50, 0.03 * theirs))


def _milliseconds(command: Command) -> float:
    started = time.perf_counter()
    command.run()
    return (time.perf_counter() - started) * 1000
