"""What an agent reads of a failing run, against pytest's verbose output."""

import json
from collections.abc import Iterator

from harness import runs
from harness.folders import scratch
from harness.process import BenchError
from harness.table import Row, Table

_TABLE = Table(
    "Bytes of a run",
    "200 tests, of which 3 fail. utf's are the results of `run_tests` and `get_failures`, as MCP sends them.",
    ("`pytest -v`", "Summary", "Failures", "Ratio", "Target"),
)


def run() -> Iterator[Row]:
    with scratch() as root:
        runs.small_project(root)
        theirs = len(runs.pytest(root, "-v").run().encode())
        commands = [runs.ours(root, *words, "--format=json", "--limit=25") for words in (["run"], ["runs", "failures"])]
        results = [json.loads(command.run()) for command in commands]
    if (results[0]["total"], len(results[1]["failures"])) != (200, 3):
        raise BenchError(f"utf did not find 3 failures in 200 tests: {results[0]}")
    sizes = [len(json.dumps(result, separators=(",", ":"), ensure_ascii=False).encode()) for result in results]
    yield Row(_TABLE, [theirs, *sizes, f"1/{theirs / sum(sizes):.1f}", "at most 1/10"], met=10 * sum(sizes) <= theirs)
