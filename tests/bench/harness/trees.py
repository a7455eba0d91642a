"""Whether two versions of a file have the same syntax tree apart from comments."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from harness import parse_walk


def differences(before: Path, after: Path, files: Sequence[str]) -> Iterator[str]:
    """One line for each file whose trees differ between the two folders."""
    others = []
    for file in files:
        if file.endswith(".py") and (tree := _python_tree(before / file)):
            if tree != _python_tree(after / file):
                yield f"{file}: `ast.dump` differs"
        else:
            others.append(file)
    digests = [parse_walk.command("digest", root, others).run().split() for root in (before, after)]
    for file, old, new in zip(others, *digests, strict=True):
        if old != new:
            yield _describe(before, after, file)


def _python_tree(path: Path) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.dump(ast.parse(path.read_bytes()))
    except SyntaxError:
        return None


def _describe(before: Path, after: Path, file: str) -> str:
    old, new = (
        [line.split("\t") for line in parse_walk.command("dump", root, [file]).run().splitlines()]
        for root in (before, after)
    )
    line = next(a[0] for a, b in zip_longest(old, new, fillvalue=["end"]) if a[1:] != b[1:])
    if _text(old) != _text(new):
        return f"{file}:{line}: the code differs"
    # A comment's length counts towards the cost of an error, so it can sway the parser's recovery.
    errors = " in a file that already parsed with errors" if any(node[2] == "ERROR" for node in old) else ""
    return f"{file}:{line}: the same code, spaces aside, gives another tree{errors}"


def _text(dump: list[list[str]]) -> str:
    return re.sub(r" |\\[nrt]", "", "".join(node[3] for node in dump))
