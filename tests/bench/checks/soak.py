"""100,000 edits and many branch switches under the language server: its memory stays flat and its answers right."""

import json
import random
import shutil
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import usage, utf, workspace
from harness.folders import CHECKOUT, scratch
from harness.table import Row, Table
from harness.trials import git
from harness.typist import Typist
from harness.workspace import Workspace

_EDITS, _ROUNDS, _MOST_GROWTH = 200_000, 100, 5
_TABLE = Table(
    "Soak",
    "One `utf lsp` takes seeded typing, deleting, pasting, saving, opening and closing in the examples, the small "
    "labelled fixtures and two files of 30 KB, in six languages, with hovers, lenses, completions and code actions between. After each of "
    f"{_ROUNDS} rounds, and again after the `git checkout` that follows it, the diagnostics of every open file must "
    "equal the findings of a fresh `utf check` on the same texts; at the end, those of every file. The branches differ "
    "in their tests, requirements and settings. Memory is the median resident size over a fifth of the rounds.",
    ("Edits", "Diagnostics", "Switches", "Files compared", "Faults", "Second fifth, MB", "Last fifth, MB", "Target"),
)
_SUFFIXES = (".py", ".ts", ".js", ".java", ".go", ".cc", ".md")
_SEVERITIES = {1: "error", 2: "warning", 3: "note"}
Mark = tuple[int, int, str, str, str]
"""A line, a column, a rule, a severity and a message."""


def run() -> Iterator[Row]:
    faults, sizes, compared = [], [], 0
    with scratch() as folder, tempfile.TemporaryFile() as log:
        root = folder / "project"
        _write_project(root)
        with workspace.opened(root, folder / "cache", log) as editor:
            typist = Typist(editor, root, random.Random(1))
            for number in range(1, _ROUNDS + 1):
                typist.work(_files(root), until=number * _EDITS // _ROUNDS)
                faults += [f"round {number}: {fault}" for fault in _differences(editor, root)]
                compared += len(editor.buffers)
                git(root, "checkout", "--quiet", "--force", ("main", "other")[number % 2])
                typist.reload()
                for file in set(_files(root) if number == _ROUNDS else ()) - set(editor.buffers):
                    editor.open(file)
                faults += [f"switch {number}: {fault}" for fault in _differences(editor, root)]
                compared += len(editor.buffers)
                sizes.append(usage.megabytes(editor.pid, "VmRSS"))
        log.seek(0)
        faults += sorted({line.decode().partition("panicked")[2].strip() for line in log if b"panicked" in line})
    faults += sorted(typist.faults)
    fifth = _ROUNDS // 5
    early, late = statistics.median(sizes[fifth : 2 * fifth]), statistics.median(sizes[-fifth:])
    cells: list[str | int] = [typist.edits, editor.publications, _ROUNDS, compared, len(faults)]
    cells += [f"{early:.0f}", f"{late:.0f}", f"no fault, at most {_MOST_GROWTH} MB more"]
    yield Row(_TABLE, cells, met=not faults and late <= early + _MOST_GROWTH, details=faults[:20])


def _files(root: Path) -> list[str]:
    return sorted(path.relative_to(root).as_posix() for path in root.glob("[!.]*/**/*") if path.suffix in _SUFFIXES)


def _write_project(root: Path) -> None:
    shutil.copytree(CHECKOUT / "tests/examples", root, ignore=shutil.ignore_patterns(".*", "README.md"))
    shutil.copytree(CHECKOUT / "tests/fixtures/labelled", root, dirs_exist_ok=True)
    for file in _files(root):
        if (root / file).stat().st_size > 3000:
            (root / file).unlink()
    # A large file is answered in another way, from an excerpt.
    for path in (root / "shop/tests/test_cart.py", *root.glob("shop-vitest/*/*.test.ts")):
        text = path.read_text()
        path.with_name(f"test_large.{path.name}").write_text(text * (1 + 30_000 // len(text)))
    settings = root / ".utf/utf-config.yaml"
    settings.parent.mkdir()
    settings.write_text("traceability:\n  sources: [shop/requirements.md]\n")
    git(root, "init", "--quiet", "--initial-branch=main")
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--message=Start")

    git(root, "checkout", "--quiet", "-b", "other")
    utf.cold_check(root, "--fix").run()
    shutil.rmtree(root / "shop-jest")
    (root / "shop-go").rename(root / "moved")
    shutil.copytree(root / "shop", root / "copied")
    (root / "shop/requirements.md").write_text("- REQ-1: The only one that is left\n")
    settings.write_text(f"{settings.read_text()}contract:\n  min_score: 0.95\n")
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--message=Change much")
    git(root, "checkout", "--quiet", "main")


def _differences(editor: Workspace, root: Path) -> list[str]:
    expected = _fresh_marks(editor, root)

    def differing() -> dict[str, tuple[list[Mark], list[Mark]]]:
        shown = {file: _shown_marks(editor, file) for file in editor.buffers}
        return {file: (marks, expected[file]) for file, marks in shown.items() if marks != expected[file]}

    # What rests on other files follows once the server has seen those change.
    editor.wait(lambda: not differing(), seconds=10)
    return [
        f"`{file}`: only the server has {sorted(set(shown) - set(fresh))[:2]}, "
        f"only `check` has {sorted(set(fresh) - set(shown))[:2]}"
        for file, (shown, fresh) in differing().items()
    ]


def _fresh_marks(editor: Workspace, root: Path) -> dict[str, list[Mark]]:
    """From a copy of the project in which every buffer is saved."""
    with scratch() as copy:
        shutil.copytree(root, copy, ignore=shutil.ignore_patterns(".git"), dirs_exist_ok=True)
        for file, buffer in editor.buffers.items():
            (copy / file).write_bytes(buffer.text.encode())
        report = json.loads(utf.cold_check(copy, "--format", "json", "--exit-zero").run())
    with_tests = {test["file"] for test in report["tests"]}
    marks: dict[str, list[Mark]] = {file: [] for file in editor.buffers}
    for it in report["findings"]:
        # An editor leaves source with no test in peace, unless it may have some that could not be read.
        is_unread = it["rule"] in ("syntax-error", "unreadable-file") and it["severity"] != "note"
        if it["file"] in marks and (it["file"] in with_tests or is_unread or it["file"].endswith(".md")):
            marks[it["file"]].append((it["line"], it["column"], it["rule"], it["severity"], it["message"]))
    return {file: sorted(found) for file, found in marks.items()}


def _shown_marks(editor: Workspace, file: str) -> list[Mark]:
    lines, marks = editor.buffers[file].text.split("\n"), []
    for it in editor.diagnostics(file):
        line, units = it["range"]["start"]["line"], it["range"]["start"]["character"]
        column = len(lines[line].encode("utf-16-le")[: 2 * units].decode("utf-16-le"))
        if it["code"] != "uncovered":
            marks.append((line + 1, column + 1, it["code"], _SEVERITIES[it["severity"]], it["message"]))
    return sorted(marks)
