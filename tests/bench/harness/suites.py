"""The real suites that `fetch-suites` unpacks."""

import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from harness.folders import BENCH, CACHE
from harness.process import BenchError, Command

_SUFFIXES = {
    "Python": (".py",),
    "TypeScript": (".ts", ".tsx", ".mts", ".cts"),
    "JavaScript": (".js", ".jsx", ".mjs", ".cjs"),
    "Java": (".java",),
    "Go": (".go",),
    "C++": (".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".inc"),
}


@dataclass(frozen=True)
class Suite:
    language: str
    name: str

    @property
    def root(self) -> Path:
        _fetch()
        return CACHE / self.language.lower().replace("+", "p") / self.name

    def is_in_language(self, file: str) -> bool:
        return file.endswith(_SUFFIXES[self.language])

    def copy(self, parent: Path, files: Iterable[str] | None = None) -> Path:
        """Copies the suite, or only some of its files, to a new folder in `parent`."""
        root = parent / self.name
        if files is None:
            shutil.copytree(self.root, root, symlinks=True, copy_function=shutil.copyfile)
        for file in files or ():
            (root / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.root / file, root / file)
        return root

    def size(self, files: Iterable[str]) -> int:
        return sum((self.root / file).stat().st_size for file in files)


_ALL = (
    Suite("Python", "django"),
    Suite("Python", "flask"),
    Suite("Python", "networkx"),
    Suite("Python", "pandas"),
    Suite("TypeScript", "zod"),
    Suite("JavaScript", "express"),
    Suite("Java", "commons-lang"),
    Suite("Go", "std"),
    Suite("C++", "abseil"),
    Suite("C++", "googletest"),
)


def select(*languages: str) -> list[Suite]:
    """The suites in these languages, or in all, that UTF_BENCH_SUITES allows."""
    names = set(filter(None, os.environ.get("UTF_BENCH_SUITES", "").split(",")))
    if unknown := names - {suite.name for suite in _ALL}:
        raise BenchError(f"UTF_BENCH_SUITES names no suite: {', '.join(sorted(unknown))}")
    allowed = [suite for suite in _ALL if not names or suite.name in names]
    return [suite for suite in allowed if not languages or suite.language in languages]


def by_language(*languages: str) -> dict[str, list[Suite]]:
    return {suite.language: select(suite.language) for suite in select(*languages)}


@cache
def _fetch() -> None:
    Command([BENCH / "fetch-suites", CACHE]).run()
