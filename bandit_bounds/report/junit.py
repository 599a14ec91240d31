"""A run as JUnit XML, for CI servers. A control that is caught is a test that passed."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from bandit_bounds.core.verdict import Verdict
from bandit_bounds.report.results import failure
from bandit_bounds.report.terminal import plain_text
from bandit_bounds.running.record import Run


def _testcase(suite: Element, claim: str, role: str, name: str) -> Element:
    """A CI server follows a test from run to run by these two names."""
    return SubElement(suite, "testcase", classname=claim, name=f"{role} {name}".strip())


def junit_xml(run: Run) -> str:
    errors = sum(result.verdict is Verdict.ERROR for result in run.unexpected)
    suites = Element("testsuites")
    suite = SubElement(
        suites,
        "testsuite",
        name=f"bandit-bounds {run.profile}",
        tests=str(len(run.results) + len(run.not_reached)),
        failures=str(len(run.unexpected) - errors),
        errors=str(errors),
        skipped=str(len(run.not_reached)),
        time=f"{sum(run.seconds.values()):.3f}",
        timestamp=run.started,
    )
    SubElement(SubElement(suite, "properties"), "property", name="seed", value=str(run.seed))
    for result in run.results:
        case = _testcase(suite, result.claim, result.role, result.case)
        if result.id in run.seconds:
            case.set("time", f"{run.seconds[result.id]:.3f}")
        if not result.as_expected:
            kind = "error" if result.verdict is Verdict.ERROR else "failure"
            message = f"expected {result.expected}, got {result.verdict}"
            SubElement(case, kind, message=message).text = plain_text(failure(result))
    for case_id in run.not_reached:
        claim, _, name = case_id.partition(" ")
        case = _testcase(suite, claim, run.roles_not_reached.get(case_id, ""), name)
        SubElement(case, "skipped", message="not reached")
    indent(suites)
    # XML has no way to hold control characters, and ElementTree would pass them through.
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", " ", tostring(suites, "unicode", xml_declaration=True))
