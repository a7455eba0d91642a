"""vacuous, pytest and Universal Test Framework, in virtual environments of their own."""

import sys
from functools import cache
from pathlib import Path

from harness.folders import BENCH, cached
from harness.process import Command


@cache
def programs(requirements: str = "requirements") -> Path:
    folder = cached(f"peers/python-{requirements}")
    if not (folder / "bin/pip").exists():
        Command([sys.executable, "-m", "venv", folder]).run()
    Command([folder / "bin/pip", "install", "--quiet", "--requirement", BENCH / f"peers/{requirements}.txt"]).run()
    return folder / "bin"


def original_server() -> list[Path]:
    return [programs("original") / "utf-server"]


def vacuous(root: Path, *options: str) -> Command:
    return Command([programs() / "vacuous", "check", *options], root, exit_codes=(0, 1))


def vacuous_reads(file: str) -> bool:
    """vacuous goes by a file's name, and so passes over mixins in files such as `base.py`."""
    return Path(file).name.startswith("test") or file.endswith("_test.py")
