"""From a keystroke to its diagnostics, against `ruff server`."""

import re
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from harness import suites, timing, utf
from harness.folders import scratch
from harness.lsp import editing
from harness.python_peers import programs
from harness.table import Row, Table

_LINES = 5000
_LINES_OF_A_BLOCK = 14
_TARGET = 0.5
_STATEMENT = 'assert total([2, 3], "eur") == 5'
_TABLE = Table(
    "Keystroke to diagnostics",
    "Milliseconds from sending one letter to having read its diagnostics. Of django and of pandas, the test file "
    f"nearest to {_LINES:,} lines is open in both servers, which have their default settings and take turns at each "
    "letter. So is a file that is about as long once `utf check --fix` has drafted its blocks. Typing is in "
    f"{timing.ROUNDS} tests spread over the file: a *name* or a block's *prose* is made longer, or the *statement* "
    f"`{_STATEMENT}` is written with no closing bracket typed ahead, so that most keystrokes leave a syntax error.",
    ("File", "Lines", "Typing", "Findings, ruff / utf", "ruff, median / p95", "utf, median / p95", "Ratio", "Target"),
)

_TYPING = {
    "name": (r" *def test\w*", "_as_any_customer_would_expect"),
    "prose": (r" +# GAPS_MISSING: .*", " and so on, as any customer would"),
    "statement": (r" +(?=(self\.assert\w+|tm\.assert\w+|assert )[ -~]*\)$)", _STATEMENT),
}
"""What a line starts with, and what is typed after that."""


def run() -> Iterator[Row]:
    for suite in suites.select("Python"):
        if suite.name not in ("django", "pandas"):
            continue
        tests = Counter(test.file for test in utf.report_on(suite).tests)
        lines = {file: (suite.root / file).read_bytes().count(b"\n") for file in tests}
        for added in (0, _LINES_OF_A_BLOCK):
            _, file = min((abs(lines[file] + added * count - _LINES), file) for file, count in tests.items())
            with scratch() as folder:
                root = suite.copy(folder, [file])
                if added:
                    utf.cold_check(root, "--fix", "--format", "summary").run()
                for typing in ("prose" if added else "name", "statement"):
                    yield _race(root, file, typing, has_blocks=bool(added))


def _race(root: Path, file: str, typing: str, *, has_blocks: bool) -> Row:
    lines = (root / file).read_text(encoding="utf-8").split("\n")
    times: tuple[list[float], list[float]] = ([], [])
    with (
        editing([programs("ruff") / "ruff", "server"], root, root / file) as theirs,
        editing([utf.binary(), "lsp"], root, root / file) as ours,
    ):
        for keystroke in _keystrokes(lines, typing):
            for editor, seconds in zip((theirs, ours), times, strict=True):
                # Whatever a server does after its answer must not be charged to the other.
                time.sleep(0.01)
                seconds.append(editor.type(*keystroke))
    (their_median, their_p95), (our_median, our_p95) = (
        (1000 * statistics.median(seconds), 1000 * statistics.quantiles(seconds, n=20)[-1]) for seconds in times
    )
    cells: list[str | int] = [
        f"{root.name}: {file}{', with blocks' if has_blocks else ''}",
        len(lines),
        typing,
        f"{theirs.diagnostics} / {ours.diagnostics}",
        f"{their_median:.1f} / {their_p95:.1f}",
        f"{our_median:.1f} / {our_p95:.1f}",
        f"{our_median / their_median:.2f} / {our_p95 / their_p95:.2f}",
        f"at most {_TARGET} / 1",
    ]
    return Row(_TABLE, cells, met=our_median <= _TARGET * their_median and our_p95 <= their_p95)


def _keystrokes(lines: list[str], typing: str) -> Iterator[tuple[int, int, str]]:
    """From the bottom up, so that no new line moves a later place."""
    pattern, typed = _TYPING[typing]
    places = [(number, found[0]) for number, line in enumerate(lines) if (found := re.match(pattern, line))]
    for turn in reversed(range(timing.ROUNDS)):
        number, start = places[(2 * turn + 1) * len(places) // (2 * timing.ROUNDS)]
        if start.isspace():
            yield number, len(start), f"\n{start}"
        yield from ((number, len(start) + at, letter) for at, letter in enumerate(typed))
