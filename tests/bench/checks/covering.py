"""Sizes and times of covering arrays, each audited. UTF_BENCH_MODELS names a folder with the five real models."""

import json
import os
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import timing, utf
from harness.folders import scratch
from harness.process import BenchError, Command
from harness.table import Row, Table

_MOST_SECONDS = {2: 1, 3: 5}
_METHOD = (
    "`3^13` is 13 parameters of 3 values. The default effort, the audit included, in at most 1 s of CPU at strength 2 "
    f"and 5 s at strength 3; the median of {timing.ROUNDS} runs."
)
_COLUMNS = ("Model", "Strength", "PICT", "Target", "utf", "Lower bound", "Seconds")
_KNOWN = Table("Covering arrays", _METHOD, _COLUMNS)
_OTHERS = Table(
    "Covering arrays that the search was not tuned on",
    "The same, with PICT's size as the target. `+20` adds 20 seeded constraints of two or three values.",
    _COLUMNS,
)


@dataclass(frozen=True)
class Case:
    model: str
    strength: int
    pict: int | None
    """Rows, recorded from PICT. It finished no array for apache at strength 3."""
    target: int | None = None


_UNIFORM = [
    Case("3^4", 2, 12, 9),
    Case("3^13", 2, 19, 15),
    Case("4^15 3^17 2^29", 2, 38, 29),
    Case("4^1 3^39 2^35", 2, 28, 21),
    Case("2^100", 2, 16, 10),
    Case("10^20", 2, 213, 190),
    Case("3^6", 3, 47, 33),
    Case("4^6", 3, 111, 64),
    Case("5^7", 3, 242, 205),
    Case("6^6", 3, 372, 314),
    Case("10^6", 3, 1624, 1331),
]
_SIMILAR = [
    Case("3^20", 2, 22),
    Case("5^10", 2, 46),
    Case("6^9", 2, 65),
    Case("2^60", 2, 15),
    Case("8^25", 2, 151),
    Case("6^2 5^5 4^8 2^30", 2, 56),
    Case("4^6 3^10 2^40 +30", 2, 34),
    Case("2^20", 3, 28),
    Case("3^10", 3, 66),
    Case("4^8", 3, 137),
    Case("8^6", 3, 842),
    Case("5^2 4^3 3^4 2^20 +20", 3, 166),
]
# Cohen, Dwyer and Shi's models of real programs, as NAME.json and NAME.constraints.json.
_REAL = [
    Case("spin-s", 2, 29, 19),
    Case("spin-s", 3, 130, 98),
    Case("bugzilla", 2, 19, 16),
    Case("bugzilla", 3, 71, 68),
    Case("spin-v", 2, 63, 33),
    Case("spin-v", 3, 340, 286),
    Case("gcc", 2, 32, 18),
    Case("gcc", 3, 131, 108),
    Case("apache", 2, 40, 30),
    Case("apache", 3, None, 173),
]


def run() -> Iterator[Row]:
    real = os.environ.get("UTF_BENCH_MODELS")
    with scratch() as folder:
        model = folder / "model.json"
        for table, cases in [(_KNOWN, _UNIFORM), (_OTHERS, _SIMILAR)]:
            for case in cases:
                model.write_text(json.dumps(_model(case.model)))
                yield _measure(table, case, [model], folder)
        if not real:
            raise BenchError("the five real models were not run: set UTF_BENCH_MODELS to their folder")
        for case in _REAL:
            start = Path(real).resolve() / case.model
            yield _measure(_KNOWN, case, [f"{start}.json", "--constraints", f"{start}.constraints.json"], folder)


def _model(notation: str) -> dict[str, object]:
    powers, _, extra = notation.partition(" +")
    sizes = [int(size) for size, count in (power.split("^") for power in powers.split()) for _ in range(int(count))]
    # Only `random()` gives the same numbers in every version of Python.
    draw = random.Random(notation).random
    constraints = []
    for index in range(int(extra or 0)):
        chosen = sorted(range(len(sizes)), key=lambda _: draw())[: 2 + index % 2]
        constraints.append({f"p{at}": int(draw() * sizes[at]) for at in chosen})
    return {"parameters": {f"p{at}": list(range(size)) for at, size in enumerate(sizes)}, "constraints": constraints}


def _measure(table: Table, case: Case, model: list[str | Path], folder: Path) -> Row:
    suite = folder / "suite.json"
    goal = [*model, "--strength", str(case.strength)]
    design = Command([utf.binary(), "design", "pairwise", *goal, "--output", suite, "--force"], folder)
    [seconds] = timing.median_seconds([design])
    Command([utf.binary(), "design", "audit", *goal, suite], folder).run()
    result = json.loads(suite.read_text())
    rows, target = len(result["combinations"]), case.target or case.pict or 0
    figures = [case.strength, case.pict or "none", target, rows, result["lower_bound"], f"{seconds:.2f}"]
    return Row(table, [case.model, *figures], met=rows <= target and seconds <= _MOST_SECONDS[case.strength])
