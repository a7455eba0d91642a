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
_CODE = 'assert total([2, 3], "eur") == 5'
_PROSE = " and so on, as any customer would"
_TABLE = Table(
    "Keystroke to diagnostics",
    f"Milliseconds from sending one letter to having read its diagnostics. Of django and of pandas, the test file "
    f"nearest to {_LINES:,} lines is open in both servers, which take turns at each letter; once as it is, and once "
    f"a file that is as long after `utf check --fix` has drafted its blocks. In {timing.ROUNDS} tests spread over the "
    f"file, either `{_CODE}` is typed on a new line, so that most keystrokes leave a syntax error, or words are added "
    "to a block. Both servers have their default settings.",
    ("File", "Lines", "Typing", "Diagnostics, ruff / utf", "ruff, median / p95", "utf, median / p95", "Ratio", "Target"),
)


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
                    yield _race(root, file, in_blocks=True)
                yield _race(root, file, in_blocks=False, has_blocks=bool(added))


def _race(root: Path, file: str, *, in_blocks: bool, has_blocks: bool = True) -> Row:
    lines = (root / file).read_text(encoding="utf-8").split("\n")
    times: tuple[list[float], list[float]] = ([], [])
    with (
        editing([programs("ruff") / "ruff", "server"], root, root / file) as theirs,
        editing([utf.binary(), "lsp"], root, root / file) as ours,
    ):
        for keystroke in _keystrokes(lines, in_blocks):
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
        "prose" if in_blocks else "code",
        f"{theirs.diagnostics} / {ours.diagnostics}",
        f"{their_median:.1f} / {their_p95:.1f}",
        f"{our_median:.1f} / {our_p95:.1f}",
        f"{our_median / their_median:.2f} / {our_p95 / their_p95:.2f}",
        f"at most {_TARGET} / 1",
    ]
    return Row(_TABLE, cells, met=our_median <= _TARGET * their_median and our_p95 <= their_p95)


def _keystrokes(lines: list[str], in_blocks: bool) -> Iterator[tuple[int, int, str]]:
    """From the bottom up, so that no new line moves a later place."""
    pattern = r" +# GAPS_MISSING: .*" if in_blocks else r" +(self\.assert\w+|tm\.assert\w+|assert )[ -~]*\)"
    places = [number for number, line in enumerate(lines) if re.fullmatch(pattern, line)]
    for turn in reversed(range(timing.ROUNDS)):
        number = places[(2 * turn + 1) * len(places) // (2 * timing.ROUNDS)]
        line = lines[number]
        if in_blocks:
            yield from ((number, len(line) + at, letter) for at, letter in enumerate(_PROSE))
        else:
            indent = len(line) - len(line.lstrip())
            yield number, indent, "\n" + line[:indent]
            yield from ((number, indent + at, letter) for at, letter in enumerate(_CODE))
