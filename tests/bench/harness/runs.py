"""`utf run` and the bare pytest, in the same environment."""

import os
from collections.abc import Mapping
from pathlib import Path

from harness import python_peers, utf
from harness.process import Command


def _environment() -> Mapping[str, str]:
    programs = python_peers.programs()
    return {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "VIRTUAL_ENV": str(programs.parent), "CI": "true"}


def ours(root: Path, *arguments: str) -> Command:
    return Command([utf.binary(), *arguments, "--project-dir", root], root, "", _environment(), (0, 1))


def pytest(root: Path, *arguments: str) -> Command:
    return Command(["python", "-m", "pytest", *arguments], root, "", _environment(), (0, 1))


def small_project(root: Path) -> None:
    """200 tests in 10 files, of which 3 fail."""
    (root / ".utf").mkdir()
    (root / "tests").mkdir()
    (root / "cart.py").write_text("def total(prices):\n    return sum(prices) + (prices[0] in (7, 77, 177))\n")
    for file in range(10):
        tests = (
            f"\n\ndef test_total_of_{price}():\n    assert total([{price}, 1]) == {price + 1}\n"
            for price in range(20 * file, 20 * file + 20)
        )
        (root / f"tests/test_cart_{file}.py").write_text("from cart import total\n" + "".join(tests))
