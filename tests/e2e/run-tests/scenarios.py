"""scenarios.py RUNNER lists the scenarios, which run in that order; scenarios.py RUNNER SCENARIO runs one, here."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

RUNNER = sys.argv[1]
SCENARIOS: dict[str, Callable[[], None]] = {}
# Go reports a function as well as its subtests.
PARENTS = int(RUNNER == "go")
IS_JAVA = RUNNER in ("maven", "gradle")
IS_BUILT = IS_JAVA or RUNNER in ("go", "ctest")
DESELECT = "def pytest_collection_modifyitems(items):\n    items[:] = [i for i in items if 'trouble' not in i.nodeid]\n"


def scenario(*runners: str) -> Callable[[Callable[[], None]], None]:
    def add(function: Callable[[], None]) -> None:
        if not runners or RUNNER in runners:
            SCENARIOS[function.__name__] = function

    return add


def utf(code: int, *arguments: str, trouble: str = "", folder: str = ".", **wanted: object) -> Any:
    command = ["utf", *arguments, "--format", "json"]
    environment = {**os.environ, "TROUBLE": trouble}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    print(*command, done.stdout, done.stderr)
    assert done.returncode == code, f"exit {done.returncode}, not {code}"
    result = json.loads(done.stdout)
    assert {key: result[key] for key in wanted} == wanted, f"wanted {wanted}"
    return result


def statuses(code: int, folder: str = ".") -> list[str]:
    return [row["status"] for row in utf(code, "trace", folder=folder)["matrix"]]


def file_named(pattern: str) -> Path:
    folders = [Path(name) for name in ("src", "shop", "cart", "test", "tests")]
    return next(path for folder in folders for path in folder.rglob("*") if re.fullmatch(pattern, path.name))


@contextmanager
def edited(path: Path, change: Callable[[str], str]) -> Iterator[None]:
    before = path.read_text()
    assert change(before) != before
    path.write_text(change(before))
    try:
        yield
    finally:
        path.write_text(before)


@contextmanager
def added(files: dict[str, str]) -> Iterator[None]:
    for name, text in files.items():
        assert not Path(name).exists()
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    try:
        yield
    finally:
        for name in files:
            Path(name).unlink()


def left_running() -> list[str]:
    """The processes that were told to hang."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            is_ours = (process / "cwd").readlink().is_relative_to(Path.cwd())
            if is_ours and b"TROUBLE=hang" in (process / "environ").read_bytes():
                found.append((process / "cmdline").read_text())
    return found


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, f"still running: {left_running()}"
        time.sleep(0.05)


@scenario()
def passes_and_a_skip_verify_every_requirement() -> None:
    assert [(it["framework"], it["test_files"]) for it in utf(0, "runs", "discover")["frameworks"]] == [(RUNNER, 2)]
    utf(0, "run", outcome="passed", framework=RUNNER, passed=6 + PARENTS, failed=0, skipped=1, partial=False)
    assert statuses(0) == ["verified"] * 3


@scenario()
def a_failure_comes_with_values_source_and_contract_and_reruns_alone() -> None:
    source = file_named(r"[cC]art\.(py|js|ts|go|cc|java)")
    with edited(source, lambda text: re.sub(r"[\w.:]*max\((.*), 0\)", r"\1", text)):
        elsewhere = shutil.copytree(".", f"../{RUNNER}-elsewhere", symlinks=True)
        run = utf(1, "run", "--junit", "../run.xml", outcome="failed", passed=5, failed=1 + PARENTS, skipped=1)
        failure = utf(0, "runs", "failures", run["run_id"])["failures"][0]
        assert (failure["kind"], failure["expected"]) == ("assertion", "0")
        assert failure["actual"].startswith("-3")
        assert failure["test_id"].endswith("CART-003") and failure["requirements"] == ["REQ-3"]
        assert "never a negative" in failure["expected_outcome"]
        assert re.search(r"(?m)^ *\d+>.*(assert|expect|EXPECT|Errorf)", failure["source_context"]["code_snippet"])
        assert "-3" in utf(0, "runs", "detail", failure["full_name"])["full_error"]
        assert statuses(1) == ["verified", "verified", "failing"]

        utf(1, "import", "../run.xml", folder=elsewhere, imported=run["total"], unmatched=0)
        assert statuses(1, elsewhere) == ["verified", "verified", "failing"]
        # Maven and Gradle can choose a method, and not one of its cases.
        utf(1, "runs", "rerun", failed_tests=run["failed_tests"], total=1 + PARENTS + IS_JAVA)


@scenario()
def a_requirement_runs_only_its_tests() -> None:
    utf(0, "run", "--requirement", "REQ-3", total=2 + PARENTS, outcome="passed")


