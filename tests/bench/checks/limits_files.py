"""Link loops, unreadable files, pipes, odd names and closed output, on every command."""

import contextlib
import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from harness import capped, stand_in, trials, utf
from harness.process import Command
from harness.table import Row, Table

_TABLE = Table(
    "Awkward files and pipes",
    "Each obstacle stands among the tests, source, requirements and results of a small project, or in the place of a "
    "file that utf reads by name. utf does not run as root. No command may crash or hang, one bad file may not keep "
    "a sound one from being reported, and JSON and XML must stay well formed. Every command also runs with its output "
    "closed, and with it on a full disk.",
    ("Obstacle", "Runs", "Faults"),
)
_NOBODY = 65534
_RESULTS = '<testsuite><testcase classname="test_sound" name="test_sound"/></testsuite>'
_CONTENTS = {
    "tests/test_§.py": trials.SOUND_TEST.replace("sound", "other"),
    "src/§.py": "def half(a):\n    return a / 2\n",
    "docs/requirements/§.md": "- REQ-2: Halves\n",
    "results/§.xml": _RESULTS,
}
_SURVEYS = {
    **{f"check --format {name}": "test_sound" for name in ("text", "json", "github", "gitlab", "sarif", "junit")},
    "register --format json": "test_sound",
    "import results --format json": '"passed": [1-9]',
    "query --format json": "test_sound",
    "trace --format json": "REQ-1",
    "status": "REQ-1",
    "report": r"\.html",
    "generate src --dry-run": "double",
    "run --affected --list": "test_sound",
    "check --since HEAD": "test_sound",
    "check --fix --format json": "TC-SOUND-001",
    "check --write-baseline": "baseline",
}
"""Commands that read many files, each with what it says of the sound ones."""
_NAMED = {
    "check": [
        ".utf/utf-config.yaml",
        ".utf/rules/a.yaml",
        ".utf/baseline.jsonl",
        ".gitignore",
        "pytest.ini",
        "pyproject.toml",
        "cart.py",
        "conftest.py",
    ],
    "status": [".utf/utf.db", "requirements.md"],
    "runs discover": ["package.json", "pom.xml", "go.mod", "CMakeLists.txt", "pyproject.toml", "setup.cfg"],
    "generate src --dry-run": ["package.json", "pyproject.toml"],
    "init --client cursor": [".cursor/mcp.json"],
    "design pairwise $FILE": ["m.json"],
    "design pairwise model.json --force -o $FILE": ["out.csv"],
    "coverage --from $FILE": ["lcov.info"],
    "probe export $FILE test_b.py": ["s.yaml"],
}
_PRINTERS = [
    *_SURVEYS,
    *("--help", "--version", "check --no-such-flag", "check no-such-file", "init --force", "rule", "schema", "hook"),
    *("completions bash", "run", "prove", "mutate cart.py", "coverage --from lcov.info", "lsp", "mcp"),
    *("design pairwise model.json", "design audit model.json model.json", "design bva model.json"),
    *("design decision-table table.yaml", "design package", "probe api $STAND_IN", "probe forget none"),
    *("probe export s.yaml test_b.py --force", "runs parse-log ci.log", "runs list", "runs failures", "runs discover"),
    *("runs detail test_a", "runs rerun", "runs coverage", "runs artifacts a/b 1", "runs parse-artifact a/b 1 sound"),
]
_INITIALIZE = json.dumps(
    {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "initialize",
        "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}},
    }
)
_INPUTS = {
    "lsp": f"Content-Length: {len(_INITIALIZE)}\r\n\r\n{_INITIALIZE}",
    "mcp": f"{_INITIALIZE}\n",
    "hook": '{"tool_input": {"file_path": "test_sound.py"}}',
}

Obstacle = Callable[[Path, str], object]
"""Makes something at a path, in place of a file with this text."""


def _unreadable(path: Path, text: str) -> None:
    path.write_text(text)
    path.chmod(0)


_OBSTACLES: dict[str, Obstacle] = {
    "A link to itself": lambda path, _: path.symlink_to(path),
    "A link to its own folder": lambda path, _: path.symlink_to(path.parent),
    "A link to nothing": lambda path, _: path.symlink_to("gone"),
    "A link to `/dev/zero`": lambda path, _: path.symlink_to("/dev/zero"),
    "A named pipe": lambda path, _: os.mkfifo(path),
    "An unreadable file": _unreadable,
    "An unreadable folder": lambda path, _: path.mkdir(0),
    "Bytes that are no text": lambda path, _: path.write_bytes(bytes(range(256))),
}
_ODD_NAMES = ["a\nb", "a\udcffb", "-a", "a#b", "a%20b%", "a" * 240, "a b'\"&<,:", "a\\b", "a*[b", "a\x1b[31m", "é😀"]


