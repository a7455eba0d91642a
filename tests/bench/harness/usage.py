"""What a running process has used. Linux only, since it reads /proc."""

import os
from pathlib import Path
from typing import Literal


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def megabytes(pid: int, measure: Literal["VmRSS", "VmHWM"]) -> float:
    """What is resident now, or the most that ever was."""
    return int(Path(f"/proc/{pid}/status").read_text().partition(f"{measure}:")[2].split()[0]) / 1000
