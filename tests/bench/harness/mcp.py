"""A bare MCP client, which measures the server that it talks to."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import usage
from harness.process import BenchError


@dataclass(frozen=True)
class Server:
    pid: int
    send: Callable[[Mapping[str, object]], object]
    receive: Callable[[], bytes]

    def request(self, method: str, **params: object) -> dict[str, Any]:
        self.send({"id": 1, "method": method, "params": params})
        for line in iter(self.receive, b""):
            message = json.loads(line)
            if "result" in message and not message["result"].get("isError"):
                return dict(message["result"])
            if "id" in message:
                raise BenchError(f"{method} failed: {message}")
        raise BenchError(f"the server ended during {method}")

    def call(self, tool: str, **arguments: object) -> dict[str, Any]:
        return dict(self.request("tools/call", name=tool, arguments=arguments)["structuredContent"])

    def cpu_seconds(self) -> float:
        return usage.cpu_seconds(self.pid)

    def peak_megabytes(self) -> float:
        return usage.megabytes(self.pid, "VmHWM")


@contextmanager
def serving(arguments: Sequence[str | Path], folder: Path) -> Iterator[Server]:
    pipe = subprocess.PIPE
    # Without this, the peer's framework asks the network for its latest version.
    environment = {**os.environ, "FASTMCP_CHECK_FOR_UPDATES": "off"}
    with subprocess.Popen(
        arguments, cwd=folder, env=environment, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
    ) as process:
        stdin, stdout = process.stdin, process.stdout
        assert stdin and stdout

        def send(message: Mapping[str, object]) -> None:
            stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            stdin.flush()

        try:
            server = Server(process.pid, send, stdout.readline)
            client = {"name": "utf-bench", "version": "1"}
            server.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
            send({"method": "notifications/initialized"})
            yield server
        finally:
            process.kill()
