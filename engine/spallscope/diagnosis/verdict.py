"""The one rule that joins the opinions into a verdict. `docs/verdict.md` states it in words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from spallscope.condition import FAULTS, Condition
from spallscope.findings import BaselineComparison, Method, Opinion, Split

PROVEN_ACCURACY = 0.8  # on bearings that the model never saw
RECALL_ACCURACY = 0.95  # on other recordings, or other seconds, of the bearings that it learnt
DECISIVE_STRENGTH = 1.5  # envelope evidence that no trained method overrules


@dataclass(frozen=True)
class Ruling:
    verdict: Condition
    reason: str


def baseline_opinion(comparison: BaselineComparison) -> Opinion:
    distance, limit = comparison.entropy_distance, comparison.entropy_limit
    figures = f"entropy distance {distance:.1f}, limit {limit:.1f}"
    if distance > limit:
        return Opinion(Method.BASELINE, Condition.ABNORMAL, f"The signal has changed from its baseline ({figures}).")
    return Opinion(Method.BASELINE, Condition.HEALTHY, f"The signal matches its healthy baseline ({figures}).")


def rule(envelope: Opinion, strength: float, baseline: Opinion | None, trained: Sequence[Opinion]) -> Ruling:
    """`strength` is that of the envelope's best evidence, where 1 is the least that names a fault."""
    proven = _proven(trained)
    learnt = proven or _recognised(trained)
    changed = baseline is not None and baseline.condition is Condition.ABNORMAL
    unchanged = baseline is not None and baseline.condition is Condition.HEALTHY

    if envelope.condition in FAULTS:
        contested = proven and proven.verdict in FAULTS and proven.verdict is not envelope.condition
        if proven and contested and strength < DECISIVE_STRENGTH:
            parts = f"the envelope points to the {envelope.condition.words}, the model to the {proven.verdict.words}"
            return Ruling(Condition.ABNORMAL, f"The bearing is damaged, but the part is in doubt: {parts}.")
        return Ruling(envelope.condition, envelope.detail)
    if learnt and learnt.verdict in FAULTS:
        if unchanged and envelope.condition is not Condition.ABNORMAL:
            doubt = f"The model points to the {learnt.verdict.words}, but the signal matches its healthy baseline"
            return Ruling(Condition.UNDETERMINED, f"{doubt} and shows no fault lines: record again.")
        return learnt
    if envelope.condition is Condition.ABNORMAL:
        return Ruling(Condition.ABNORMAL, envelope.detail)
    if baseline and changed:
        return Ruling(Condition.ABNORMAL, f"{baseline.detail[:-1]}, though no part can be named.")
    if envelope.condition is Condition.UNDETERMINED:
        if baseline and unchanged:
            return Ruling(Condition.HEALTHY, baseline.detail)
        return proven or Ruling(Condition.UNDETERMINED, envelope.detail)
    answers = [opinion for opinion in trained if opinion.condition is not Condition.UNDETERMINED]
    if answers and not unchanged and all(opinion.condition in FAULTS for opinion in answers):
        doubt = "No fault lines show, but the recording resembles the damaged bearings that the model learnt"
        return Ruling(Condition.UNDETERMINED, f"{doubt}: compare it with a healthy one.")
    return Ruling(Condition.HEALTHY, envelope.detail)


def disagreement(opinions: Sequence[Opinion], verdict: Condition) -> str | None:
    """A sentence on the opinions that contradict the verdict or each other. `abnormal` agrees with any fault."""
    answers = [opinion for opinion in opinions if opinion.condition is not Condition.UNDETERMINED]
    said = {opinion.condition for opinion in answers}
    if len(said - {Condition.ABNORMAL}) <= 1 and said != {Condition.HEALTHY, Condition.ABNORMAL}:
        return None
    dissent = [
        f"{opinion.method.words} says {opinion.condition.words}"
        for opinion in answers
        if opinion.condition is not verdict and not (opinion.condition is Condition.ABNORMAL and verdict in FAULTS)
    ]
    return f"The methods disagree: {'; '.join(dissent)}."


def _proven(trained: Sequence[Opinion]) -> Ruling | None:
    """The answer of the methods that were shown to work on unseen bearings, if they give just one."""
    proven = [
        opinion
        for opinion in trained
        if opinion.split is Split.BEARING
        and (opinion.accuracy or 0) >= PROVEN_ACCURACY
        and opinion.condition is not Condition.UNDETERMINED
    ]
    if len({opinion.condition for opinion in proven}) != 1:
        return None
    best = max(proven, key=lambda opinion: opinion.accuracy or 0)
    record = f"it was right {int(100 * (best.accuracy or 0))}% of the time on bearings that it had never seen"
    return Ruling(best.condition, f"{best.method.words} says {best.condition.words}, and {record}.")


def _recognised(trained: Sequence[Opinion]) -> Ruling | None:
    """Methods tested only on the bearings they learnt can recognise those again, but must both do so."""
    reliable = [opinion.condition for opinion in trained if (opinion.accuracy or 0) >= RECALL_ACCURACY]
    if len(reliable) < 2 or len(set(reliable)) > 1 or reliable[0] not in FAULTS:
        return None
    return Ruling(
        reliable[0],
        f"Both trained methods match it to the {reliable[0].words} damage that they learnt, though they are untested "
        "on other bearings and no fault lines confirm it.",
    )