@scenario()
def a_thrown_error_is_no_failed_assertion() -> None:
    run = utf(1, "run", str(file_named(r"(?i).*trouble.*\.(py|js|ts|go|cc|java)")), trouble="throw", total=3, failed=1)
    assert run["summary"] == {"total_files": 1, "passed": 0, "failed": 1, "success_rate": 0}
    [failure] = utf(0, "runs", "failures")["failures"]
    assert failure["kind"] == ("crash" if RUNNER == "go" else "exception")
    assert "unforeseen" in failure["failure_message"]


@scenario()
def a_hang_is_named_and_what_finished_is_kept() -> None:
    usual = max(run["duration"] for run in utf(0, "runs", "list")["runs"][:3]) / 1000
    run = utf(3, "run", "--timeout", str(1.5 * usual + 2), trouble="hang", outcome="timed_out", timed_out=True)
    assert [name.lower().endswith("troubled") for name in run["hung_tests"]] == [True]
    earlier = {"pytest": "test_fine", "go": "TestFine", "ctest": "Fine"}.get(RUNNER, "fine")
    utf(0, "runs", "detail", earlier, status="passed")
    wait_until(lambda: not left_running())
    # Once the test that hung passes, what it kept from running gets its turn.
    utf(0, "runs", "rerun", total=7 + PARENTS, outcome="passed", partial=False)


@scenario()
def a_test_that_ends_its_process_is_a_crash() -> None:
    run = utf(1, "run", "--name", "[tT]roubled", trouble="exit", outcome="errored", passed=0, partial=True)
    assert "crashed" in [problem["kind"] for problem in run["problems"]]


@scenario()
def a_file_that_does_not_load_or_build_is_an_error_with_its_cause() -> None:
    file = file_named(r"(?i).*trouble.*\.(py|js|ts|go|cc|java)")
    with edited(file, lambda text: text + "\nnot ) code\n"):
        [problem] = utf(1, "run", outcome="errored", partial=True)["problems"]
        assert problem["kind"] == ("build_failed" if IS_BUILT else "load_error")
        assert file.name in problem["message"]
    if not IS_JAVA:
        assert utf(0, "runs", "rerun", outcome="passed")["passed"] >= 2


@scenario("pytest", "jest", "vitest", "playwright", "go")
def a_name_that_nothing_has_is_no_pass_and_no_option() -> None:
    utf(3, "run", "--name", "--version", outcome="no_tests", total=0)


@scenario("pytest", "jest", "vitest", "playwright", "go")
def a_named_file_that_the_runner_leaves_out_is_no_pass() -> None:
    cart, trouble = (file_named(rf"(?i).*{word}.*\.(py|js|ts|go)") for word in ("(cart.test|test_cart)", "trouble"))
    module = "export default" if RUNNER == "vitest" else "module.exports ="
    with {
        "pytest": added({"conftest.py": DESELECT}),
        "jest": added({"jest.config.js": f"{module} {{ testPathIgnorePatterns: ['trouble'] }};"}),
        "vitest": added({"vitest.config.js": f"{module} {{ test: {{ exclude: ['**/trouble*', 'node_modules'] }} }};"}),
        "playwright": edited(
            Path("playwright.config.js"), lambda text: text + "module.exports.testIgnore = /trouble/;"
        ),
        "go": edited(trouble, lambda text: "//go:build integration\n\n" + text),
    }[RUNNER]:
        [problem] = utf(3, "run", str(cart), str(trouble), outcome="errored", passed=4 + PARENTS)["problems"]
        assert problem["kind"] == "not_run" and problem["message"].startswith(f"{trouble} did not run")
        assert utf(0, "run", outcome="passed")["not_run"]["count"] == 3


@scenario("pytest", "jest", "vitest")
def a_rerun_after_a_stop_at_the_first_failure_goes_on_to_the_rest() -> None:
    script = "test('a', () => expect(process.env.TROUBLE).toBe(''));"
    # Jest starts with what failed last and then with the largest file.
    files = {
        "pytest": {
            "conftest.py": "def pytest_configure(config):\n    config.option.maxfail = 1\n",
            "tests/test_a.py": "import os\n\ndef test_a():\n    assert not os.environ['TROUBLE']\n",
        },
        "jest": {
            "jest.config.js": "module.exports = { bail: 1, maxWorkers: 1 };",
            "test/a.test.js": script + " " * 9999,
        },
        "vitest": {
            "vitest.config.js": "export default { test: { bail: 1, globals: true, fileParallelism: false } };",
            "test/a.test.ts": script + " " * 9999,
        },
    }[RUNNER]
    with added(files):
        utf(1, "run", trouble="stop", failed=1, partial=True)
        utf(1, "runs", "rerun", trouble="stop", total=1, partial=True)
        utf(0, "runs", "rerun", passed=7, partial=False)


