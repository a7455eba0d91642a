"""Huge, deep and explosive input that is within every stated limit."""

from collections.abc import Callable, Iterator

from harness import capped
from harness.table import Row, Table
from harness.trials import Trial, lines

_TABLE = Table(
    "Awkward input",
    "Generated input that is huge, deeply nested or made to expand. It may be read or refused, but within "
    f"{capped.CPU_SECONDS} s of CPU and {capped.MEGABYTES} MB (`RLIMIT_DATA`), and with no crash.",
    ("Reader", "Inputs", "Slowest, s", "Peak MB", "Faults"),
)
Shapes = dict[str, Callable[[], str]]
_DEEP, _MANY = 100_000, 100_000


def _alias_bomb() -> str:
    return "a0: &a0 [x, x]\n" + "".join(f"a{at + 1}: &a{at + 1} [{lines(f'*a{at}', 9, ', ')}]\n" for at in range(30))


def _entity_bomb(body: str) -> str:
    entities = "".join(f'<!ENTITY e{at + 1} "{f"&e{at};" * 10}">' for at in range(12))
    return f'<!DOCTYPE x [<!ENTITY e0 "ha">{entities}]>{body}'


_YAML: Shapes = {
    "nested lists": lambda: "[" * _DEEP + "]" * _DEEP,
    "nested maps": lambda: '{"a":' * _DEEP + "1" + "}" * _DEEP,
    "nested dashes": lambda: "- " * _DEEP + "a",
    "an alias bomb": _alias_bomb,
    "aliases of a long text": lambda: f"a: &a {'x' * 1_000_000}\nb: [{lines('*a', 10_000, ', ')}]\n",
    "many keys": lambda: lines("REQ-§: [a, b]\n", _MANY),
}
_PYTHON = "def test_a():\n    "
_SOURCE: dict[str, Shapes] = {
    "test_a.py": {
        "a long sum": lambda: f"{_PYTHON}assert {'a + ' * _MANY}1",
        "a sum nearly too deep": lambda: f"{_PYTHON}assert {'1 + ' * 1900}1",
        "calls nearly too deep": lambda: f"{_PYTHON}assert {'f(' * 950}{')' * 950}",
        "a long chain": lambda: f"{_PYTHON}assert a{'.b()' * 950}",
        "many assertions": lambda: _PYTHON + lines("assert f(§) == a\n    ", 30_000),
        "many locals": lambda: _PYTHON + lines("a§ = 1\n    assert a§\n    ", 20_000),
        "values that double": lambda: _PYTHON + "a = 'x'\n    " + "a = a + a\n    " * 100 + "assert a",
        "helpers in a ring": lambda: lines("def h§():\n    h0(); h1§(); h2§()\n", 20_000) + f"{_PYTHON}h0()",
        "classes in a line": lambda: "".join(
            f"class Test{at + 1}(Test{at}):\n    def test_{at}(self): assert f()\n" for at in range(5_000)
        ),
        "one name for all tests": lambda: "def test_a():\n    assert f()\n" * 20_000,
        "one ID for all tests": lambda: lines("def test_§():\n    # TC-A-001\n    assert f(§)\n", 10_000),
        "a long block": lambda: _PYTHON + "# WHY: a\n    " + "# HOW: b\n    " * _MANY + "assert f()",
        "many citations": lambda: f"{_PYTHON}# WHY: a\n    # REQ: {lines('REQ-§ ', _MANY)}\n    assert f()",
        "many waivers": lambda: lines("def test_§():  # utf: ignore[no-assertion] why\n    f(§)\n", 20_000),
    },
    "a.test.ts": {
        "suites nearly too deep": lambda: "describe('s', () => { it('a', () => {});\n" * 350 + "})" * 350,
        "all tests on one line": lambda: lines("it('é§', () => { expect(f(§)).toBe(1) });", 20_000),
        "unclosed tests": lambda: "it('a', () => { f() ;\n" * 3_000,
    },
    "ATest.java": {
        "many branches": lambda: f"class ATest {{ @Test void a() {{ {lines('if (a == §) f(); else ', 1900)} g(); }} }}",
    },
    "a_test.go": {
        "subtests nearly too deep": lambda: (
            "package a\nfunc TestA(t *testing.T) {\n" + 't.Run("a", func(t *testing.T) {\n' * 280 + "})\n" * 280 + "}\n"
        ),
    },
    "a_test.cc": {
        "broken tests": lambda: lines("TEST(S, A§) { EXPECT_TRUE(f(; }\n", 3_000),
        "nested conditions": lambda: lines("#if A§\nTEST(S, A§) {}\n", 1_500),
    },
}
_PRODUCTION: Shapes = {
    "a sum nearly too deep": lambda: f"def f(a):\n    return {'a + ' * 1900}1\n",
    "many branches": lambda: "def f(a):\n" + lines("    if a == §:\n        return §\n", 5_000),
    "values that double": lambda: "def f(a):\n    b = [a, 'x']\n" + "    b = [b, b]\n" * 100 + "    return b\n",
    "a huge power": lambda: (
        "def f(a):\n    if a > 9 ** 9 ** 9:\n        return 'x' * 10 ** 12\n    return 1 << 10**11\n"
    ),
}
_REQUIREMENTS: dict[str, Shapes] = {
    "r.md": {
        "nested quotes": lambda: ">" * _DEEP + " REQ-1: a",
        "nested lists": lambda: "- " * _DEEP + "REQ-1: a",
        "open brackets": lambda: "[a *b " * _MANY,
        "many items": lambda: lines("- REQ-§: a\n", _MANY),
        "one ID many times": lambda: "- REQ-1: a\n" * 20_000,
        "many mentions": lambda: "REQ-1 is mentioned\n\n" * _MANY,
        "a wide table": lambda: f"{'|a' * 20_000}\n{'|-' * 20_000}\n" + "|REQ-1\n" * 20_000,
    },
    "r.csv": {
        "many rows": lambda: "ID,Title\n" + lines("REQ-§,a\n", _MANY),
        "one wide row": lambda: "," * _MANY + "\n" + lines("REQ-§,a\n", _MANY),
    },
    "r.feature": {
        "many tags": lambda: "Feature: a\n" + lines("@REQ-§\nScenario: a\nGiven b\n", 6_000),
        "one tag many times": lambda: "Feature: a\n" + "@REQ-1\nScenario: a\nGiven b\n" * 6_000,
    },
    "r.yaml": _YAML,
    "r.json": {"one line": lambda: "[" + lines('{"id": "REQ-§", "title": "a"}', 40_000, ",") + "]"},
}
_JUNIT: Shapes = {
    "an entity bomb": lambda: _entity_bomb(
        '<testsuite><testcase name="&e12;"><failure>&e12;</failure></testcase></testsuite>'
    ),
    "many attributes": lambda: "<testsuite><testcase " + lines('a§="1" ', _MANY) + 'name="a"/></testsuite>',
    "a long message": lambda: (
        f'<testsuite><testcase name="a"><failure>{"x" * 50_000_000}</failure></testcase></testsuite>'
    ),
    "a long suite name": lambda: (
        f'<testsuite name="{"x" * 100_000}">' + lines('<testcase name="a§"/>', 30_000) + "</testsuite>"
    ),
}
_COVERAGE: Shapes = {
    "an entity bomb": lambda: _entity_bomb('<coverage><class filename="&e12;"/></coverage>'),
    "nested XML": lambda: "<coverage>" + "<a>" * _DEEP + "</a>" * _DEEP + "</coverage>",
    "nested JSON": _YAML["nested maps"],
    "a huge line number": lambda: "SF:cart.py\nDA:4000000000,1\nBRDA:4000000000,0,0,1\nend_of_record\n",
    "huge blocks": lambda: "mode: set\n" + lines("a§.go:1.1,999999.1 1 1\n", 5_000),
    "many conditions": lambda: (
        '<coverage><class filename="cart.py"><lines><line number="1" hits="1" branch="true" '
        'condition-coverage="50% (2000000000/4000000000)"/></lines></class></coverage>'
    ),
}
_LOGS: Shapes = {
    "one long line": lambda: "=" * 20_000_000,
    "empty lines": lambda: "\n" * 5_000_000,
    "many jobs": lambda: lines("job§ | === 1 passed in 0.1s ===\n", 50_000),
    "many pytest failures": lambda: (
        "=== test session starts ===\n=== FAILURES ===\n"
        + lines("___ test_§ ___\nE assert 0\n", 30_000)
        + "=== short test summary info ===\n"
        + lines("FAILED test_a.py::test_§ - assert 0\n", 30_000)
    ),
    "many Go failures": lambda: lines("--- FAIL: Test§ (0.00s)\n    a_test.go:1: no\n", 30_000) + "FAIL\ta\t0.1s\n",
    "many Jest failures": lambda: "FAIL a.test.js\n" + lines("  ● a§\n\n    no\n", 30_000),
}
_PAIR = "A: 1, 2\nB: 1, 2\n"
_MODELS: Shapes = {
    "nested brackets": lambda: f"{_PAIR}{'(' * _DEEP}[A] = 1{')' * _DEEP};",
    "many negations": lambda: f"{_PAIR}{'NOT ' * _DEEP}[A] = 1;",
    "a long condition": lambda: f"{_PAIR}{'[A] = 1 OR ' * _MANY}[B] = 1;",
    "conditions that multiply": lambda: (
        lines("P§: 1, 2\nQ§: 1, 2\n", 40) + lines("([P§] = 1 AND [Q§] = 1)", 40, " OR ") + ";"
    ),
    "many constraints": lambda: _PAIR + "IF [A] = 1 THEN [B] = 1;\n" * _MANY,
    "many parameters": lambda: lines("P§: 1, 2\n", _MANY),
    "much reuse": lambda: f"A: {lines('§', 60_000, ',')}\n" + lines("P§: <A>\n", 1_000),
    "reuse in one line": lambda: f"A: {lines('§', 60_000, ',')}\nB: {'<A>, ' * 1_000}1",
    "many wildcards": lambda: f'A: {"a" * 200}, b\nB: 1, 2\n[A] LIKE "{"*a" * 50}*c" OR [B] = 1;',
}
_SUITES: Shapes = {"many rows": lambda: "a,b\n" + "1,2\n" * 500_000, "one wide row": lambda: "," * 1_000_000}


