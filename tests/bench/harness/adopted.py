"""Python projects that have adopted utf: blocks, requirements, results, coverage, designs and an uncommitted change."""

import itertools
import json
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from harness import utf
from harness.process import Command
from harness.python_peers import programs

_TESTS_PER_REQUIREMENT = 10
FAILING_TEST = "test_that_fails"


@dataclass(frozen=True)
class Project:
    root: Path
    source: str
    """The largest source file of the first copy."""
    test: str
    """And its largest test file."""
    requirements: list[str]
    results_run: str
    """The ID of the run that has every test."""
    coverage_run: str


@dataclass(frozen=True)
class Original:
    folder: Path
    log: str
    results: str


def recorded(source: Path, folder: Path) -> Original:
    """Copies a project, gives it a test that fails, and runs pytest there."""
    shutil.copytree(source, folder)
    (folder / "tests/test_failing.py").write_text(f"def {FAILING_TEST}():\n    assert sorted([2, 1]) == [2, 1]\n")
    pytest: list[str | Path] = [
        "python",
        "-m",
        "pytest",
        "-v",
        "-p",
        "no:cacheprovider",
        "--junitxml",
        folder.with_suffix(".xml"),
    ]
    log = Command(pytest, folder, "", environment(), (1,)).run()
    return Original(folder, log, folder.with_suffix(".xml").read_text())


def environment() -> dict[str, str]:
    folder = programs("marshmallow")
    path = f"{folder}{os.pathsep}{os.environ['PATH']}"
    return {"PATH": path, "VIRTUAL_ENV": str(folder.parent), "PYTHONPATH": "src", "PYTHONDONTWRITEBYTECODE": "1"}


def adopt(original: Original, copies: int, root: Path) -> Project:
    """Makes one project of so many copies, each in a folder of its own."""
    names = [f"copy{number}" for number in range(copies)]
    for name in names:
        shutil.copytree(original.folder, root / name)
    (root / ".utf").mkdir()

    def run(*arguments: str) -> str:
        return Command([utf.binary(), *arguments], root, "", environment(), (0, 1)).run()

    run("check", "--fix")
    requirements = _cite_requirements(root)
    _write_designs(root, requirements)
    cases = "".join(re.findall(r"<testcase .*</testsuite>", original.results, re.DOTALL)).removesuffix("</testsuite>")
    suites = (cases.replace('classname="', f'classname="{name}.') for name in names)
    (root / "results.xml").write_text(f"<testsuite>{''.join(suites)}</testsuite>")
    (root / "pytest.log").write_text("".join(original.log.replace("tests/", f"{name}/tests/") for name in names))

    files = sorted((root / names[0]).rglob("*.py"), key=lambda file: -file.stat().st_size)
    test = next(file for file in files if file.name.startswith("test_"))
    source = next(file for file in files if "tests" not in file.relative_to(root).parts)
    (root / ".gitignore").write_text("results.xml\n")
    for git in ("init", "add .", "-c user.name=bench -c user.email=bench@example.invalid commit --message adopt"):
        Command(["git", *git.split()], root).run()
    source.write_text(f"{source.read_text()}\nCHANGED = True\n")
    failing = (f"{name}/tests/test_failing.py" for name in names)
    coverage_run = json.loads(run("run", "--coverage", "--format", "json", *failing))["run_id"]
    run("import", "results.xml")
    results_run = json.loads(run("runs", "parse-log", "pytest.log", "--format", "json"))["run_id"]
    return Project(
        root, str(source.relative_to(root)), str(test.relative_to(root)), requirements, results_run, coverage_run
    )


def _cite_requirements(root: Path) -> list[str]:
    tests = itertools.count()
    for file in sorted(root.rglob("test_*.py")):
        cited = re.sub(
            r"(# REQ(UIREMENT_MAPPING)?:).*",
            lambda label: f"{label[1]} REQ-{next(tests) // _TESTS_PER_REQUIREMENT}",
            file.read_text(),
        )
        file.write_text(cited)
    ids = [f"REQ-{number}" for number in range(next(tests) // _TESTS_PER_REQUIREMENT + 1)]
    (root / "requirements.md").write_text("".join(f"- {id}: A field is loaded, checked and dumped.\n" for id in ids))
    return ids


def _write_designs(root: Path, ids: list[str]) -> None:
    """Each has a value or a range for each requirement, and so grows with the project."""
    model: dict[str, list[str]] = {"field": ids, "mode": ["load", "dump"], "many": ["one", "list", "nested"]}
    rules = [{"conditions": {"mode": mode}, "actions": [mode]} for mode in model["mode"]]
    designs = {
        "model": model,
        "suite": [dict(zip(model, row, strict=True)) for row in itertools.product(*model.values())],
        "ranges": {id: [0, 100] for id in ids},
        "table": {"conditions": model, "actions": model["mode"], "rules": rules},
    }
    for name, design in designs.items():
        (root / f"{name}.json").write_text(json.dumps(design))
