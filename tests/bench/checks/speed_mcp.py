"""From the start of the MCP server to its list of tools, against Universal Test Framework 1.0.3."""

import statistics
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness import mcp, timing, utf
from harness.folders import scratch
from harness.python_peers import original_server
from harness.table import Row, Table

_TABLE = Table(
    "MCP start to `tools/list`",
    f"The median of {timing.ROUNDS} interleaved starts over standard input and output.",
    ("Measure", "1.0.3", "utf", "Ratio", "Target"),
)


def run() -> Iterator[Row]:
    servers: list[Sequence[str | Path]] = [original_server(), [utf.binary(), "mcp"]]
    with scratch() as folder:
        rounds = [[_costs(server, folder) for server in servers] for _ in range(timing.ROUNDS)]
    for measure, (name, factor) in enumerate([("Milliseconds", 100), ("Peak MB", 4)]):
        theirs, ours = (statistics.median(sides[side][measure] for sides in rounds) for side in (0, 1))
        figures = [f"{theirs:.1f}", f"{ours:.1f}", f"1/{theirs / ours:.0f}", f"at most 1/{factor}"]
        yield Row(_TABLE, [name, *figures], met=ours * factor <= theirs)


def _costs(command: Sequence[str | Path], folder: Path) -> tuple[float, float]:
    started = time.perf_counter()
    with mcp.serving(command, folder) as server:
        server.request("tools/list")
        return (time.perf_counter() - started) * 1000, server.peak_megabytes()
