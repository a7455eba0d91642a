"""What an API probe in a running MCP server adds to the request's own time."""

import http.client
import json
import socket
import statistics
import threading
import time
from collections.abc import Callable, Iterator

from harness import mcp, timing, utf
from harness.folders import scratch
from harness.process import BenchError
from harness.table import Row, Table

_CALLS = 40 * timing.ROUNDS
_MOST_ADDED_MS = 5
_TABLE = Table(
    "An API probe",
    f"The median of {_CALLS} interleaved calls to a service on loopback, in milliseconds. The request alone is made by "
    "Python's `http.client`. The probe is a whole MCP call, with a schema and two assertions.",
    ("Body", "Request alone", "Probe", "Added", "Target"),
)


def run() -> Iterator[Row]:
    with scratch() as folder, mcp.serving([utf.binary(), "mcp"], folder) as server:
        for items in (10, 1000):
            yield _row(server, items)


def _row(server: mcp.Server, items: int) -> Row:
    order = {"mail": "ann@shop.test", "total": 2 * items, "items": [{"id": n, "price": 2} for n in range(items)]}
    body = json.dumps(order).encode()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=_serve, args=(listener, body), daemon=True).start()
        port = listener.getsockname()[1]

        def alone() -> None:
            connection = http.client.HTTPConnection("127.0.0.1", port)
            connection.request("GET", "/")
            connection.getresponse().read()
            connection.close()

        def probe() -> None:
            result = server.call(
                "run_api_4_layer_validation",
                endpoint_url=f"http://127.0.0.1:{port}/",
                expected_schema={"items.*.id": "int", "mail": "email"},
                assertions=["$.total == sum($.items[*].price)", "header.content-length exists"],
            )
            if not result["passed"]:
                raise BenchError(f"the probe did not pass: {result}")

        rounds = [(_milliseconds(alone), _milliseconds(probe)) for _ in range(_CALLS)]
    own, probed = (statistics.median(sides[side] for sides in rounds) for side in (0, 1))
    figures = [f"{figure:.2f}" for figure in (own, probed, probed - own)]
    return Row(_TABLE, [f"{len(body):,} bytes", *figures, f"at most {_MOST_ADDED_MS}"], probed - own <= _MOST_ADDED_MS)


def _serve(listener: socket.socket, body: bytes) -> None:
    head = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
    for _ in range(2 * _CALLS):
        with listener.accept()[0] as connection, connection.makefile("rb") as request:
            while request.readline().strip():
                pass
            connection.sendall(head.encode() + body)


def _milliseconds(work: Callable[[], None]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000
