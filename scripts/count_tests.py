"""count_tests.py REPORT...: prints how many tests passed in each JUnit report, and in all."""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in tags or case.get("status") == "notrun" else "passed"


def show(name: str, counts: Counter[str]) -> None:
    print(f"{name}: {counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")


def main() -> None:
    total: Counter[str] = Counter()
    for report in map(Path, sys.argv[1:]):
        counts = Counter(map(outcome, ElementTree.parse(report).iter("testcase")))
        show(report.stem, counts)
        total += counts
    show("total", total)


if __name__ == "__main__":
    main()
