"""ESLint with the Jest plugin."""

import json
import shutil
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from harness.folders import BENCH, cached
from harness.process import BenchError, Command
from harness.utf import Finding


@cache
def _installation() -> Path:
    folder = cached("peers/eslint")
    shutil.copytree(BENCH / "peers/eslint", folder, dirs_exist_ok=True)
    Command(["npm", "install", "--no-audit", "--no-fund", "--ignore-scripts"], folder).run()
    return folder


def command(root: Path, files: Sequence[str], *options: str) -> Command:
    program, config = _installation() / "node_modules/.bin/eslint", _installation() / "eslint.config.mjs"
    return Command([program, "--config", config, "--no-inline-config", *options, *files], root, exit_codes=(0, 1))


def findings(root: Path, files: Sequence[str]) -> list[Finding]:
    """Fails unless ESLint parsed every file and ran its rules there."""
    found = []
    for result in json.loads(command(root, files, "--format", "json").run()):
        file = Path(result["filePath"]).relative_to(root).as_posix()
        for message in result["messages"]:
            if message["ruleId"]:
                found.append(Finding(file, message["line"], message["ruleId"]))
            elif message.get("fatal") or "line" not in message:
                raise BenchError(f"ESLint did not judge {file}: {message['message']}")
    return found