@scenario("pytest")
def a_path_may_hold_brackets() -> None:
    test = "import pytest\n\n@pytest.mark.parametrize('n', [1, 2])\ndef test_page(n):\n    assert n\n"
    with added({"tests/[id]/test_[page].py": test, "tests/[id]/test_other.py": test}):
        utf(0, "run", "tests/[id]/test_[page].py", "tests/test_trouble.py", total=5)
        utf(0, "run", "tests/[id]", "--name", "^test_page$", total=4)
    unusual = dict.fromkeys(("tests/check_plain.py", "tests/[id]/check_page.py"), "def test_it():\n    assert 1 > 2\n")
    with added({"tests/[id]/test_page.py": test, **unusual}):
        for name in unusual:
            utf(1, "run", name, "tests/[id]/test_page.py", passed=2, failed=1)
    with added({"conftest.py": DESELECT, "tests/check_trouble.py": test}):
        utf(3, "run", "tests/check_trouble.py", "tests/test_cart.py", outcome="errored")
    utf(0, "run", folder=shutil.copytree(".", "../shop[1]", symlinks=True), total=7)


@scenario("go")
def examples_are_found_by_name() -> None:
    example = "func Example_shown() {\n\tfmt.Println(1)\n\t// Output: 1\n}\n"
    with added({"cart/more_test.go": f'package cart\n\nimport "fmt"\n\n{example}'}):
        utf(0, "run", "--name", "shown|Fine", passed=2, total=2)


@scenario("pytest", "go")
def a_test_that_asserts_only_in_skipped_subtests_verifies_nothing() -> None:
    if RUNNER == "go":
        name, check = "cart/sub_test.go", 'if t.Name() == "" { t.Fatal() }'
        subtest = f't.Run("a", func(t *testing.T) {{ t.Skip(); {check} }})'
        text = 'package cart\n\nimport "testing"\n\n'
        text += f"func TestIdle(t *testing.T) {{ {subtest} }}\nfunc TestBusy(t *testing.T) {{ {check}; {subtest} }}\n"
    else:
        name, check = "tests/test_sub.py", "        self.assertTrue(self.id())\n"
        subtest = f"        with self.subTest(1):\n            self.skipTest('no')\n    {check}"
        text = "import unittest\n\nclass TestSub(unittest.TestCase):\n"
        text += f"    def test_idle(self):\n{subtest}\n    def test_busy(self):\n{check}{subtest}"
    with added({name: text}):
        for command in (("run", name, "--junit", "../sub.xml"), ("import", "../sub.xml")):
            utf(0, *command, passed=2, skipped=2 * PARENTS)
            for status, word in (("executed", "busy"), ("skipped", "idle")):
                found = json.dumps(utf(0, "query", "--status", status)).lower()
                assert [it for it in ("busy", "idle") if f"test_{it}" in found or f"test{it}" in found] == [word]


@scenario("pytest", "go")
def a_shard_whose_tests_are_all_left_out_or_skipped_passes() -> None:
    go = 'package {}\n\nimport "testing"\n\nfunc TestOut(t *testing.T) {{ t.Skip() }}\n'
    files = {
        "pytest": {
            "conftest.py": DESELECT,
            "tests/test_out.py": "import pytest\n\n@pytest.mark.parametrize('n', [1, 2])\ndef test_out(n): pytest.skip()\n",
        },
        "go": {
            "cart/out_plan9_test.go": go.format("cart"),
            "tagged/out_test.go": "//go:build integration\n\n" + go.format("tagged"),
            "skipped/out_test.go": go.format("skipped"),
        },
    }[RUNNER]
    with added(files):
        outcomes = [utf(0, "run", "--shard", f"{shard}/5")["outcome"] for shard in range(1, 6)]
        assert outcomes.count("passed") == 1 + PARENTS
        utf(3, "run", "tagged/out_test.go" if RUNNER == "go" else "tests/test_trouble.py", outcome="no_tests")


@scenario("pytest")
def a_list_of_runs_that_is_cut_says_so() -> None:
    done = subprocess.run(["utf", "runs", "list", "--limit", "1"], capture_output=True, text=True, check=True)
    assert "this shows only 1 of" in done.stderr


@scenario("maven", "gradle")
def an_inherited_test_runs_in_its_heir() -> None:
    base = "package shop;\nabstract class Base {\n    @org.junit.jupiter.api.Test\n    void handedDown() {}\n}\n"
    heir = "package shop;\nclass HeirTest extends Base {}\n"
    with added({"src/test/java/shop/Base.java": base, "src/test/java/shop/HeirTest.java": heir}):
        utf(0, "run", "--name", "handedDown", passed=1, total=1)


