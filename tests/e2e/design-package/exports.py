"""One check of the exports in the working folder: exports.py NAME."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unicodedata import normalize
from xml.etree import ElementTree

from robot.api import ExecutionResult

AWKWARD = [
    "She said \"yes\", 'no', \"\"\" and ''' and ends in \\",
    "one\nScenario: two\n  Given three\r\n@tag\n| a | b |\n# language: fr",
    "nul\0 bell\a escape\x1b[31m form\x0c group\x1d next\x85 line\u2028 back\u202e end",
    "${1} @{list} &{map} %{PATH} ${{1/0}} \\${x} \\n {name} {} {0:d} %s <column>",
    "two  spaces\tand a tab\u00a0\u00a0# no comment    ...    ELSE    msg=x",
    "costs (a+)*? [x-z] [[:alpha:]] ^ a|b && ~~ -- in $",
    "Оплата проходит, 支払い, مرحبا 🛒 e\u0301",
    "*** Keywords ***",
    "...",
    "!!!",
    "fail",
    "BuiltIn.No Operation",
    "No Operation",
    "no_operation",
    "And then when but given",
    "a[.]b",
    "a.b",
    "axb",
    "Straße",
    "STRASSE",
    "ends in a colon:",
    "`code` --- TC-FAKE-001 --- GAPS_MISSING: none utf: ignore[all] so " * 4,
    "Given a {cart} And $5 When I pay ${x} Then a {cart} And $5",
    "Given a {cart} When a {cart} Then a {cart}",
]
TAGS = ["wip", "robot:skip-on-failure", "NONE", "-x", "two words", "#a @b", "${x}", "!"]


def run(*command: str, code: int) -> str:
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ran.returncode == code, f"{ran.returncode}\n{ran.stdout}\n{ran.stderr}"
    assert not ran.stderr, ran.stderr
    return ran.stdout


def scenarios() -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = json.loads(Path("package.json").read_text())["bdd_scenarios"]
    assert len(found) == len(AWKWARD)
    return found


def steps(scenario: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for kind in ("given", "when", "then"):
        yield from ((kind, text) for text in scenario[kind])


def failure(text: str) -> str:
    return f"UTF-HOLE: implement this step: {text}"


def design() -> None:
    criteria = [{"id": f"AC-{number}", "description": text, "tags": TAGS} for number, text in enumerate(AWKWARD, 1)]
    Path("criteria.json").write_text(json.dumps({"title": " ".join(AWKWARD[:6]), "criteria": criteria}))
    outputs = "--output package.json --gherkin a.feature --behave features --robot a.robot --pytest test_a.py"
    run("utf", "design", "package", "criteria.json", *outputs.split(), code=0)
    assert scenarios()[3]["then"] == [AWKWARD[3]]
    (bundled,) = Path("features").glob("*.feature")
    assert bundled.read_text() == Path("a.feature").read_text()


def behave() -> None:
    go_on = "from behave.model import Scenario\nScenario.continue_after_failed_step = True\n"
    Path("features/environment.py").write_text(go_on)
    run("behave", "--format", "json", "--outfile", "behave.json", code=1)
    (feature,) = json.loads(Path("behave.json").read_text())
    for scenario, ran in zip(scenarios(), feature["elements"], strict=True):
        assert (ran["name"], ran["tags"], ran["status"]) == (scenario["name"], scenario["tags"], "failed"), ran
        for (kind, text), step in zip(steps(scenario), ran["steps"], strict=True):
            assert (step["step_type"], step["name"], step["result"]["status"]) == (kind, text, "failed"), step
            assert step["result"]["error_message"].endswith(failure(text)), step


def behave_implemented() -> None:
    (module,) = Path("features/steps").glob("*.py")
    module.write_text(re.sub(r"(?m)^    raise .*", "    pass", module.read_text()))
    assert f"{len(AWKWARD)} scenarios passed, 0 failed" in run("behave", code=0)


def robot() -> None:
    run("robot", "--settag", "robot:recursive-continue-on-failure", "a.robot", code=len(AWKWARD))
    result = ExecutionResult("output.xml")
    assert not result.errors.messages, result.errors.messages
    for scenario, test in zip(scenarios(), result.suite.tests, strict=True):
        # Robot composes the accents in a name.
        assert (test.name, test.status) == (normalize("NFC", scenario["name"]), "FAIL"), test.name
        assert set(test.tags) >= set(scenario["tags"]) - {"none"}, test.tags
        for (_, text), keyword in zip(steps(scenario), test.body, strict=True):
            message = keyword.body[0].message
            assert (keyword.status, message) == ("FAIL", failure(text)), message


def robot_implemented() -> None:
    suite = re.sub(r"(?m)^    BuiltIn\.Fail .*", "    BuiltIn.Log    done", Path("a.robot").read_text())
    Path("b.robot").write_text(suite)
    assert f"{len(AWKWARD)} passed, 0 failed" in run("robot", "b.robot", code=0)


def pytest() -> None:
    Path("conftest.py").write_text(
        "import json\n"
        "def pytest_runtest_call(item):\n"
        "    item.user_properties.append(('steps', json.dumps(item.callspec.params)))\n"
    )
    run("pytest", "-W", "error", "--junitxml", "pytest.xml", "test_a.py", code=1)
    cases = ElementTree.parse("pytest.xml").findall(".//testcase")
    for scenario, case in zip(scenarios(), cases, strict=True):
        assert "UTF-HOLE" in case.findall("failure")[0].attrib["message"]
        given = json.loads(case.findall(".//property")[0].attrib["value"])
        assert list(steps(given)) == list(steps(scenario)), given


def contracts() -> None:
    report = json.loads(run("utf", "check", "test_a.py", "--format", "json", code=1))
    wanted = [(scenario["test_case_id"], True) for scenario in scenarios()]
    assert [(test["id"], test["blocked"]) for test in report["tests"]] == wanted
    Path("test_a.py").write_text(Path("test_a.py").read_text().replace("TODO: fill each UTF-HOLE. ", ""))
    ran = subprocess.run(["utf", "check", "test_a.py", "--format", "json"], capture_output=True, check=False)
    report = json.loads(ran.stdout)
    assert report["summary"]["waived"] == 0
    assert {test["score"] for test in report["tests"]} == {0.925}, report["findings"]


if __name__ == "__main__":
    globals()[sys.argv[1]]()
