"""Where a reading stands once the workshop's limits, the engineer's word and the point's past are counted in."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from spallscope.condition import FAULTS, QUIET, Condition, Fault
from spallscope.diagnosis.severity import RATIO_BOUNDARIES
from spallscope.diagnosis.status import status_and_action, worst_first
from spallscope.findings import Diagnosis, Finding, Grade, Severity, Status
from spallscope.messages import Message, verbatim
from spallscope.parallel import cached
from spallscope.project.baseline import UsualLevels, are_comparable
from spallscope.project.limits import Breach, breaches, status_by
from spallscope.project.records import Item, Overrule, Point

_NOT_SHOWN = verbatim("An earlier recording showed this, though this one does not.")
_UNMEASURED = Diagnosis(
    Condition.UNDETERMINED, Status.UNKNOWN, verbatim(""), verbatim(""), Severity(None, math.nan, math.nan, math.nan)
)


@dataclass(frozen=True)
class Damage:
    """The worst that a bearing has shown since its last repair."""

    finding: Finding
    since: datetime | None
    first: UsualLevels  # of the reading on which any damage was first found


@dataclass(frozen=True)
class Standing:
    """What the card, list, overview, CSV, PDF and command line all say of a reading."""

    judged: Diagnosis | None = None  # the diagnosis, with the status, verdict, findings and grade that stand
    breaches: Sequence[Breach] = ()
    remark: str = ""  # why the point's history changed the grade

    @property
    def status(self) -> Status:
        return self.judged.status if self.judged else Status.UNKNOWN

    @property
    def action(self) -> str:
        return self.judged.action if self.judged else ""

    @property
    def verdict(self) -> Condition | None:
        return self.judged.verdict if self.judged else None

    @property
    def grade(self) -> Grade | None:
        """The bearing's."""
        return self.judged.severity.grade if self.judged else None

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.judged.findings if self.judged else ()

    @property
    def worst(self) -> Finding | None:
        return self.findings[0] if self.findings else None

    @property
    def damage(self) -> Finding | None:
        """The worst finding on the bearing."""
        return _damage_among(self.findings) if self.grade else None

    @cached
    def urgency(self) -> float:
        """Larger is worse. A reading without a result comes last."""
        return self.judged.urgency if self.judged else -1.0

    @property
    def headline(self) -> str:
        """Such as "Outer race, advanced"."""
        if self.worst:
            return finding_words(self.worst)
        if self.breaches:
            return f"{self.breaches[0].measure.words} {self.breaches[0].status}"
        if self.verdict in QUIET and self.status.rank >= Status.WATCH.rank:
            return "High vibration"
        return self.verdict.words.capitalize() if self.verdict else "No result"


NO_STANDING = Standing()


def finding_words(finding: Finding) -> str:
    """Without its component."""
    return replace(finding, component=None).title


def standing_of(
    item: Item, point: Point | None = None, usual: UsualLevels | None = None, earlier: Damage | None = None
) -> Standing:
    """Damage is graded by the rise over the `usual` levels too, and no lower than it was `earlier`.

    Spalls wear smooth for a while as they spread, so a falling grade would promise a recovery that does not happen.
    """
    diagnosis, overrule = item.diagnosis, item.overrule
    if diagnosis is None and overrule is None:
        return NO_STANDING
    over = breaches(diagnosis, point, usual.limits if usual else None)
    judged = diagnosis or _UNMEASURED
    if overrule:
        judged = _overruled(judged, overrule)
    remark = ""
    if not (overrule and (overrule.grade or overrule.verdict is Condition.HEALTHY)):
        damage = _damage_among(judged.findings) if judged.verdict not in QUIET else None
        if damage:
            grade, why = _grade_by_rise(item, judged, usual, earlier)
            if grade > (damage.grade or Grade.EARLY):
                judged = _with_damage(judged, damage, damage := replace(damage, grade=grade))
                remark = f"Graded {grade.name.lower()} because the level is {why}."
        if earlier and (earlier.finding.grade or 0) > ((damage and damage.grade) or 0):
            held = damage or replace(earlier.finding, cause=_NOT_SHOWN, check=None, evidence=None)
            kind = earlier.finding.kind if held.kind is Fault.BEARING else held.kind
            held = replace(held, kind=kind, grade=earlier.finding.grade)
            judged = _with_damage(judged, damage, held)
            when = f" on {earlier.since:%Y-%m-%d}" if earlier.since else " earlier"
            remark = f"{finding_words(earlier.finding)}, was found{when}. That stands until a repair is logged."
    if judged is not diagnosis or over or overrule:
        status, advice = status_and_action(judged.verdict, judged.findings, judged.severity, status_by(over))
        judged = replace(judged, status=status, advice=_advice(advice, status, judged, diagnosis, overrule))
    return Standing(judged, over, remark)


