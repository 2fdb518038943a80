"""A diagnosis in words, the same on the verdict card and in the report."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from spallscope.bearing import Orders
from spallscope.condition import Condition
from spallscope.findings import Diagnosis, Finding, Focus, Opinion, Split, StateOpinion, Status
from spallscope.project.records import Item, Overrule, Task
from spallscope_gui.plots.numbers import band_words, figure, span_words

OK_HERE = "OK here"  # for a channel of a recording whose other channels are not OK
_DIGITS = re.compile(r"\d+")
_HELD_OUT = {
    Split.BEARING: "bearings it had not seen",
    Split.RECORDING: "other recordings, perhaps of the same bearings",
    Split.TIME: "other parts of the same recordings",
}


def capital(words: str) -> str:
    return words[:1].upper() + words[1:]


def natural_key(name: str) -> str:
    """For sorting: 2 comes before 10."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), name.casefold())


def percent(share: float) -> str:
    """Never rounded up to 100%, which would say that there was no mistake."""
    if math.isclose(share, 1):
        return "100%"
    return f"{min(share, 0.999):.1%}"


def when(item: Item) -> str:
    """A date that is only the file's says so."""
    if item.recorded_at is None:
        return "Undated"
    return f"{item.recorded_at:%Y-%m-%d %H:%M}".removesuffix(" 00:00") + ("" if item.is_dated else " (file saved)")


def recorded_words(item: Item) -> str:
    """For a signed page, where the time of a copy must not pass for that of the measurement."""
    return when(item) if item.is_dated else "Not given"


def status_words(status: Status | None) -> str:
    return status.words if status else "No verdict"


def trouble_words(item: Item) -> str:
    """What keeps a recording from being diagnosed, or examined again; empty if nothing does."""
    if item.changed:
        return "file overwritten"
    if item.missing:
        return "file missing"
    if item.result and item.result.error:
        return "needs a sampling rate" if lacks_rate(item) else "error"
    return ""


def lacks_rate(item: Item) -> bool:
    """A result keeps its error as a sentence only."""
    return bool(item.result and item.result.error and "sampling rate" in item.result.error)


def channel_words(channel: str) -> str:
    return f"channel {channel}" if channel.isdecimal() or len(channel) == 1 else channel


def place_words(item: Item) -> str:
    """What tells this recording from others of the same name."""
    identity = item.identity
    if item.channel:
        return (item.setup.machine and identity.point) or channel_words(item.channel)
    return identity.serial or identity.point or identity.machine or item.path.parent.name


def verdict_words(diagnosis: Diagnosis) -> str:
    """Such as "outer race, advanced"."""
    grade = diagnosis.severity.grade
    return diagnosis.verdict.words + (f", {grade.name.lower()}" if grade else "")


def check_words(finding: Finding) -> str:
    return f"To confirm: {finding.check}" if finding.check else ""


def heard_words(finding: Finding) -> str:
    if not finding.heard_at:
        return ""
    best = f"Clearest on {channel_words(finding.channel)}. " if finding.channel else ""
    return f"{best}Also heard on {', '.join(map(channel_words, finding.heard_at))}."


def state_words(states: Sequence[StateOpinion]) -> str:
    """What the trained methods recognise of the user's own states."""
    names = {each.state for each in states}
    if len(names) > 1:
        answers = (f"{each.state} ({each.method.words})" for each in states if each.state)
        return f"Recognised state: {' or '.join(answers)}"
    if not names:
        return ""
    return "None of the learnt states is recognised." if names == {None} else f"Recognised state: {names.pop()}"


def severity_figures(diagnosis: Diagnosis) -> list[tuple[str, str]]:
    """Names and values, of those levels that are known."""
    severity, baseline = diagnosis.severity, diagnosis.baseline
    figures = []
    if severity.velocity_rms_mm_s is not None:
        figures.append(("Velocity RMS", f"{figure(severity.velocity_rms_mm_s)} mm/s"))
    if severity.acceleration_rms_g is not None:
        figures.append(("Accel. RMS", f"{figure(severity.acceleration_rms_g)} g"))
    if not figures:
        figures.append(("RMS, unscaled", figure(severity.rms)))
    figures += [("Kurtosis", figure(severity.kurtosis)), ("Crest factor", figure(severity.crest_factor))]
    if severity.fault_line_db is not None:
        figures.append(("Fault line", f"{severity.fault_line_db:.0f} dB"))
    if baseline and baseline.rms_ratio is not None:
        figures.append(("To baseline", f"{figure(baseline.rms_ratio, 2)}×"))
    if severity.iso_zone:
        figures.append(("ISO zone", severity.iso_zone))
    if diagnosis.rpm:
        figures.append(("Speed used", f"{figure(diagnosis.rpm, 4)} rpm"))
    return figures


def opinion_words(opinion: Opinion | StateOpinion) -> str:
    """Its sentence, and how far it has earned trust."""
    if opinion.accuracy is None or opinion.split is None:
        return opinion.detail
    return f"{opinion.detail} It was right {percent(opinion.accuracy)} of the time on {_HELD_OUT[opinion.split]}."


def learnt_words(task: Task) -> str:
    """A method that agrees with what it was taught has shown nothing."""
    if task.model and task.item.id in task.model.trained_on:
        return "The model learnt from this recording, so its opinions here are no independent check."
    if task.baseline and task.item.id in task.baseline.trained_on:
        return "This recording is part of the baseline that it is compared with."
    return ""


def focus_words(focus: Focus) -> str:
    """Such as "band 2000–4000 Hz and stretch 1.00–3.00 s"; empty when all is automatic."""
    band = [f"band {band_words(focus.band_hz)}"] if focus.band_hz else []
    return " and ".join(band + ([f"stretch {span_words(focus.span_s)}"] if focus.span_s else []))


def orders_words(orders: Orders) -> str:
    return f"BPFO {orders.bpfo:.4g} · BPFI {orders.bpfi:.4g} · BSF {orders.bsf:.4g} · FTF {orders.ftf:.4g}"


def confirms(overrule: Overrule, computed: Condition | None) -> bool:
    return overrule.verdict is computed and overrule.grade is None and not overrule.action


def overrule_words(overrule: Overrule, computed: Condition | None) -> str:
    act = "Confirmed" if confirms(overrule, computed) else "Overruled"
    by = f" by {overrule.by}" if overrule.by else ""
    return f"{act}{by} on {overrule.at:%Y-%m-%d}" + (f": {overrule.note}" if overrule.note else ".")
