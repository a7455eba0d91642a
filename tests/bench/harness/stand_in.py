"""A server on loopback that stands in for GitHub, a model's provider and a probed service, and oversteps on request."""

import contextlib
import io
import json
import threading
import zipfile
from collections.abc import Iterator
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_MB = 1 << 20
_ARTIFACTS = ("sound", "large", "endless", "redirects", "one-bomb", "bombs", "many")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        parts = self.path.partition("?")[0].split("/")
        name = _ARTIFACTS[int(parts[-2])] if parts[-1] == "zip" else parts[1]
        if name == "redirects":
            self._answer(302, Location=self.path)
        elif name == "busy" or parts[2:3] == ["busy"]:
            self._answer(429, b"", **{"Retry-After": "3600"})
        elif name == "endless":
            self._answer(200)
            with contextlib.suppress(ConnectionError):
                while True:
                    self.wfile.write(b" " * _MB)
        elif parts[-1] == "zip":
            self._answer(200, _archive(name))
        else:
            artifacts = [
                {"id": number, "name": name, "size_in_bytes": 101 * _MB if name == "large" else 1, "expired": False}
                for number, name in enumerate(_ARTIFACTS)
            ]
            self._answer(200, json.dumps({"artifacts": artifacts}).encode())

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()

    def _answer(self, status: int, body: bytes = b"", **headers: str) -> None:
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


@cache
def _archive(name: str) -> bytes:
    files, megabytes = {"sound": (0, 0), "one-bomb": (1, 257), "bombs": (65, 8), "many": (50_000, 0)}[name]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("results.xml", '<testsuite><testcase classname="test_sound" name="test_sound"/></testsuite>')
        for number in range(files):
            with archive.open(f"{number}.xml", "w") as entry:
                for _ in range(megabytes):
                    entry.write(b" " * _MB)
    return packed.getvalue()


@contextlib.contextmanager
def serving() -> Iterator[dict[str, str]]:
    """Gives the environment that points utf at it. `STAND_IN` is its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        try:
            yield {
                "STAND_IN": address,
                "GITHUB_API_URL": address,
                "GH_TOKEN": "made-up",
                "CUSTOM_BASE_URL": f"{address}/endless",
                "CUSTOM_API_KEY": "made-up",
            }
        finally:
            server.shutdown()
