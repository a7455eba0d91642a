"""The counts of `utf run` on networkx, against pytest's own."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator

from harness import runs, suites
from harness.folders import scratch
from harness.table import Row, Table

_TABLE = Table(
    "Counts of a run",
    "Passed, failed and skipped. pytest's errors count as failed, and its expected failures as skipped.",
    ("Tests", "pytest", "utf"),
)
_GROUPS = (("passed", "xpassed"), ("failed", "error"), ("skipped", "xfailed"))


def run() -> Iterator[Row]:
    part = os.environ.get("UTF_BENCH_RUN_PATH", "networkx")
    for suite in (suite for suite in suites.select("Python") if suite.name == "networkx"):
        with scratch() as folder:
            root = suite.copy(folder)
            last_line = runs.pytest(root, "-q", "--continue-on-collection-errors", part).run().splitlines()[-1]
            summary = json.loads(runs.ours(root, "run", part, "--timeout=3600", "--format=json").run())
        said = Counter({word: int(count) for count, word in re.findall(r"(\d+) (\w+?)s?\b", last_line)})
        theirs = [sum(said[word] for word in words) for words in _GROUPS]
        ours = [summary[words[0]] for words in _GROUPS]
        cells = [", ".join(map(str, counts)) for counts in (theirs, ours)]
        yield Row(_TABLE, [f"`{part}`", *cells], met=theirs == ours and sum(ours) > 0)
