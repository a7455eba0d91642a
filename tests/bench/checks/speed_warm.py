"""`check --format summary` with a warm cache, against ruff with its own."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from harness import timing, utf
from harness.folders import scratch
from harness.process import Command
from harness.python_peers import programs
from harness.suites import select
from harness.table import Row, Table

_TABLE = Table(
    "Warm `check --format summary`",
    f"CPU milliseconds, the median of {timing.ROUNDS} interleaved runs on one folder with the test files of the Python "
    "suites. The peer is `ruff check --select F631`.",
    ("Changed", "Files", "ruff", "utf", "Ratio", "Target"),
)


def run() -> Iterator[Row]:
    with scratch() as folder, scratch() as cache:
        for suite in select("Python"):
            suite.copy(folder, utf.report_on(suite).files)
        files = sorted(folder.rglob("*.py"), key=lambda file: file.stat().st_size)
        os.environ["UTF_CACHE_DIR"] = str(cache)
        ruff: list[str | Path] = [
            programs("ruff") / "ruff",
            "check",
            "--isolated",
            "--select",
            "F631",
            "--cache-dir",
            cache,
            "--exit-zero",
        ]
        own: list[str | Path] = [utf.binary(), "check", "--format", "summary", "--exit-zero"]
        sides = [Command(ruff, folder), Command(own, folder)]
        # utf trusts no file time of the last two seconds.
        time.sleep(2.5)
        for side in sides:
            side.run()
        typical = files[len(files) // 2]

        def edit() -> None:
            typical.write_text(f"{typical.read_text()}\n\ndef test_{time.time_ns()}():\n    assert f() == 1\n")

        for changed, before in [("Nothing", lambda: None), ("One file", edit)]:
            theirs, ours = timing.median_seconds(*([side] for side in sides), before_each_round=before)
            figures = [f"{theirs * 1000:.1f}", f"{ours * 1000:.1f}", f"{ours / theirs:.2f}", "at most 1"]
            yield Row(_TABLE, [changed, len(files), *figures], met=ours <= theirs)
