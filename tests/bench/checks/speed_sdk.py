"""One call of the Python SDK, with its server running."""

import json
import os
import sys
from collections.abc import Iterator

from harness import utf
from harness.folders import CHECKOUT
from harness.process import Command
from harness.table import Row, Table

_TABLE = Table(
    "A call of the Python SDK",
    "Milliseconds, the median of 200 calls on the example project, which has three tests.",
    ("Call", "Milliseconds"),
)
_SCRIPT = """
import json, pathlib, statistics, timeit, utf
source = pathlib.Path("tests/test_cart.py").read_text()
calls = ["health()", "validate_test_contract(source)", "check_tests()", "build_traceability_matrix()"]
times = {call: timeit.repeat(f"utf.{call}", number=1, repeat=200, globals=globals()) for call in calls}
print(json.dumps({call: statistics.median(seconds) for call, seconds in times.items()}))
"""


def run() -> Iterator[Row]:
    project = CHECKOUT / "tests/examples/shop"
    settings = [
        f"PYTHONPATH={CHECKOUT / 'server/python'}",
        f"UTF_BINARY={utf.binary()}",
        f"UTF_PROJECT_DIR={os.curdir}",
    ]
    times = json.loads(Command(["env", *settings, sys.executable, "-B", "-c", _SCRIPT], project).run())
    for call, seconds in times.items():
        yield Row(_TABLE, [f"`{call}`", f"{seconds * 1000:.2f}"])