@scenario("pytest", "vitest", "go")
def shards_hold_each_test_once() -> None:
    totals = [utf(0, "run", "--shard", f"{shard}/3")["total"] for shard in (1, 2, 3)]
    assert sorted(totals) == [0, 3, 4 + PARENTS]


@scenario("pytest")
def nothing_outlives_a_killed_utf() -> None:
    # A background job ignores Ctrl-C, and would hand that down.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    temporary = Path("../temporary").resolve()
    temporary.mkdir()
    for kill in (signal.SIGINT, signal.SIGKILL):
        Path("hanging").unlink(missing_ok=True)
        with subprocess.Popen(["utf", "run"], env={**os.environ, "TROUBLE": "hang", "TMPDIR": str(temporary)}) as run:
            wait_until(Path("hanging").exists)
            assert len(left_running()) >= 3 and any(temporary.iterdir())
            run.send_signal(kill)
        assert run.returncode == -kill
        wait_until(lambda: not left_running() and not any(temporary.iterdir()))


@scenario("pytest")
def a_failure_that_is_renamed_does_not_pass_its_rerun() -> None:
    utf(1, "run", trouble="throw")
    with edited(file_named(r"test_trouble\.py"), lambda text: text.replace("test_troubled", "test_other")):
        utf(2, "runs", "rerun", outcome="errored", total=0)


@scenario("pytest")
def an_error_in_set_up_that_is_renamed_does_not_pass_its_rerun() -> None:
    file = file_named(r"test_trouble\.py")
    with edited(file, lambda text: text + "\ndef test_unready(absent): ...\n"):
        utf(1, "run", trouble="throw", failed=2)
    utf(2, "runs", "rerun", outcome="errored", passed=1)


@scenario("jest")
def a_file_that_jest_fails_for_having_no_test_is_named() -> None:
    file = file_named(r"trouble.*\.js")
    with edited(file, lambda _: "// Nothing yet.\n"):
        [problem] = utf(1, "run", outcome="errored")["problems"]
    assert file.name in problem["message"] and "at least one test" in problem["message"]


@scenario("pytest")
def many_failures_of_one_cause_are_one_item_and_the_summary_stays_small() -> None:
    many = '\n@pytest.mark.parametrize("n", range(300))\ndef test_many(n):\n    raise OSError("no database")\n'
    with edited(file_named(r"test_trouble\.py"), lambda text: text + many):
        run = utf(1, "run", "--limit", "25", failed=300)
    assert len(json.dumps(run, separators=(",", ":"))) < 1024 and run["page"]["total"] == 300
    [cause] = utf(0, "runs", "failures", count=300)["failures"]
    assert (cause["count"], len(cause["also"])) == (300, 299)


@scenario("pytest")
def an_agent_finds_a_run_by_its_id_alone_and_can_cancel_one() -> None:
    here = str(Path.cwd())
    run = utf(1, "run", trouble="throw")
    environment = {**os.environ, "TROUBLE": "hang"}
    pipe = subprocess.PIPE
    with subprocess.Popen(["utf", "mcp"], cwd="..", env=environment, stdin=pipe, stdout=pipe, text=True) as server:

        def send(method: str, params: object, **number: int) -> None:
            print(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **number}), file=server.stdin)
            server.stdin.flush()

        def call(number: int, tool: str, **arguments: object) -> Any:
            send("tools/call", {"name": tool, "arguments": arguments}, id=number)
            answers = map(json.loads, server.stdout)
            return next(answer for answer in answers if answer.get("id") == number)["result"]["structuredContent"]

        client = {"name": "scenarios", "version": "1"}
        send("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}, id=1)
        send("notifications/initialized", {})
        assert call(2, "get_failures", runId=run["run_id"])["count"] == 1
        assert call(3, "run_tests", projectDir=here, fileGlob="tests/*_cart.py", timeout=60_000)["passed"] == 4

        Path("hanging").unlink(missing_ok=True)
        send("tools/call", {"name": "run_tests", "arguments": {"projectDir": here}}, id=4)
        wait_until(Path("hanging").exists)
        send("notifications/cancelled", {"requestId": 4})
        wait_until(lambda: not left_running())
        assert call(5, "list_runs", limit=1)["runs"][0]["passed"] == 4


@scenario("pytest")
def old_runs_are_pruned_and_standings_stay() -> None:
    Path(".utf/utf-config.yaml").write_text("execution:\n  keep_runs: 1\n")
    utf(0, "run")
    latest = utf(0, "run", "--name", "fine")["run_id"]
    assert [run["run_id"] for run in utf(0, "runs", "list")["runs"] if run["total"] == 1] == [latest]
    assert statuses(0) == ["verified"] * 3


if len(sys.argv) == 2:
    print(*SCENARIOS)
else:
    SCENARIOS[sys.argv[2]]()
