"""One long-lived `utf mcp` process, which starts at the first call."""

import atexit
import contextlib
import errno
import itertools
import json
import os
import subprocess
import sys
import threading
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from utf._binary import find_binary

_COULD_NOT_RUN = (2, 4)
# Below what utf can parse, and where a list that holds itself is given up.
_MOST_DEPTH = 100


class UtfError(Exception):
    """The base of this package's errors. A blocked or failed test is a result, and raises nothing."""


class OperationError(UtfError):
    """The job could not be done. The message names the cause."""


class ServerError(UtfError):
    """utf could not be started, or it ended. The next call starts it again."""


def _plain(value: object, depth: int = 0) -> object:
    """An argument as JSON holds it. Refuses what utf could not parse."""
    if depth > _MOST_DEPTH:
        raise OperationError(f"an argument is nested over {_MOST_DEPTH} levels deep")
    if isinstance(value, int | float) and not abs(value) <= sys.float_info.max:
        raise OperationError("an argument is a number that is too large, or NaN")
    if isinstance(value, bytes | bytearray):
        raise TypeError("an argument is bytes; decode it first")
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return {key: _plain(member, depth + 1) for key, member in value.items()}
    if isinstance(value, Iterable):
        return [_plain(item, depth + 1) for item in value]
    return value


def _line(message: Mapping[str, object]) -> bytes:
    try:
        return json.dumps(_plain({"jsonrpc": "2.0", **message}), ensure_ascii=False).encode() + b"\n"
    except UnicodeEncodeError as error:
        raise OperationError(f"an argument holds {error.object[error.start]!a}, which is no character") from None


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
        self._send(_line({"method": "notifications/initialized"}))

    def request(self, method: str, params: Mapping[str, object]) -> Any:
        own_id = next(self._ids)
        question = _line({"id": own_id, "method": method, "params": params})
        assert self.process.stdout
        try:
            self._send(question)
            # An earlier call that was interrupted may have left its answer, or the end of it.
            for line in self.process.stdout:
                with contextlib.suppress(ValueError):
                    answer = json.loads(line)
                    if "error" in answer and answer.get("id") in (own_id, None):
                        raise OperationError(answer["error"]["message"])
                    if answer.get("id") == own_id:
                        return answer["result"]
        except OperationError:
            raise
        except BaseException:
            # Ctrl-C, or whatever else a signal's handler raises, such as a time-out.
            self._send(_line({"method": "notifications/cancelled", "params": {"requestId": own_id}}))
            raise
        raise ServerError(f"utf ended with the code {self.process.wait()}")

    def _send(self, line: bytes) -> None:
        assert self.process.stdin
        try:
            self.process.stdin.write(line)
            self.process.stdin.flush()
        except OSError as error:
            # The reading that follows reports a server that is gone. Windows says so with EINVAL.
            if error.errno not in (errno.EPIPE, errno.EINVAL):
                raise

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
    end = arguments.index("--") if "--" in arguments else len(arguments)
    try:
        line = [find_binary(), *arguments[:end], "--format", "json", *arguments[end:]]
        ran = subprocess.run(line, check=False, capture_output=True, encoding="utf-8")
    except OSError as error:
        raise ServerError(f"cannot start utf: {error}") from error
    if ran.returncode not in _COULD_NOT_RUN:
        with contextlib.suppress(ValueError):
            return json.loads(ran.stdout)
    cause = ran.stderr.strip().removeprefix("error: ")
    raise OperationError(cause or f"utf gave no JSON, and ended with the code {ran.returncode}")


def close() -> None:
    """Ends the server. That also happens by itself when Python exits."""
    global _server
    with _turn:
        if _server is not None:
            _server.stop()
        _server = None


@atexit.register
def _close_unless_busy() -> None:
    """A daemon thread's call must not hold Python up. That server ends with its input."""
    if _turn.acquire(blocking=False):
        close()
        _turn.release()


def _disown() -> None:
    global _server, _turn
    _server, _turn = None, threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)
