"""Runs the scenario that is named, in the project of the working folder. Each builds on those before it."""

import json
import subprocess
import sys
from pathlib import Path

VERDICTS = {"exact": "proven", "loose": "unproven", "unsure": "inconclusive"}
MEASURED = "unproven-test,coverage-mismatch"


def utf(*arguments, code=None):
    done = subprocess.run(["utf", *arguments, "--format", "json"], capture_output=True, text=True, check=False)
    print(done.stdout, done.stderr)
    assert code is None or done.returncode == code, done.returncode
    return json.loads(done.stdout)


def files():
    paths = (path for path in Path().rglob("*") if path.is_file() and path.parts[0] not in (".utf", "node_modules"))
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


def each_test_gets_its_verdict_and_no_file_is_touched():
    before = files()
    tests = utf("prove", code=1)["tests"]
    assert files() == before
    assert {"proven", "unproven"} <= {test["verdict"] for test in tests}
    for test in tests:
        (verdict,) = (verdict for word, verdict in VERDICTS.items() if word in test["name"].lower())
        assert test["verdict"] == verdict, test
        assert verdict != "proven" or Path(test["caught"]["file"]).exists()
        assert verdict != "unproven" or test["missed"][0]["function"].lower().endswith("fee")
    assert not any(test["hollow"] for test in utf("check")["tests"])


def verdicts_are_remembered():
    summary = utf("prove", "--name", "(?i)exact", code=0)["summary"]
    assert summary["runs"] == 0
    assert summary["remembered"] == summary["proven"] > 0


def contracts_are_held_to_what_was_measured():
    figure, module, claim = utf("check", "--select", MEASURED)["findings"]
    # Of the 11 statements, importing runs 5, and the test 4.
    assert figure["message"] == "the test runs 82% of the lines of src/shop/fee.py, not 3%"
    assert "82%" in json.dumps(figure["fixes"])
    assert module["message"] == "the test never reaches src/shop/tax.py"
    assert (claim["rule"], claim["severity"]) == ("unproven-test", "warning")


def status_and_the_report_show_verdicts():
    proofs = utf("status")["proofs"]
    assert [proofs[word] for word in VERDICTS.values()] == [2, 1, 3]
    utf("report")
    report = json.loads(next(Path(".utf/reports").rglob("*.json")).read_text())
    assert [test["name"] for test in report["tests"] if test["proof"] == "unproven"] == ["test_loose"]


def a_change_makes_verdicts_stale_and_is_found_by_since():
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message", "Start"]):
        subprocess.run([*git, *command], check=True)
    Path("src/shop/tax.py").write_text("def tax(amount):\n    return 0\n")
    assert utf("prove", "--since", "HEAD", code=0)["tests"] == []
    assert utf("status")["proofs"]["stale"] == 0

    source = Path("src/shop/fee.py")
    source.write_text(source.read_text().replace(">= 10", "> 9"))
    assert utf("status")["proofs"]["stale"] == 6
    assert utf("check", "--select", MEASURED)["findings"] == []
    summary = utf("prove", "--since", "HEAD", "--name", "exact", code=0)["summary"]
    assert (summary["proven"], summary["remembered"]) == (2, 0)


def a_module_that_is_shared_costs_few_runs():
    summary = utf("prove", "--name", "exact", "--no-cache", code=0)["summary"]
    assert (summary["proven"], summary["runs"]) == (2, 2)


def shards_share_the_tests():
    counts = [len(utf("prove", "--name", "exact", "--shard", shard, code=0)["tests"]) for shard in ("1/2", "2/2")]
    assert counts == [2, 0]


def the_time_limit_leaves_tests_inconclusive():
    Path("tests/test_slow.py").write_text("import time\n\ndef test_slow():\n    assert time.sleep(600) is None\n")
    (test,) = utf("prove", "tests/test_slow.py", "--timeout", "2", code=3)["tests"]
    assert "time" in test["reason"]


def a_changed_constant_is_not_remembered():
    Path("src/shop/rates.py").write_text("RATE = 3\n")
    Path("src/shop/toll.py").write_text("from shop.rates import RATE\n\ndef toll():\n    return RATE\n")
    Path("tests/test_toll.py").write_text("from shop.toll import toll\n\ndef test_toll():\n    assert toll() == 3\n")
    utf("prove", "tests/test_toll.py", code=0)
    Path("src/shop/rates.py").write_text("RATE = 40\n")
    assert utf("prove", "tests/test_toll.py", code=3)["tests"][0]["reason"] == "it fails already"


def one_failure_by_chance_is_no_proof():
    fails_once = "    fee(2)\n    with open('runs', 'a') as f:\n        f.write('.')\n        assert f.tell() != 3\n"
    Path("tests/test_chance.py").write_text(f"from shop.fee import fee\n\ndef test_chance():\n{fails_once}")
    (test,) = utf("prove", "tests/test_chance.py", code=3)["tests"]
    assert "flaky" in test["reason"]


