"""An editor with a whole project open in `utf lsp`."""

import contextlib
import json
import os
import queue
import subprocess
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from harness import utf
from harness.lsp import receive, send
from harness.process import BenchError

_LANGUAGES = {".py": "python", ".ts": "typescript", ".js": "javascript", ".cc": "cpp", ".md": "markdown"}
_PATIENCE_SECONDS = 120


@dataclass
class Buffer:
    uri: str
    text: str
    version: int = 1

    def position(self, offset: int) -> dict[str, int]:
        line = self.text[self.text.rfind("\n", 0, offset) + 1 : offset]
        return {"line": self.text.count("\n", 0, offset), "character": len(line.encode("utf-16-le")) // 2}


class Workspace:
    def __init__(self, pid: int, to_server: IO[bytes], from_server: IO[bytes], root: Path) -> None:
        self.pid, self._to_server, self._root = pid, to_server, root
        self._inbox: queue.Queue[bytes] = queue.Queue()
        self._published: dict[str, Any] = {}
        self._answer: dict[str, Any] = {}
        self.buffers: dict[str, Buffer] = {}
        self.is_indexed = False
        self.publications = 0
        threading.Thread(target=self._listen, args=[from_server], daemon=True).start()
        folders = [{"uri": root.as_uri(), "name": root.name}]
        self.request("initialize", capabilities={"window": {"workDoneProgress": True}}, workspaceFolders=folders)
        self._notify("initialized")

    def open(self, file: str) -> None:
        path = self._root / file
        buffer = self.buffers[file] = Buffer(path.as_uri(), path.read_bytes().decode())
        language = _LANGUAGES.get(path.suffix, path.suffix[1:])
        item = {"uri": buffer.uri, "version": 1, "languageId": language, "text": buffer.text}
        self._notify("textDocument/didOpen", textDocument=item)
        self._published.pop(buffer.uri, None)

    def edit(self, file: str, start: int, end: int, text: str) -> None:
        buffer = self.buffers[file]
        change = {"range": {"start": buffer.position(start), "end": buffer.position(end)}, "text": text}
        buffer.text, buffer.version = buffer.text[:start] + text + buffer.text[end:], buffer.version + 1
        document = {"uri": buffer.uri, "version": buffer.version}
        self._notify("textDocument/didChange", textDocument=document, contentChanges=[change])

    def save(self, file: str) -> None:
        (self._root / file).write_bytes(self.buffers[file].text.encode())
        self._notify("textDocument/didSave", textDocument={"uri": self.buffers[file].uri})

    def close(self, file: str) -> None:
        self._notify("textDocument/didClose", textDocument={"uri": self.buffers.pop(file).uri})

    def diagnostics(self, file: str) -> list[dict[str, Any]]:
        """Waits for those of the buffer's present text."""
        buffer = self.buffers[file]
        self.require(lambda: self._published.get(buffer.uri, {}).get("version") == buffer.version)
        return list(self._published[buffer.uri]["diagnostics"])

    def request(self, method: str, **params: object) -> dict[str, Any]:
        self._answer = {}
        send(self._to_server, {"id": 1, "method": method, "params": params})
        self.require(lambda: bool(self._answer))
        return self._answer

    def require(self, condition: Callable[[], bool]) -> None:
        if not self.wait(condition, _PATIENCE_SECONDS):
            raise BenchError(f"the language server said nothing for {_PATIENCE_SECONDS} s")

    def wait(self, condition: Callable[[], bool], seconds: float) -> bool:
        """Takes messages in until the condition holds, or none has come for so long."""
        while not condition():
            try:
                self._take(self._inbox.get(timeout=seconds))
            except queue.Empty:
                return False
        return True

    def _notify(self, method: str, **params: object) -> None:
        send(self._to_server, {"method": method, "params": params})

    def _listen(self, from_server: IO[bytes]) -> None:
        with contextlib.suppress(BenchError, ValueError):
            while True:
                self._inbox.put(receive(from_server))
        self._inbox.put(b"")

    def _take(self, body: bytes) -> None:
        if not body:
            raise BenchError("the language server ended")
        message = json.loads(body)
        method, params = message.get("method"), message.get("params")
        if method is None:
            self._answer = message
        elif "id" in message:
            send(self._to_server, {"id": message["id"], "result": None})
        elif method == "textDocument/publishDiagnostics":
            self._published[params["uri"]] = params
            self.publications += 1
        elif method == "$/progress" and params["token"].startswith("utf/index/"):
            self.is_indexed = params["value"]["kind"] == "end"


@contextlib.contextmanager
def opened(root: Path, cache: Path, log: IO[bytes] | None = None) -> Iterator[Workspace]:
    pipe, environment = subprocess.PIPE, {**os.environ, "UTF_CACHE_DIR": str(cache), "UTF_PROJECT_DIR": str(root)}
    with subprocess.Popen([utf.binary(), "lsp"], cwd=root, env=environment, stdin=pipe, stdout=pipe, stderr=log) as it:
        assert it.stdin and it.stdout
        try:
            yield Workspace(it.pid, it.stdin, it.stdout, root)
        finally:
            it.kill()
