"""Each limit that the docs state refuses quickly, and says so."""

import http.client
import os
import re
import subprocess
import time
from collections.abc import Iterator
from functools import partial

from harness import capped, stand_in, trials, utf
from harness.process import BenchError
from harness.table import Row, Table
from harness.trials import Trial, lines

_QUICK_SECONDS = 2
_TABLE = Table(
    "Stated limits",
    f"Input that is over a limit, with memory capped at {capped.MEGABYTES} MB (`RLIMIT_DATA`). A file that is too "
    "large has up to 4 GB, and a download or an answer never ends; a stand-in on loopback sends those. utf must fail within "
    f"{_QUICK_SECONDS} s of CPU, and its message must give the limit.",
    ("Limit", "Inputs", "Slowest, s", "Peak MB", "Faults"),
)
_HUGE = 4 << 30
_PAIRWISE, _ARTIFACT = "design pairwise $FILE", "runs parse-artifact shop/cart 1"
_LOG = "runs parse-log"
_TESTS = {
    "test_a.py": "def test_a(): f(§)",
    "a.test.ts": "it('a', () => f(§));",
    "a.test.js": "it('a', () => f(§));",
    "ATest.java": "class ATest { @Test void a() { f(§); } }",
    "a_test.go": "package a\nfunc TestA(t *testing.T) { f(§) }",
    "a_test.cc": "TEST(S, A) { f(§); }",
}


def _nested(file: str, depth: int) -> str:
    return _TESTS[file].replace("§", f"{'(' * depth}1{')' * depth}")


def _table(conditions: int) -> str:
    return f"conditions: [{lines('c§', conditions, ',')}]\nactions: [a]\nrules: [{{conditions: {{}}, actions: [a]}}]"


def _model(parameters: int, values: int) -> str:
    return lines(f"p§: [{lines('§', values, ',')}]\n", parameters)


_LIMITS: dict[str, tuple[str, list[Trial]]] = {
    "A file of 8 MB": (
        "8 MB",
        [
            Trial("a test", "check", "test_a.py", _HUGE),
            Trial("source", "generate $FILE", "a.py", _HUGE),
            Trial("requirements", "trace", "requirements.md", _HUGE),
            Trial("settings", "check", ".utf/utf-config.yaml", _HUGE),
            Trial("a model", _PAIRWISE, "model.pict", _HUGE),
            Trial("a suite", "design audit model.json $FILE", "suite.csv", _HUGE),
            Trial("criteria", "design package $FILE", "criteria.md", _HUGE),
            Trial("a scenario", "probe export $FILE test_a.py", "scenario.yaml", _HUGE),
            Trial("a request's body", "probe api $STAND_IN -d @$FILE", content=_HUGE),
            Trial("standard input", "generate - --language python", content=_HUGE, is_piped=True),
        ],
    ),
    "Code 2,000 levels deep": (
        "2,?000 levels",
        [
            Trial(f"{file}, {depth} deep", "check", file, partial(_nested, file, depth))
            for file in _TESTS
            for depth in (2_001, 1_000_000)
        ],
    ),
    "JUnit XML 256 levels deep": (
        "256",
        [Trial("suites", "import $FILE", "results.xml", lambda: "<testsuite>" * 1_000_000)],
    ),
    "YAML or JSON 64 levels deep": (
        "64",
        [
            Trial("settings", "check", ".utf/utf-config.yaml", lambda: "- " * 1_000_000),
            Trial("requirements", "trace", "docs/requirements/r.json", lambda: '{"a":' * 100 + "1" + "}" * 100),
        ],
    ),
    "YAML or JSON of a million parts": (
        "million|1,?000,?000",
        [Trial("requirements", "trace", "docs/requirements/r.yaml", lambda: "- a\n" * 1_100_000)],
    ),
    "A Gherkin file of 20,000 lines": (
        "20,?000",
        [
            Trial(
                "steps", "trace", "docs/requirements/r.feature", lambda: "Feature: a\nScenario: b\n" + "* c\n" * 99_999
            )
        ],
    ),
    "An MCP line of 16 MB": ("16 MB", [Trial("standard input", "mcp", content=128 << 20, is_piped=True)]),
    "A log or coverage file of 256 MB": (
        "256 MB",
        [
            Trial("a log", f"{_LOG} $FILE", "ci.log", _HUGE),
            Trial("standard input", _LOG, content=_HUGE, is_piped=True),
            Trial("coverage", "coverage --from $FILE", "lcov.info", _HUGE),
        ],
    ),
    "An artifact of 100 MB": ("100 MB", [Trial(name, f"{_ARTIFACT} {name}") for name in ("large", "endless")]),
    "An artifact that unpacks to 512 MB, or 256 MB for one file": (
        "512 MB, or 256 MB",
        [Trial(name, f"{_ARTIFACT} {name}") for name in ("one-bomb", "bombs")],
    ),
    "An artifact of 50,000 files": ("50,?000 files", [Trial("many", f"{_ARTIFACT} many")]),
    "5 redirects from GitHub": ("5 redirects", [Trial("a ring", f"{_ARTIFACT} redirects")]),
    "A wait of 5 s for GitHub": ("again in 3600 seconds", [Trial("an hour", "runs artifacts busy/cart 1")]),
    "50 million targets": (
        "50,?000,?000|50 million",
        [
            Trial("pairs", _PAIRWISE, "m.yaml", lambda: _model(6_000, 2)),
            Trial("strength 6", f"{_PAIRWISE} --strength 6", "m.yaml", lambda: _model(5_000, 10)),
            Trial("an audit", "design audit $FILE model.json", "m.yaml", lambda: _model(6_000, 2)),
        ],
    ),
    "65,535 values": ("65,?535", [Trial("two parameters", _PAIRWISE, "m.yaml", lambda: _model(2, 33_000))]),
    "50,000 rows": ("50,?000", [Trial("two parameters", _PAIRWISE, "m.yaml", lambda: _model(2, 7_000))]),
    "Strength 6": ("1 to 6", [Trial("seven", f"{_PAIRWISE} --strength 7", "m.yaml", lambda: _model(8, 2))]),
    "A table of 65,536 combinations": (
        "65,?536",
        [
            Trial(
                f"{count} conditions",
                "design decision-table $FILE",
                "table.yaml",
                partial(_table, count),
            )
            for count in (17, 200)
        ],
    ),
    "A model's answer of 8 MB": (
        "8 MB",
        [
            Trial(
                "endless", "design package $FILE --llm --provider custom --model any", "c.md", lambda: "- AC-1: Adds up"
            )
        ],
    ),
    "A probe's body of 10 MB": (
        "10 MB",
        [Trial("an answer", "probe api $STAND_IN/endless")],
    ),
    "A probe's 10 redirects": ("10 redirects", [Trial("a ring", "probe api $STAND_IN/redirects")]),
    "A probe's 120 s": ("at most 120", [Trial("a year", "probe api $STAND_IN --timeout 31536000")]),
}
"""A pattern for the message, and the inputs."""