def _trials(command: str, files: dict[str, Shapes]) -> list[Trial]:
    return [Trial(f"{file}, {name}", command, file, text) for file in files for name, text in files[file].items()]


_READERS = {
    "Tests": _trials("check --fix", _SOURCE),
    "Source": _trials("generate --dry-run $FILE", {"a.py": _PRODUCTION}),
    "Requirements": _trials("trace", {f"docs/requirements/{name}": it for name, it in _REQUIREMENTS.items()}),
    "Settings": _trials("check", {".utf/utf-config.yaml": _YAML}),
    "Other projects' settings": _trials(
        "check", {"pyproject.toml": {"nested lists": lambda: "a = " + _YAML["nested lists"]()}}
    )
    + _trials("runs discover", {"package.json": {"nested maps": _YAML["nested maps"]}}),
    "Baseline": _trials("check", {".utf/baseline.jsonl": {"nested maps": _YAML["nested maps"]}}),
    "JUnit XML": _trials("import $FILE", {"results.xml": _JUNIT}),
    "Coverage": _trials("coverage --from $FILE", {"coverage.info": _COVERAGE}),
    "Logs": _trials("runs parse-log $FILE", {"ci.log": _LOGS}),
    "Models": _trials("design pairwise $FILE", {"m.pict": _MODELS, "m.yaml": _YAML}),
    "Suites to audit": _trials("design audit model.json $FILE", {"suite.csv": _SUITES, "suite.yaml": _YAML}),
    "Ranges": _trials(
        "design bva $FILE", {"r.yaml": {**_YAML, "a huge exponent": lambda: "a: [1e-999999999, 1e999999999]"}}
    ),
    "Criteria": _trials("design package $FILE", {"c.yaml": _YAML}),
    "Scenarios": _trials("probe export $FILE test_b.py", {"s.yaml": _YAML}),
}


def run() -> Iterator[Row]:
    for reader, trials in _READERS.items():
        ends = [trial.run() for trial in trials]
        faults = [f"{reader}: {trial.name}: {end.crash}" for trial, end in zip(trials, ends, strict=True) if end.crash]
        yield Row(_TABLE, [reader, *capped.costs(ends), len(faults)], met=not faults, details=faults)
