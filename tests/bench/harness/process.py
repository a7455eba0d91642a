"""Running other programs."""

import os
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


class BenchError(Exception):
    """A check could not be run, or its result would mean nothing."""


@dataclass(frozen=True)
class Command:
    arguments: Sequence[str | Path]
    folder: Path | None = None
    stdin: str = ""
    environment: Mapping[str, str] = field(default_factory=dict)
    exit_codes: tuple[int, ...] = (0,)

    def run(self) -> str:
        """Gives standard output. An unexpected exit code is an error, so that a crash never passes for a fast run."""
        shown = shlex.join(map(str, self.arguments))[:200]
        try:
            done = subprocess.run(
                self.arguments,
                cwd=self.folder,
                input=self.stdin.encode(),
                env={**os.environ, **self.environment},
                capture_output=True,
                check=False,
            )
        except OSError as error:
            raise BenchError(f"cannot run {shown}: {error}") from error
        if done.returncode not in self.exit_codes:
            said = (done.stdout[-2000:] + done.stderr[-2000:]).decode(errors="replace")
            raise BenchError(f"{shown} exited with {done.returncode}\n{said}")
        return done.stdout.decode(errors="replace")