def a_test_that_is_left_to_chance_gets_no_verdict():
    """Each acts as chance may: one keeps step with the first few sabotaged runs, and one fails only late."""
    count = "def count(name):\n    with open(name, 'a') as f:\n        f.write('.')\n        return f.tell()\n\n"
    tests = "".join(
        f"def test_{name}():\n    fee(random.randint(2, 2))\n    assert count('{name}') not in {failing}\n\n"
        for name, failing in (("in_step", (2, 4, 5, 8)), ("late", (14,)))
    )
    Path("tests/test_luck.py").write_text(f"import random\nfrom shop.fee import fee\n\n{count}{tests}")
    for name in ("in_step", "late"):
        (test,) = utf("prove", "tests/test_luck.py", "--name", name, "--jobs", "1", code=3)["tests"]
        assert "flaky" in test["reason"]


def a_function_that_an_import_needs_is_sabotaged_after_it():
    Path("src/shop/kinds.py").write_text("def is_many(n):\n    return n > 1\n\nassert is_many(2) is True\n")
    test = "from shop.kinds import is_many\n\ndef test_many():\n    assert is_many(3) is True\n"
    Path("tests/test_kinds.py").write_text(test)
    assert utf("prove", "tests/test_kinds.py", code=0)["summary"]["runs"] <= 5
    test = "from shop.kinds import is_many\n\nMANY = is_many(3)\n\ndef test_many():\n    assert is_many(3) == MANY\n"
    Path("tests/test_kinds.py").write_text(test)
    assert "crash" in utf("prove", "tests/test_kinds.py", code=3)["tests"][0]["reason"]


def what_an_import_works_out_is_sabotaged_too():
    Path("src/shop/sums.py").write_text("def total(a, b):\n    return a + b\n\ndef rate(n):\n    return 7 * n\n")
    Path("tests/test_sums.py").write_text(
        "from shop.sums import rate, total\n\nEXPECTED, RATE = total(2, 3), rate(1)\n\n"
        "def test_circular():\n    assert total(2, 3) == EXPECTED\n\n"
        "def test_sound():\n    rate(0)\n    assert RATE == 7\n"
    )
    verdicts = {test["name"]: test["verdict"] for test in utf("prove", "tests/test_sums.py", code=1)["tests"]}
    assert verdicts == {"test_circular": "unproven", "test_sound": "proven"}


def what_a_test_writes_leaves_its_verdict_fresh():
    Path(".gitignore").write_text("*.log\n")
    Path("tests/out").mkdir()
    Path("tests/out/README.txt").write_text("The tests write here.")
    Path("tests/out/run.log").write_text("")
    write = "(Path(__file__).parent / 'out' / 'run.log').write_text('ran')"
    test = f"def test_log():\n    {write}\n    assert fee(2) == 6\n"
    Path("tests/test_log.py").write_text(f"from pathlib import Path\nfrom shop.fee import fee\n\n{test}")
    utf("prove", "tests/test_log.py", code=0)
    utf("run", "tests/test_log.py", code=0)
    assert utf("prove", "tests/test_log.py", code=0)["summary"]["remembered"] == 1


def changed_data_makes_a_verdict_stale():
    Path("tests/cases").mkdir()
    for data, path in (("named.txt", "'tests/named.txt'"), ("made.txt", "'tests/ma' + 'de.txt'"), ("cases/a", None)):
        Path("tests", data).write_text("6")
        path = path or "__import__('glob').glob('tests/cases/*')[0]"
        test = f"from shop.fee import fee\n\ndef test_data():\n    assert fee(2) == int(open({path}).read())\n"
        Path("tests/test_data.py").write_text(test)
        assert [utf("prove", "tests/test_data.py", code=0)["summary"]["remembered"] for _ in range(2)] == [0, 1]
        Path("tests", data).write_text("7")
        assert utf("prove", "tests/test_data.py", code=3)["tests"][0]["reason"] == "it fails already"


def embedded_data_makes_a_verdict_stale():
    Path("fee/due.txt").write_text("6")
    head = 'package fee\n\nimport (\n\t_ "embed"\n\t"fmt"\n\t"testing"\n)\n\n//go:embed due.txt\nvar due string\n\n'
    Path("fee/due_test.go").write_text(
        head + "func TestDue(t *testing.T) { if fmt.Sprint(Fee(2)) != due { t.Fail() } }\n"
    )
    utf("prove", "fee/due_test.go", code=0)
    assert utf("status")["proofs"]["stale"] == 0
    Path("fee/due.txt").write_text("7")
    assert utf("status")["proofs"]["stale"] == 1


if __name__ == "__main__":
    globals()[sys.argv[1]]()
