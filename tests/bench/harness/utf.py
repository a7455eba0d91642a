"""The program being measured."""

import json
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from harness.folders import CHECKOUT
from harness.process import Command
from harness.suites import Suite


@dataclass(frozen=True)
class Test:
    file: str
    line: int
    name: str
    """With its suites before it, and dots between."""
    id: str | None
    hollow: bool


@dataclass(frozen=True)
class Finding:
    file: str
    line: int
    rule: str


@dataclass(frozen=True)
class Report:
    tests: list[Test]
    findings: list[Finding]

    @property
    def files(self) -> list[str]:
        return sorted({test.file for test in self.tests})


@cache
def binary() -> Path:
    if named := os.environ.get("UTF_BINARY"):
        return Path(named).resolve()
    build = Command(["cargo", "build", "--release", "--locked", "--bin", "utf", "--message-format", "json"], CHECKOUT)
    messages = map(json.loads, build.run().splitlines())
    return next(Path(message["executable"]) for message in messages if message.get("executable"))


def cold_check(root: Path, *options: str) -> Command:
    return Command([binary(), "check", "--no-cache", "--project-dir", root, *options], root, exit_codes=(0, 1))


def check(root: Path, *options: str) -> Report:
    report = json.loads(cold_check(root, "--format", "json", *options).run())
    return Report(
        [
            Test(test["file"], test["line"], ".".join([*test["suite"], test["name"]]), test["id"], test["hollow"])
            for test in report["tests"]
        ],
        [Finding(finding["file"], finding["line"], finding["rule"]) for finding in report["findings"]],
    )


@cache
def report_on(suite: Suite) -> Report:
    """Only the suite's own language: GoogleTest, for one, also has tests in Python."""
    report = check(suite.root)
    return Report(
        [test for test in report.tests if suite.is_in_language(test.file)],
        [finding for finding in report.findings if suite.is_in_language(finding.file)],
    )
