"""`check --fix` changes only comments, and settles in one pass."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from harness import suites, trees, utf
from harness.folders import scratch
from harness.suites import Suite
from harness.table import Row, Table

_FAULTS = ("Tree differs", "Second fix changes", "Still no block", "ID absent or shared", "Tests gained or lost")
_TABLE = Table(
    "Safety of `check --fix`",
    "On a copy of each whole suite. Trees are compared without comments, by `ast.dump` for Python and by tree-sitter "
    "for the rest. The target is no fault of any kind.",
    ("Suite", "Tests", "Files changed", *_FAULTS),
)


def run() -> Iterator[Row]:
    for suite in suites.select():
        with scratch() as folder:
            yield _judge(suite, suite.copy(folder))


def _judge(suite: Suite, copy: Path) -> Row:
    original = _digests(copy)
    unfixed = utf.check(copy)
    utf.check(copy, "--fix")
    fixed = _digests(copy)
    changed = _changed(original, fixed)
    tree_faults = list(trees.differences(suite.root, copy, changed))
    report = utf.check(copy)
    utf.check(copy, "--fix")

    holders = Counter(test.id for test in report.tests)
    old, new = (Counter((test.file, test.name) for test in each.tests) for each in (unfixed, report))
    faults = [
        tree_faults,
        _changed(fixed, _digests(copy)),
        [f"{each.file}:{each.line} (once fixed)" for each in report.findings if each.rule == "missing-contract"],
        [
            f"{test.file}:{test.line} (once fixed): {test.id or 'no ID'}"
            for test in report.tests
            if test.id is None or holders[test.id] > 1
        ],
        [f"{file}: {name}" for file, name in ((old - new) + (new - old)).elements()],
    ]
    details = [f"{kind}: {suite.name}/{fault}" for kind, found in zip(_FAULTS, faults, strict=True) for fault in found]
    return Row(_TABLE, [suite.name, len(report.tests), len(changed), *map(len, faults)], not details, details)


def _digests(root: Path) -> dict[str, bytes]:
    files = (path for path in root.rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): hashlib.sha256(path.read_bytes()).digest() for path in files}


def _changed(before: dict[str, bytes], after: dict[str, bytes]) -> list[str]:
    return sorted(file for file in before.keys() | after.keys() if before.get(file) != after.get(file))
