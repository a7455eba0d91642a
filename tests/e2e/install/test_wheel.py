"""The installed wheel, in an empty project."""

import json
import os
import runpy
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import utf
from mcp_server.tools.generate_tests import generate_tests
from mcp_server.tools.validate_contract import validate_test_contract

CHECKOUT = Path(__file__).parents[3]
SOUND = (CHECKOUT / "tests/examples/shop/tests/test_cart.py").read_text()
HOLLOW = "def test_nothing():\n    assert True\n"
SOURCE = "def log_in(name):\n    if not name:\n        raise ValueError('no name')\n    return name\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tests").mkdir()
    Path("tests/__init__.py").touch()
    Path("tests/test_cart.py").write_text(SOUND)


def test_the_originals_calls_work():
    result = generate_tests(test_type="unit", source_code=SOURCE, requirements_text="US-101: Users log in by name")
    assert "def test_" in result["suite_code"]
    assert result["traceability_matrix"][0]["requirement_id"] == "US-101"
    assert isinstance(result["gaps"], list)
    assert generate_tests("unit", SOURCE, project_dir=str(Path.cwd()))["suite_code"]
    validation = validate_test_contract(test_content=SOUND)
    assert (validation["is_valid"], validation["score"] >= 0.85) == (True, True)


def test_the_manuals_example_fails_only_on_a_blocked_test():
    page = (CHECKOUT / "docs/python.md").read_text()
    Path("gate.py").write_text(page.split("```python\n")[1].split("```")[0])
    with pytest.raises(SystemExit, match=r"^0$"):
        runpy.run_path("gate.py")
    Path("tests/test_hollow.py").write_text(HOLLOW)
    with pytest.raises(SystemExit, match=r"^1$"):
        runpy.run_path("gate.py")


def test_every_python_file_of_a_sound_suite_is_valid():
    assert [validate_test_contract(file.read_text())["is_valid"] for file in Path("tests").glob("*.py")] == [True, True]


def test_lists_are_whole_and_equal_the_command_lines():
    Path("tests/test_many.py").write_text("".join(HOLLOW.replace("nothing", f"{number}") for number in range(60)))
    result = utf.check_tests([Path("tests")])
    assert len(result["tests"]) == 63
    assert result == utf.command("check", "tests")


def test_a_job_that_cannot_be_done_raises():
    with pytest.raises(utf.OperationError, match=r"cannot open gone\.py"):
        utf.check_tests(["gone.py"])
    with pytest.raises(utf.OperationError, match="no tool"):
        utf.call("check", {})
    with pytest.raises(utf.OperationError, match="already exists"):
        [utf.command("init") for _ in range(2)]


@pytest.mark.parametrize(
    ("value", "cause"),
    [(json.loads("[" * 200 + "]" * 200), "levels deep"), (10**400, "too large"), ("\udcff", "no character")],
    ids=["deep", "huge", "surrogate"],
)
def test_an_argument_that_utf_could_not_parse_raises(value, cause):
    with pytest.raises(utf.OperationError, match=cause):
        validate_test_contract(test_dict={"test_id": value})


def test_paths_may_come_from_a_glob_or_after_two_dashes():
    assert utf.check_tests(Path("tests").glob("test_*.py")) == utf.command("check", "--", "tests/test_cart.py")


def test_a_missing_program_is_a_server_error(monkeypatch):
    monkeypatch.setenv("UTF_BINARY", "gone")
    for call in (utf.health, lambda: utf.command("check")):
        with pytest.raises(utf.ServerError, match="cannot start utf"):
            call()


def test_a_warning_is_a_python_warning():
    Path(".utf").mkdir()
    Path(".utf/utf-config.yaml").write_text("chek: {}\n")
    with pytest.warns(UserWarning, match="unknown key"):
        utf.check_tests()


def test_one_server_serves_threads_and_is_replaced_when_it_dies():
    utf.health()
    first = utf._client._server.process
    with ThreadPoolExecutor(8) as pool:
        verdicts = list(pool.map(lambda text: validate_test_contract(text)["is_valid"], [SOUND, HOLLOW] * 20))
    assert verdicts == [True, False] * 20
    assert utf._client._server.process is first
    first.send_signal(signal.SIGKILL)
    first.wait()
    assert utf.health()["project_dir"] == str(Path.cwd())


@pytest.mark.parametrize("command", [["utf-server", "--transport", "stdio"], ["python", "-m", "mcp_server.server"]])
def test_the_originals_commands_serve(command):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
    program = utf.find_binary().with_name(command[0])
    assert Path(sys.executable).parent != program.parent
    bare = {"PATH": os.defpath}
    answer = subprocess.check_output([program, *command[1:]], input=f"{request}\n", text=True, env=bare)
    assert json.loads(answer)["result"]["serverInfo"]["name"] == "utf"
