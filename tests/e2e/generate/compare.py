"""Holds a runner's JUnit XML against what `utf generate` and `utf design` said of the tests."""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree


def main(generated: Path, reports: Path) -> None:
    results = [json.loads(path.read_text()) for path in generated.glob("[0-9]*.json")]
    designed = sum(json.loads(path.read_text())["row_count"] for path in generated.glob("designed.json"))
    total = designed + sum(result["total_tests_generated"] for result in results)
    with_holes = designed + sum(bool(test["needs"]) for result in results for test in result["blocked_tests"])
    cases = [case for path in reports.glob("*.xml") for case in ElementTree.parse(path).iter("testcase")]
    # Go reports a test beside its subtests.
    names = {case.attrib["name"] for case in cases}
    cases = [case for case in cases if f"{case.attrib['name']}/0" not in names]
    faults = [case.findall("failure") + case.findall("error") for case in cases]
    messages = [ElementTree.tostring(found[0], encoding="unicode") for found in faults if found]

    assert len(cases) == total, f"{len(cases)} tests ran, of {total} generated"
    strays = [message for message in messages if "UTF-HOLE" not in message]
    assert not strays, f"a test failed, and not at a hole: {strays}"
    assert len(messages) == with_holes, f"{len(messages)} tests failed, and {with_holes} have holes"
    assert 0 < with_holes < total, f"{with_holes} of {total} have holes, which shows only one side"
    print(f"{total - with_holes} passed, and {with_holes} failed at a hole")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
