"""What `utf mutate` must do with the real tools. Each scenario starts in a copy of an example project."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Any


def utf(*arguments: str, code: int | None = 0) -> Any:
    ran = subprocess.run(["utf", *arguments, "--format", "json"], capture_output=True, text=True, check=False)
    assert code in (None, ran.returncode), (ran.returncode, ran.stdout, ran.stderr)
    return json.loads(ran.stdout) if ran.stdout else ran.stderr


def write(path: str, text: str) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def users_files() -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file() and path.parts[0] != ".utf"}


def work_in_a_copy(name: str) -> None:
    os.chdir(shutil.copytree(".", f"../{name}", symlinks=True))


def tally(result: Any) -> list[int]:
    return [result[key] for key in ("killed", "timed_out", "survived", "not_covered")]


def own_tally(tool: str) -> list[int]:
    """From the tool's own summary, which utf does not read."""
    said = Path("../said").read_text()
    if tool == "mutmut":
        stats = json.loads(Path("../twin/mutants/mutmut-cicd-stats.json").read_text())
        return [stats[key] for key in ("killed", "timeout", "survived", "no_tests")]
    if tool == "stryker":
        return [int(cell) for cell in re.findall(r"(?m)^All files.*", said)[0].split("|")[3:7]]
    words = {
        "pit": ("KILLED", "TIMED_OUT", "SURVIVED", "NO_COVERAGE"),
        "gremlins": ("Killed:", "Timed out:", "Lived:", "Not covered:"),
    }
    return [sum(map(int, re.findall(rf"{word} (\d+)", said))) for word in words[tool]]


def counts(tool: str, source: str, *options: str) -> None:
    before, own = users_files(), own_tally(tool)
    result = utf("mutate", source, *options, "--minimum-score", "0.1")
    assert (result["adapter"], tally(result)) == (tool, own), (result, own)
    assert result["mutation_score"] == sum(own[:2]) / sum(own)
    assert len(result["survivors"]) == sum(own[2:]) > 0
    lines = Path(source).read_text().splitlines()
    assert any(it["file"] == source and "< 0" in lines[it["line"] - 1] for it in result["survivors"]), result
    assert users_files() == before


def remembered() -> None:
    work_in_a_copy("remembered")
    survivors = utf("mutate", "shop", code=1)["survivors"]
    for command in ("coverage", "status"):
        assert utf(command)["mutation"]["survivors"] == survivors
    page = Path(utf("report", code=None)["report_path"]["html"]).read_text()
    assert "price &lt;= 0" in page
    tests = Path("tests/test_cart.py")
    before = tests.read_text()
    for addition, stale in (("# A remark.\n", []), ("def test_more():\n    assert True\n", ["shop/cart.py"]), ("", [])):
        write(str(tests), before + addition)
        assert utf("coverage", "shop/cart.py")["mutation"]["stale_files"] == stale
    write("shop/cart.py", Path("shop/cart.py").read_text() + "LIMIT = 1\n")
    known = utf("coverage", "shop/cart.py")["mutation"]
    assert (known["survivors"], known["mutation_score"], known["stale_files"]) == ([], None, ["shop/cart.py"])


def gates() -> None:
    work_in_a_copy("gates")
    result = utf("mutate", "shop", code=1)
    assert (result["passed_threshold"], result["blocked"]) == (False, False)
    write(".utf/utf-config.yaml", "mutation: {minimum_score: 0.95, block_below: 0.9}\n")
    write(".utf/rules/project.yaml", "coverage: {mutation_score_target: 80}\n")
    result = utf("mutate", "shop", code=1)
    assert (result["blocked"], result["target"]) == (True, 0.8)


def python_choices() -> None:
    work_in_a_copy("choices")
    write("pyproject.toml", '[tool.mutmut]\nsource_paths = ["gone"]\ndo_not_mutate = ["shop/cart.py"]\n')
    write(
        "shop/fee.py",
        "class Fee:\n    def of(self, n):\n        return n + 1\n\n\ndef unused(n):\n    return n * 2\n",
    )
    write("tests/test_loose.py", "from shop.fee import Fee\n\n\ndef test_fee():\n    assert Fee().of(2) != 'error'\n")
    write("tests/test_exact.py", "from shop.fee import Fee\n\n\ndef test_fee():\n    assert Fee().of(2) == 3\n")
    assert tally(utf("mutate", "shop", code=1)) == [2, 0, 0, 2]
    loose = utf("mutate", "shop", "--tests", "tests/test_loose.py", code=1)
    assert tally(loose) == [0, 0, 2, 2]
    assert "shop/fee.py:3 survived: `return n + 1` becomes `return n - 1`" in loose["surviving_mutants"], loose


def failing() -> None:
    work_in_a_copy("failing")
    write("tests/test_broken.py", "def test_broken():\n    assert 1 == 2\n")
    assert "test_broken" in utf("mutate", "shop", code=2)


def stopped() -> None:
    work_in_a_copy("stopped")
    mark = Path("../started").resolve()
    write("tests/test_slow.py", f"import time\n\n\ndef test_slow():\n    open('{mark}', 'w')\n    time.sleep(600)\n")
    before = users_files()
    with subprocess.Popen(["utf", "mutate", "shop"]) as running:
        while not mark.exists():
            assert running.poll() is None
            time.sleep(0.1)
        running.kill()
    late = utf("mutate", "shop", "--timeout", "1", code=3)
    assert (late["mutation_score"], late["passed_threshold"]) == (None, False)
    assert users_files() == before


def script_choices() -> None:
    work_in_a_copy("choices")
    own = {"inPlace": True, "thresholds": {"break": 100}, "mutator": {"excludedMutations": ["BlockStatement"]}}
    write("stryker.config.mjs", f"export default {json.dumps(own)};\n")
    write("src/(shop)/[id].js", "exports.fee = (n) => {\n  return n + 1;\n};\n")
    for name, matcher in (("loose", "not.toBe('error')"), ("exact", "toBe(3)")):
        write(f"test/{name}.test.js", f"it('fee', () => expect(require('../src/(shop)/[id]').fee(2)).{matcher});\n")
    result = utf("mutate", "src/(shop)/[id].js", "--tests", "test/loose.test.js", code=1)
    assert (result["surviving_mutants"], result["unscored"]) == (
        ["src/(shop)/[id].js:2 survived: `n + 1` becomes `n - 1`"],
        1,
    ), result


def go_choices() -> None:
    work_in_a_copy("choices")
    write("cmd/till/fee.go", "package main\n\nfunc fee(n int) int {\n\treturn n + 1\n}\n")
    write("cmd/till/main.go", "package main\n\nfunc main() { println(fee(1) * 2) }\n")
    for name, condition in (("Loose", "== -7"), ("Exact", "!= 3")):
        test = f"func Test{name}(t *testing.T) {{\n\tif fee(2) {condition} {{\n\t\tt.Fail()\n\t}}\n}}\n"
        write(f"cmd/till/{name.lower()}_test.go", f'package main\n\nimport "testing"\n\n{test}')
    assert tally(utf("mutate", "cmd/till/fee.go")) == [1, 0, 0, 0]
    assert tally(utf("mutate", "cmd", "--tests", "cmd/till/loose_test.go", code=1)) == [0, 0, 1, 1]


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
