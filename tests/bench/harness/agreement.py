"""Comparing the tests that utf finds with those that an independent source lists."""

from collections import Counter
from collections.abc import Iterable

from harness.suites import Suite
from harness.table import Row, Table

_TABLE = Table(
    "Tests found",
    "Declaration by declaration, on the files that the reference could read. *Files* counts those, of all in which "
    "either side finds a test. Agreement is the declarations that both list, over those that either does.",
    ("Suite", "Reference", "Files", "Both", "Only utf", "Only the reference", "Agreement", "Target"),
)

Declaration = tuple[str, str]
"""A place, and what is declared there."""


def compare(
    suite: Suite,
    reference: str,
    files: str,
    ours: Iterable[tuple[Declaration, str]],
    theirs: Iterable[Declaration],
    *,
    allow_lost: bool = True,
) -> Row:
    """Each of `ours` comes with the file and line to show for it."""
    places = list(ours)
    found, listed = Counter(declaration for declaration, _ in places), Counter(theirs)
    both, extra, lost = found & listed, found - listed, listed - found
    agreement = both.total() / max((found | listed).total(), 1)
    where = dict(reversed(places))
    details = [f"only utf: `{suite.name}/{where[each]}` `{each[1]}`" for each in sorted(extra.elements())]
    details += [f"only {reference}: `{suite.name}/{place}` `{name}`" for place, name in sorted(lost.elements())]
    target = "99.5%" if allow_lost else "99.5%, none lost"
    return Row(
        _TABLE,
        [suite.name, reference, files, both.total(), extra.total(), lost.total(), f"{agreement:.2%}", target],
        met=agreement >= 0.995 and (allow_lost or not lost),
        details=details,
    )
