"""Cold `check` against a peer, on the same files."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from harness import timing, utf
from harness.folders import scratch
from harness.process import Command
from harness.suites import Suite
from harness.table import Row, Table

_TABLE = Table(
    "Cold `check`",
    f"CPU seconds, the median of {timing.ROUNDS} interleaved runs, with each tool's default output. The files in which "
    "utf finds tests (for Python, those that vacuous reads too) are copied to an empty folder, and both tools run "
    "there. vacuous's count of files read is checked, and the other peers are handed the list. *In place* is utf on "
    "the whole project, where it also looks for tests in other files and follows helpers into them, against the "
    "same time for the peer.",
    ("Language", "Files", "MB", "Peer", "Peer, s", "utf, s", "In place, s", "In place, ratio", "Ratio", "Target"),
)

Peer = Callable[[Path, Sequence[str]], Command]
"""Gives the command to time on these files of this folder, once it is sure that the peer reads them all."""


def race(files: Mapping[Suite, Sequence[str]], peer_name: str, peer: Peer, target: float) -> Row:
    with scratch() as folder:
        copies = {suite: suite.copy(folder, files[suite]) for suite in files}
        theirs, ours, in_place = timing.median_seconds(
            [peer(root, files[suite]) for suite, root in copies.items()],
            [utf.cold_check(root) for root in copies.values()],
            [utf.cold_check(suite.root) for suite in files],
        )
    cells: list[str | int] = [
        next(iter(files)).language,
        sum(map(len, files.values())),
        f"{sum(suite.size(files[suite]) for suite in files) / 1e6:.1f}",
        peer_name,
        *(f"{seconds:.2f}" for seconds in (theirs, ours, in_place)),
        *(f"{ratio:.3f}" for ratio in (in_place / theirs, ours / theirs)),
        f"at most {target:.2g}",
    ]
    return Row(_TABLE, cells, met=ours / theirs <= target)
