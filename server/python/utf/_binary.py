"""Finds the `utf` program that was installed with this package."""

import contextlib
import os
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from typing import NoReturn


def find_binary() -> Path:
    """`UTF_BINARY`, else the wheel's own, which need not be on PATH."""
    if chosen := os.environ.get("UTF_BINARY"):
        return Path(chosen)
    with contextlib.suppress(metadata.PackageNotFoundError):
        for file in metadata.files("utf-lsp") or ():
            if file.name in ("utf", "utf.exe"):
                return Path(str(file.locate())).resolve()
    raise FileNotFoundError("the utf program is missing from this installation; install it again, or set UTF_BINARY")


def become(arguments: list[str]) -> NoReturn:
    binary = str(find_binary())
    if sys.platform == "win32":
        # There, `exec` returns to the caller at once.
        sys.exit(subprocess.call([binary, *arguments]))
    os.execv(binary, [binary, *arguments])