def run() -> Iterator[Row]:
    with stand_in.serving() as environment:
        for limit, (message, inputs) in _LIMITS.items():
            ends = {trial.name: trial.run(environment) for trial in inputs}
            faults = [f"{limit}: {name}: {fault}" for name, end in ends.items() if (fault := _fault(end, message))]
            yield Row(_TABLE, [limit, *capped.costs(ends.values()), len(faults)], met=not faults, details=faults)
    yield from _served_limits()


def _fault(end: capped.Ended, message: str) -> str | None:
    is_refused = end.code != 0 or '"error":' in end.out
    if not end.crash and (not is_refused or not re.search(message, " ".join(end.said.split()))):
        return f"exit {end.code}: {end.gist}"
    return end.crash or (f"{end.seconds:.1f} s" if end.seconds > _QUICK_SECONDS else None)


def _served_limits() -> Iterator[Row]:
    command = [str(utf.binary()), "mcp", "--transport", "http", "--port", "0"]
    environment = {**os.environ, "UTF_TOKEN": "made-up-" * 4}
    with (
        trials.project() as root,
        subprocess.Popen(command, cwd=root, env=environment, stderr=subprocess.PIPE, preexec_fn=capped.cap) as server,  # noqa: PLW1509
    ):
        try:
            said = server.stderr.readline().decode() if server.stderr else ""
            if not (address := re.search(r"http://([\d.:]+)/", said)):
                raise BenchError(f"the server did not start: {said}")
            headers = {
                "Authorization": f"Bearer {environment['UTF_TOKEN']}",
                "Accept": "application/json, text/event-stream",
                "Content-Type": "application/json",
            }

            def status(path: str, body: bytes | None = None) -> int:
                connection = http.client.HTTPConnection(address[1], timeout=30)
                connection.request("POST" if body else "GET", path, body, headers)
                return connection.getresponse().status

            large = status("/mcp", b" " * ((4 << 20) + 1))
            started = time.monotonic()
            burst = [status("/health") for _ in range(500)]
            allowed = 101 + 20 * (time.monotonic() - started)
        finally:
            server.kill()
    for limit, met, seen in (
        ("An MCP request of 4 MB", large == 413, large),
        (
            "20 MCP requests a second, after 100",
            set(burst) == {200, 429} and burst.count(200) <= allowed,
            burst.count(200),
        ),
    ):
        yield Row(_TABLE, [limit, 1, "", "", int(not met)], met=met, details=[] if met else [f"{limit}: saw {seen}"])
