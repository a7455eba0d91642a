"""One long-lived `utf mcp` process, which starts at the first call."""

import atexit
import contextlib
import itertools
import json
import os
import subprocess
import threading
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from utf._binary import find_binary

_COULD_NOT_RUN = (2, 4)


class UtfError(Exception):
    """The base of this package's errors. A blocked or failed test is a result, and raises nothing."""


class OperationError(UtfError):
    """The job could not be done. The message names the cause."""


class ServerError(UtfError):
    """utf could not be started, or it ended. The next call starts it again."""


class _Server:
    def __init__(self) -> None:
        self.surroundings = _surroundings()
        self._ids = itertools.count()
        pipe = subprocess.PIPE
        try:
            # In a session of its own, it outlives a Ctrl-C, and is told to cancel instead.
            self.process = subprocess.Popen(
                [find_binary(), "mcp", "--for-program"], stdin=pipe, stdout=pipe, start_new_session=True
            )
        except OSError as error:
            raise ServerError(f"cannot start utf: {error}") from error
        client = {"name": "utf-python", "version": "1"}
        self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self._send({"method": "notifications/initialized"})

    def request(self, method: str, params: Mapping[str, object]) -> Any:
        own_id = next(self._ids)
        assert self.process.stdout
        try:
            self._send({"id": own_id, "method": method, "params": params})
            # An earlier call that was interrupted may have left its answer, or the end of it.
            for line in self.process.stdout:
                with contextlib.suppress(ValueError):
                    answer = json.loads(line)
                    if "error" in answer and answer.get("id") in (own_id, None):
                        raise OperationError(answer["error"]["message"])
                    if answer.get("id") == own_id:
                        return answer["result"]
        except KeyboardInterrupt:
            self._send({"method": "notifications/cancelled", "params": {"requestId": own_id}})
            raise
        raise ServerError(f"utf ended with the code {self.process.wait()}")

    def _send(self, message: Mapping[str, object]) -> None:
        assert self.process.stdin
        line = json.dumps({"jsonrpc": "2.0", **message}, default=os.fspath, allow_nan=False, ensure_ascii=False)
        # The reading that follows reports a server that is gone.
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.write(line.encode() + b"\n")
            self.process.stdin.flush()

    def stop(self) -> None:
        """A forked child may hold its input open, so closing that would not do."""
        self.process.terminate()
        self.process.communicate()


_server: _Server | None = None
_turn = threading.RLock()


def _surroundings() -> tuple[Path, dict[str, str]]:
    """What the server inherits. A change to these must reach it, as it would reach a command."""
    return Path.cwd(), dict(os.environ)


def call(tool: str, arguments: Mapping[str, object]) -> Any:
    """Calls a tool by its name."""
    global _server
    with _turn:
        if _server is None or _server.process.poll() is not None or _server.surroundings != _surroundings():
            close()
            _server = _Server()
        given = {name: value for name, value in arguments.items() if value is not None}
        result = _server.request("tools/call", {"name": tool, "arguments": given})
    remarks = [item["text"] for item in result["content"]]
    if result.get("isError"):
        raise OperationError(result.get("structuredContent", {}).get("error") or "; ".join(remarks))
    for remark in remarks:
        warnings.warn(remark.removeprefix("warning: "), stacklevel=3)
    return result["structuredContent"]


def command(*arguments: str | os.PathLike[str]) -> Any:
    """Runs what only the command line offers, such as `command("check", "--fix")`, and gives its JSON."""
    line = [find_binary(), *arguments, "--format", "json"]
    ran = subprocess.run(line, check=False, capture_output=True, encoding="utf-8")
    if ran.returncode in _COULD_NOT_RUN or not ran.stdout:
        raise OperationError(ran.stderr.strip().removeprefix("error: "))
    return json.loads(ran.stdout)


@atexit.register
def close() -> None:
    """Ends the server. That also happens by itself when Python exits."""
    global _server
    with _turn:
        if _server is not None:
            _server.stop()
        _server = None


def _disown() -> None:
    global _server, _turn
    _server, _turn = None, threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)
