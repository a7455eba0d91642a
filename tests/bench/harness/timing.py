"""CPU time, from interleaved runs."""

import os
import resource
import statistics
from collections.abc import Callable, Sequence

from harness.process import Command

ROUNDS = int(os.environ.get("UTF_BENCH_ROUNDS", "5"))


def median_seconds(*sides: Sequence[Command], before_each_round: Callable[[], None] = lambda: None) -> list[float]:
    """Each side's median. The sides take turns, so that a busy spell falls on all of them."""
    rounds = []
    for _ in range(ROUNDS):
        before_each_round()
        rounds.append([_seconds(side) for side in sides])
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def _seconds(commands: Sequence[Command]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    for command in commands:
        command.run()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
