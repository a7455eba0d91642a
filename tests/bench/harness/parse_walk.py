"""The bare tree-sitter program in peers/parse-walk."""

import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Literal

from harness.folders import BENCH, CHECKOUT, cached
from harness.process import BenchError, Command

_SOURCE = BENCH / "peers/parse-walk"


def command(mode: Literal["walk", "dump", "digest"], root: Path, files: Iterable[str]) -> Command:
    return Command([_binary(), mode], root, stdin="".join(f"{file}\n" for file in files))


@cache
def _binary() -> Path:
    if differing := _grammars(_SOURCE) - _grammars(CHECKOUT):
        raise BenchError(f"{_SOURCE / 'Cargo.lock'} has versions that utf does not use: {', '.join(sorted(differing))}")
    target = cached("peers/parse-walk")
    Command(["cargo", "build", "--release", "--locked", "--target-dir", target], _SOURCE).run()
    return target / "release/parse-walk"


def _grammars(project: Path) -> set[str]:
    packages = tomllib.loads((project / "Cargo.lock").read_text())["package"]
    return {f"{each['name']} {each['version']}" for each in packages if each["name"].startswith("tree-sitter")}
