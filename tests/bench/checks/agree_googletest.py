"""The tests found, against a lexical count of GoogleTest macros."""

import re
from collections.abc import Iterator

from harness import suites, utf
from harness.agreement import compare
from harness.table import Row

_NOT_CODE = re.compile(
    r"""
      //(?:\\\n|[^\n])*
    | /\*.*?\*/
    | \b(?:u8|[uUL])?R"(?P<fence>[^\s()\\]*)\(.*?\)(?P=fence)"
    | "(?:\\.|[^"\\\n])*"
    | \b\d[\w.]*(?:'\w+)+  # 1'000 opens no character
    | '(?:\\.|[^'\\\n])+'
    | ^[ \t]*\#[ \t]*define\b(?:\\\n|[^\n])*
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_ARGUMENT = r"((?:[^(),]|\([^()]*\))+)"
_MACRO = re.compile(rf"\b(?:(?:GTEST_)?TEST(?:_F)?|TEST_P|TYPED_TEST(?:_P)?)\s*\({_ARGUMENT},{_ARGUMENT}\)")
_DIRECTIVE = re.compile(r"\s*#\s*(if|elif|else|endif)(\s+0\s*$)?")


def run() -> Iterator[Row]:
    for suite in suites.select("C++"):
        theirs = [
            (f"{path.relative_to(suite.root).as_posix()}:{line}", name)
            for path in suite.root.rglob("*")
            if suite.is_in_language(path.name)
            for line, name in _macros(path.read_text(errors="replace"))
        ]
        report = utf.report_on(suite)
        ours = [((place := f"{test.file}:{test.line}", test.name), place) for test in report.tests]
        files = len({*report.files, *(place.rpartition(":")[0] for place, _ in theirs)})
        yield compare(suite, "a lexical count", f"{files} of {files}", ours, theirs, allow_lost=False)


def _macros(text: str) -> Iterator[tuple[int, str]]:
    """The line of each test's name, and `Suite.Name`."""
    code = _NOT_CODE.sub(lambda found: " " + "\n" * found[0].count("\n"), text)
    code = "\n".join(_without_if_0(code.split("\n")))
    for macro in _MACRO.finditer(code):
        start = macro.end(2) - len(macro[2].lstrip())
        yield code.count("\n", 0, start) + 1, f"{macro[1].strip()}.{macro[2].strip()}"


def _without_if_0(lines: list[str]) -> Iterator[str]:
    """Blanks what `#if 0` comments out."""
    dead: list[bool] = []
    for line in lines:
        if directive := _DIRECTIVE.match(line):
            if directive[1] != "if":
                del dead[-1:]
            if directive[1] != "endif":
                dead.append(bool(directive[2]))
        yield "" if any(dead) else line
