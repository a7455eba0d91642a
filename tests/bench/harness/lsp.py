"""A bare editor, which times a language server's diagnostics."""

import json
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from harness.process import BenchError


def send(to_server: IO[bytes], message: Mapping[str, object]) -> None:
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    to_server.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    to_server.flush()


def receive(from_server: IO[bytes]) -> bytes:
    headers = dict(line.split(b": ") for line in iter(lambda: from_server.readline().strip(), b""))
    if not headers:
        raise BenchError("the language server ended")
    return from_server.read(int(headers[b"Content-Length"]))


class Editor:
    """It has one Python file open."""

    def __init__(self, to_server: IO[bytes], from_server: IO[bytes], root: Path, file: Path) -> None:
        self._to_server, self._from_server = to_server, from_server
        self._document: dict[str, Any] = {"uri": file.as_uri(), "version": 1}
        self.diagnostics = 0
        folders = [{"uri": root.as_uri(), "name": root.name}]
        send(
            self._to_server,
            {"id": 1, "method": "initialize", "params": {"capabilities": {}, "workspaceFolders": folders}},
        )
        while "result" not in json.loads(receive(self._from_server)):
            pass
        send(self._to_server, {"method": "initialized", "params": {}})
        item = {**self._document, "languageId": "python", "text": file.read_text(encoding="utf-8")}
        self._time({"method": "textDocument/didOpen", "params": {"textDocument": item}})

    def type(self, line: int, column: int, letter: str) -> float:
        """Gives the seconds until the diagnostics of the new text have arrived."""
        self._document["version"] += 1
        position = {"line": line, "character": column}
        change = {"range": {"start": position, "end": position}, "text": letter}
        params = {"textDocument": self._document, "contentChanges": [change]}
        return self._time({"method": "textDocument/didChange", "params": params})

    def request(self, method: str, **params: object) -> Any:
        """Asks about the open file, and gives the result."""
        document = {"uri": self._document["uri"]}
        send(self._to_server, {"id": 2, "method": method, "params": {"textDocument": document, **params}})
        while "method" in (answer := json.loads(receive(self._from_server))):
            pass
        if "error" in answer:
            raise BenchError(f"{method} failed: {answer['error']}")
        return answer["result"]

    def _time(self, message: Mapping[str, object]) -> float:
        started = time.perf_counter()
        send(self._to_server, message)
        while True:
            body = receive(self._from_server)
            seconds = time.perf_counter() - started
            params = json.loads(body).get("params", {})
            if "diagnostics" in params and params.get("version") == self._document["version"]:
                self.diagnostics = len(params["diagnostics"])
                return seconds


@contextmanager
def editing(arguments: Sequence[str | Path], root: Path, file: Path) -> Iterator[Editor]:
    pipe = subprocess.PIPE
    with subprocess.Popen(arguments, cwd=root, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as process:
        assert process.stdin and process.stdout
        try:
            yield Editor(process.stdin, process.stdout, root, file)
        finally:
            process.kill()
