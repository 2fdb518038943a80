"""The machine's one status and one action."""

from __future__ import annotations

from collections.abc import Sequence

from spallscope.condition import Condition, Fault
from spallscope.findings import Domain, Finding, Grade, Severity, Status
from spallscope.messages import Message, say

_ZONES = {"C": Status.WATCH, "D": Status.ALARM}


def status_of(finding: Finding) -> Status:
    """A spall that has spread can fail within days. The machine's other faults wear it slowly until they are severe."""
    if finding.kind is Fault.SENSOR or _lacks_a_unit(finding):
        return Status.UNKNOWN
    urgent = Grade.ADVANCED if finding.kind.is_bearing_damage else Grade.SEVERE
    return Status.ALARM if (finding.grade or Grade.NONE) >= urgent else Status.WATCH


def worst_first(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda each: (-status_of(each).rank, not each.kind.is_bearing_damage)))


def status_and_action(
    verdict: Condition, findings: Sequence[Finding], severity: Severity, over_limit: Status = Status.OK
) -> tuple[Status, Message]:
    """The most urgent of all concerns, and what to do about it. `over_limit` is what the user's own limits say."""
    concerns = [(status_of(finding), _action(finding)) for finding in worst_first(findings)]
    if zone := _ZONES.get(severity.iso_zone or ""):
        concerns.append((zone, say(f"action.level.{zone}")))
    if over_limit is not Status.OK:
        concerns.append((over_limit, say(f"action.limit.{over_limit}")))
    by_verdict = {Condition.HEALTHY: Status.OK, Condition.UNDETERMINED: Status.UNKNOWN}.get(verdict, Status.WATCH)
    concerns.append((by_verdict, say(f"action.{by_verdict}")))
    return max(concerns, key=lambda concern: concern[0].rank)


def _lacks_a_unit(finding: Finding) -> bool:
    return finding.grade is None and finding.evidence is not None and finding.evidence.domain is Domain.VELOCITY


def _action(finding: Finding) -> Message:
    bearing = finding.component or ""
    if finding.cause.code in ("impacts.no_speed", "impacts.other_speed") and status_of(finding) is Status.WATCH:
        return say("action.speed")
    if _lacks_a_unit(finding):
        return say("action.unit")
    if finding.kind is Fault.BEARING:
        return say(f"action.inspect.{status_of(finding)}", component=bearing)
    if finding.kind.is_bearing_damage:
        return say(f"action.replace.{(finding.grade or Grade.EARLY).name.lower()}", component=bearing)
    return say(f"action.{finding.kind}.{status_of(finding)}", component=bearing)
