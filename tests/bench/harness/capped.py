"""utf under caps on memory and time, for input that might make it run away. Linux only."""

import os
import resource
import signal
import subprocess
import tempfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import utf

MEGABYTES = 1024
CPU_SECONDS = 10
_CLOCK_SECONDS = 60
_SIGNALS = {signal.SIGXCPU: f"over {CPU_SECONDS} s of CPU", signal.SIGALRM: "it hung"}


@dataclass(frozen=True)
class Ended:
    code: int
    err: str
    out: str
    seconds: float
    megabytes: float

    @property
    def said(self) -> str:
        return self.err + self.out

    @property
    def crash(self) -> str | None:
        if "memory allocation of" in self.said:
            return f"over {MEGABYTES} MB"
        if "overflowed its stack" in self.said:
            return "the stack overflowed"
        if self.code < 0:
            return _SIGNALS.get(signal.Signals(-self.code), f"ended by {signal.Signals(-self.code).name}")
        return f"a panic: {self.gist}" if self.code > 4 or "panicked" in self.said else None

    @property
    def gist(self) -> str:
        return " ".join(self.said.split())[:200]


def run(root: Path, arguments: Sequence[str | Path], environment: Mapping[str, str] = {}, **options: Any) -> Ended:
    """`options` are those of `Popen`. The cache and the user's settings are kept beside `root`."""
    own = {"UTF_CACHE_DIR": str(root.parent / "cache"), "UTF_CONFIG_DIR": str(root.parent / "config")}
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        usual: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": err, "preexec_fn": cap}
        variables = {**os.environ, **own, "UTF_PROJECT_DIR": str(root), **environment}
        with subprocess.Popen([utf.binary(), *arguments], cwd=root, env=variables, **usual | options) as process:
            _, status, usage = os.wait4(process.pid, 0)
        errors, output = (os.pread(file.fileno(), 1 << 20, 0).decode(errors="replace") for file in (err, out))
    seconds = usage.ru_utime + usage.ru_stime
    return Ended(os.waitstatus_to_exitcode(status), errors, output, seconds, usage.ru_maxrss / 1000)


def costs(ends: Collection[Ended]) -> list[str | int]:
    """The cells for how many runs there were, the most seconds and the most memory."""
    return [len(ends), f"{max(end.seconds for end in ends):.1f}", f"{max(end.megabytes for end in ends):.0f}"]


def cap() -> None:
    """For the child, before it starts. An alarm outlives `exec`."""
    resource.setrlimit(resource.RLIMIT_DATA, (MEGABYTES << 20, MEGABYTES << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS + 1))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.alarm(_CLOCK_SECONDS)
