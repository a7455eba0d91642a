"""Where each target starts: the fixtures, the texts in its reader's unit tests, and the words that the reader knows."""

import hashlib
import re
from collections.abc import Callable, Iterator
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
MOST_BYTES = 4096
_TEST_FILES = ("test_a.py", "a.test.ts", "a.test.tsx", "a.test.js", "ATest.java", "a_test.go", "a_test.cc")
_REQUIREMENT_FILES = ("r.md", "r.txt", "r.csv", "r.yaml", "r.json", "r.feature")


def write(target: str, corpus: Path, dictionary: Path) -> None:
    inputs, reader = TARGETS[target]
    corpus.mkdir(exist_ok=True)
    for text in (*inputs(), *_texts(f"tests/fuzz/regressions/{target}/*")):
        (corpus / hashlib.sha1(text.encode()).hexdigest()).write_bytes(text.encode())
    words = {*_literals(f"{reader}/**/*.rs"), "é", "😀", "\r\n", "İ", "\u2028", "\u00a0"}
    if target == "lowering":
        words |= {word for text in _texts("queries/*/vocabulary.yaml") for word in re.findall(r"[\w.]+", text)}
    short = sorted(word.encode() for word in words if 0 < len(word.encode()) <= 32)
    dictionary.write_text("".join('"' + "".join(f"\\x{byte:02x}" for byte in word) + '"\n' for word in short))


def _texts(pattern: str) -> Iterator[str]:
    return (path.read_bytes().decode(errors="replace") for path in sorted(CHECKOUT.glob(pattern)) if path.is_file())


def _literals(pattern: str) -> Iterator[str]:
    """The strings in some Rust source."""
    for source in _texts(pattern):
        for raw, escaped in re.findall(r"""'\\?"'|\br#"(.*?)"#|"((?:[^"\\]|\\.)*)\"""", source, re.DOTALL):
            joined = re.sub(r"\\\n\s*", "", escaped)
            yield raw or re.sub(r"\\(.)", lambda it: {"n": "\n", "r": "\r", "t": "\t"}.get(it[1], it[1]), joined)


def _contracts() -> Iterator[str]:
    yield from (text for text in _literals("server/engine/src/contract/*.rs") if "\n" in text)
    for text in (*_texts("tests/examples/**/*"), *_texts("docs/contract.md")):
        yield from (
            block for block in re.findall(r"(?:^\s*(?:#|//|/?\*).*\n){4,}", text, re.MULTILINE) if "TC-" in block
        )


def _models() -> Iterator[str]:
    (model,) = _texts("tests/fixtures/design/*.pict")
    yield model
    for text in _literals("server/design/src/pict/tests.rs"):
        yield from (text, f"OS: Linux, Mac, Win\nSize: 1, 2, 10\nA: 1, 2\nB: x, y\n{text}")


def _logs() -> Iterator[str]:
    for text in (*_texts("tests/fixtures/ci/*/recorded/*.log"), *_texts("tests/fixtures/ci/*/recorded/results.*")):
        yield from (text[:MOST_BYTES], text[-MOST_BYTES:])
    prefixes = [text for text in _literals("server/runner/src/log/tests.rs") if text.endswith(" ")]
    yield from (f"{prefix}=== 1 passed in 0.01s ===\n" for prefix in prefixes)


def _requirements() -> Iterator[str]:
    texts = [*_literals("server/ops/src/requirements/tests.rs"), *_literals("tests/binary/requirements.rs")]
    for text in (*texts, *_texts("tests/examples/*/requirements.md")):
        yield from (f"{name}\n{text}" for name in _REQUIREMENT_FILES if "\n" in text)


def _tests() -> Iterator[str]:
    """Each paragraph of a fixture under its file's imports, since short inputs run fast."""
    for name in _TEST_FILES:
        for text in (
            *_texts(f"tests/fixtures/labelled/**/*{Path(name).suffix}"),
            *_texts(f"tests/examples/**/*{Path(name).suffix}"),
        ):
            head = "".join(
                re.findall(r"^(?:import \([^)]*\)|(?:import|from|package|#include) .*)\n", text, re.MULTILINE)
            )
            is_java = name.endswith(".java")
            for part in re.split(r"\n\n+(?= {0,4}@)" if is_java else r"\n\n+(?=\S)", text)[1:]:
                yield f"{name}\n{head}class ATest {{\n{part}\n}}\n" if is_java else f"{name}\n{head}{part}\n"
    name = _TEST_FILES[0]
    for text in _literals("server/engine/src/**/*.rs"):
        if text in _TEST_FILES:
            name = text
        elif "\n" in text:
            yield f"{name}\n{text}"


TARGETS: dict[str, tuple[Callable[[], Iterator[str]], str]] = {
    "contract": (_contracts, "server/engine/src/contract"),
    "pict": (_models, "server/design/src/pict"),
    "log": (_logs, "server/runner/src/log"),
    "requirements": (_requirements, "server/ops/src/requirements"),
    "lowering": (_tests, "server/engine/src"),
}
"""Each target's first inputs, and the folder of its reader."""