def _grade_by_rise(
    item: Item, diagnosis: Diagnosis, usual: UsualLevels | None, earlier: Damage | None
) -> tuple[Grade, str]:
    """Damage is spreading once its own power has doubled since it was first found, and matches the sound machine's."""
    rise = usual.rise_of(diagnosis) if usual else math.inf
    grade = Grade(Grade.EARLY + bisect_right(RATIO_BOUNDARIES, rise)) if usual else Grade.EARLY
    if earlier and grade < Grade.SEVERE and are_comparable(earlier.first.items[0], item):
        growth = earlier.first.rise_of(diagnosis)
        sound, first = rise**-2, growth**-2  # as shares of the present power
        if 1 - sound >= max(2 * (first - sound), sound):
            by_growth = Grade.SEVERE if growth >= RATIO_BOUNDARIES[1] else Grade.ADVANCED
            if by_growth > grade:
                return by_growth, f"{growth:.1f} times what it was when the damage was first found"
    return grade, f"{rise:.1f} times the baseline's"


def _advice(
    general: Message, status: Status, judged: Diagnosis, diagnosis: Diagnosis | None, overrule: Overrule | None
) -> Message:
    """The diagnosis's own may say more, such as how to record, and holds while nothing is more urgent."""
    if overrule and overrule.action:
        return verbatim(overrule.action)
    return judged.advice if judged is diagnosis and status is judged.status else general


def _overruled(diagnosis: Diagnosis, overrule: Overrule) -> Diagnosis:
    """The engineer speaks of the bearing, so the machine's other findings stay."""
    verdict, found = overrule.verdict, _damage_among(diagnosis.findings)
    if verdict is diagnosis.verdict and diagnosis is not _UNMEASURED:
        if overrule.grade is None or verdict in QUIET:
            return diagnosis
        if found:
            return _with_damage(diagnosis, found, replace(found, grade=overrule.grade))
    others = tuple(finding for finding in diagnosis.findings if not finding.kind.is_bearing_damage)
    grade = Grade.NONE if verdict is Condition.HEALTHY else None
    cleared = replace(diagnosis, verdict=verdict, findings=others, severity=replace(diagnosis.severity, grade=grade))
    if verdict in QUIET:
        return cleared
    kind = Fault(verdict) if verdict in FAULTS else Fault.BEARING
    grade = overrule.grade or diagnosis.severity.grade or Grade.EARLY
    damage = Finding(kind, found.component if found else None, grade, verbatim(overrule.note))
    return _with_damage(cleared, None, damage)


def _damage_among(findings: tuple[Finding, ...]) -> Finding | None:
    return max(
        (each for each in findings if each.kind.is_bearing_damage), key=lambda each: each.grade or 0, default=None
    )


def _with_damage(diagnosis: Diagnosis, old: Finding | None, new: Finding) -> Diagnosis:
    findings = worst_first([new, *(finding for finding in diagnosis.findings if finding is not old)])
    return replace(diagnosis, findings=findings, severity=replace(diagnosis.severity, grade=new.grade))