def run() -> Iterator[Row]:
    for name, obstacle in _OBSTACLES.items():
        yield _row(name, [*_among_others(obstacle, "bad"), *_in_named_files(obstacle)])
    ends = [
        f"{name[:12]!a}: {it}" if it else None for name in _ODD_NAMES for it in _among_others(Path.write_text, name)
    ]
    yield _row("Odd names: a newline, not UTF-8, `-`, `#`, `%`, quotes, wildcards, 240 letters", ends)
    with stand_in.serving() as environment:
        reader, writer = os.pipe()
        os.close(reader)
        with os.fdopen(writer, "w") as closed, Path("/dev/full").open("w") as full:
            yield _row("Standard output closed", list(_printing(environment, stdout=closed)))
            yield _row("Standard error closed too", list(_printing(environment, stdout=closed, stderr=closed)))
            yield _row("Both on a full disk", list(_printing(environment, stdout=full, stderr=full)))


def _row(name: str, outcomes: list[str | None]) -> Row:
    faults = [f"{name.partition(':')[0]}: {fault}" for fault in outcomes if fault]
    return Row(_TABLE, [name, len(outcomes), len(faults)], met=not faults, details=faults)


def _among_others(obstacle: Obstacle, name: str) -> Iterator[str | None]:
    with _project() as root:
        for path, text in _CONTENTS.items():
            obstacle(root / path.replace("§", name), text)
        for command, sound in _SURVEYS.items():
            end = _run_unprivileged(root, command.split())
            unreported = None if re.search(sound, end.said) else f"exit {end.code}, no `{sound}`: {end.gist}"
            fault = end.crash or unreported or _malformed(command, end.out)
            yield fault and f"`{command}`: {fault}"


def _malformed(command: str, output: str) -> str | None:
    try:
        if command.endswith("junit"):
            ElementTree.fromstring(output)
        elif command.endswith(("json", "gitlab", "sarif")):
            json.loads(output)
    except (ValueError, ElementTree.ParseError) as error:
        return f"its output is malformed: {error}"
    return None


def _in_named_files(obstacle: Obstacle) -> Iterator[str | None]:
    for command, files in _NAMED.items():
        for file in files:
            with _project() as root:
                (root / file).parent.mkdir(exist_ok=True)
                (root / file).unlink(missing_ok=True)
                obstacle(root / file, "")
                arguments = trials.arguments(command, {"FILE": file})
                crash = _run_unprivileged(root, arguments).crash
                yield crash and f"`{' '.join(arguments)}`, as `{file}`: {crash}"


def _printing(environment: Mapping[str, str], **streams: Any) -> Iterator[str | None]:
    with _project() as root:
        for command in _PRINTERS:
            (root.parent / "input").write_text(_INPUTS.get(command, ""))
            with (root.parent / "input").open() as stdin:
                end = capped.run(root, trials.arguments(command, environment), environment, stdin=stdin, **streams)
            yield end.crash and f"`{command}`: {end.crash}"


@contextlib.contextmanager
def _project() -> Iterator[Path]:
    files = {
        "src/sound.py": "def double(a):\n    return a * 2\n",
        "tests/conftest.py": "",
        "docs/requirements/sound.md": "- REQ-1: Adds up\n",
        "results/sound.xml": _RESULTS,
        "table.yaml": "conditions: [a]\nactions: [b]\n",
        "s.yaml": "name: Home\nsteps: [{url: /}]\nbase_url: http://localhost\n",
        "ci.log": "--- FAIL: TestA (0.00s)\nFAIL\ta\t0.1s\n",
        "lcov.info": "SF:cart.py\nDA:1,1\nend_of_record\n",
    }
    with trials.project() as root:
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)
        trials.git(root, "init", "--quiet")
        trials.git(root, "commit", "--quiet", "--allow-empty", "--message=Start")
        yield root


def _run_unprivileged(root: Path, arguments: list[str]) -> capped.Ended:
    if os.geteuid() != 0:
        return capped.run(root, arguments)
    # Root reads everything. Another user may not reach the checkout, so the binary goes beside the project.
    program = root.parent / "utf"
    if not program.exists():
        shutil.copy(utf.binary(), program)
        Command(["chown", "-R", "--no-dereference", f"{_NOBODY}:{_NOBODY}", root.parent]).run()
    home = {"HOME": str(root.parent), "PATH": "/usr/local/bin:/usr/bin:/bin"}
    return capped.run(root, arguments, home, executable=program, user=_NOBODY, group=_NOBODY, extra_groups=[])
