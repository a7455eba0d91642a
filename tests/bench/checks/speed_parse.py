"""Cold `check` against a bare parse and walk, in JavaScript, Java, Go and C++."""

from collections.abc import Iterator
from functools import partial

from harness import parse_walk, suites, utf
from harness.race import race
from harness.table import Row


def run() -> Iterator[Row]:
    for group in suites.by_language("JavaScript", "Java", "Go", "C++").values():
        files = {suite: utf.report_on(suite).files for suite in group}
        yield race(files, "parse and walk", partial(parse_walk.command, "walk"), target=1.5)
