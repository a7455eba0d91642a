"""One command on one made-up input, in a small project."""

import os
import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from string import Template

from harness import capped
from harness.folders import scratch
from harness.process import Command

SOUND_TEST = "from cart import total\n\n\ndef test_sound():\n    assert total([2, 3]) == 5\n"


@dataclass(frozen=True)
class Trial:
    name: str
    command: str
    """`$FILE` stands for the input."""
    file: str = "input"
    content: Callable[[], str] | int | None = None
    """The input's text, or its size if that is all that matters."""
    is_piped: bool = False

    def run(self, environment: Mapping[str, str] = {}) -> capped.Ended:
        with project() as root:
            path = root / self.file
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(self.content, int):
                path.write_text("#" * 1000)
                os.truncate(path, self.content)
            elif self.content:
                path.write_text(self.content(), encoding="utf-8")
            command = arguments(self.command, {**environment, "FILE": self.file})
            with (path if self.is_piped else Path(os.devnull)).open() as stdin:
                return capped.run(root, command, environment, stdin=stdin)


def arguments(command: str, variables: Mapping[str, str]) -> list[str]:
    return shlex.split(Template(command).substitute(variables))


@contextmanager
def project() -> Iterator[Path]:
    with scratch() as folder:
        root = folder / "project"
        (root / ".utf").mkdir(parents=True)
        (root / "cart.py").write_text("def total(prices):\n    return sum(prices)\n")
        (root / "test_sound.py").write_text(SOUND_TEST)
        (root / "model.json").write_text('{"a": [1, 2], "b": [1, 2]}')
        yield root


def git(root: Path, *arguments: str) -> None:
    identity = ["-c", "user.name=utf bench", "-c", "user.email=bench@example.invalid", "-c", "commit.gpgsign=false"]
    Command(["git", *identity, *arguments], root).run()


def lines(template: str, count: int, between: str = "") -> str:
    """The template so many times, with each `§` as the number of its turn."""
    return between.join(template.replace("§", str(number)) for number in range(count))
