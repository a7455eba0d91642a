"""Works in an editor at random, much as a person does."""

import random
from collections.abc import Sequence
from pathlib import Path

from harness.workspace import Workspace

_MOST_OPEN = 8
_QUESTIONS = ("hover", "completion", "codeLens", "codeAction", "inlayHint", "definition", "semanticTokens/full")


class Typist:
    def __init__(self, editor: Workspace, root: Path, chance: random.Random) -> None:
        self._editor, self._root, self._chance = editor, root, chance
        self._sound: dict[str, str] = {}
        """Each file as it was checked out, to go back to before it turns into noise."""
        self._is_hasty = False
        self.edits = 0
        self.faults: set[str] = set()

    def work(self, files: Sequence[str], until: int) -> None:
        self._sound = {file: (self._root / file).read_bytes().decode() for file in files}
        gestures = {self._type: 4, self._erase: 2, self._cut: 3, self._paste: 4, self._undo: 4, self._ask: 6}
        while self.edits < until:
            file = self._chance.choice(files)
            if file not in self._editor.buffers:
                self._editor.open(file)
            for gesture in self._chance.choices(list(gestures), list(gestures.values()), k=6):
                # The server folds a burst of edits into one, so most wait for their diagnostics.
                self._is_hasty = self._chance.random() < 0.25
                gesture(file)
            if self._chance.random() < 0.3:
                self._editor.save(file)
            if len(self._editor.buffers) > _MOST_OPEN:
                self._editor.close(self._chance.choice(list(self._editor.buffers)))

    def reload(self) -> None:
        """As an editor does when files change under it."""
        for file, buffer in list(self._editor.buffers.items()):
            if (self._root / file).exists():
                self._editor.edit(file, 0, len(buffer.text), (self._root / file).read_bytes().decode())
            else:
                self._editor.close(file)

    def _type(self, file: str) -> None:
        line = self._chance.choice(
            [*self._excerpt(file, 1), "é😀 = 'ß'\n"] if self._is_hasty else self._excerpt(file, 1)
        )
        start = self._line_start(file)
        self._edit(file, start, start, "\n")
        for at, letter in enumerate(line.rstrip("\n")[:60], start):
            self._edit(file, at, at, letter)

    def _erase(self, file: str) -> None:
        end = self._offset(file)
        for at in range(end, max(end - self._chance.randrange(12), 0), -1):
            self._edit(file, at - 1, at, "")

    def _cut(self, file: str) -> None:
        start = self._line_start(file)
        lines = self._editor.buffers[file].text[start:].splitlines(keepends=True)
        self._edit(file, start, start + sum(map(len, lines[: self._chance.randrange(1, 6)])), "")

    def _paste(self, file: str) -> None:
        start = self._line_start(file)
        self._edit(file, start, start, "".join(self._excerpt(file, self._chance.randrange(1, 25))))

    def _undo(self, file: str) -> None:
        self._edit(file, 0, len(self._editor.buffers[file].text), self._sound[file])

    def _ask(self, file: str) -> None:
        buffer, question = self._editor.buffers[file], self._chance.choice(_QUESTIONS)
        here = buffer.position(self._offset(file))
        answer = self._editor.request(
            f"textDocument/{question}",
            textDocument={"uri": buffer.uri},
            position=here,
            range={"start": here, "end": here},
            context={"diagnostics": [], "triggerKind": 1},
        )
        if "error" in answer:
            self.faults.add(f"{question}: {answer['error']['message']}")

    def _edit(self, file: str, start: int, end: int, text: str) -> None:
        self._editor.edit(file, start, end, text)
        self.edits += 1
        if not self._is_hasty:
            self._editor.diagnostics(file)

    def _offset(self, file: str) -> int:
        return self._chance.randint(0, len(self._editor.buffers[file].text))

    def _line_start(self, file: str) -> int:
        return self._editor.buffers[file].text.rfind("\n", 0, self._offset(file)) + 1

    def _excerpt(self, file: str, count: int) -> list[str]:
        """Some lines of any file in the same language."""
        texts = [text for other, text in self._sound.items() if other.endswith(Path(file).suffix) and text]
        lines = self._chance.choice(texts).splitlines(keepends=True)
        return lines[self._chance.randrange(len(lines)) :][:count]
