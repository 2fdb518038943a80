"""Every sentence of a diagnosis. The engine decides in data, and the card, list, CSV and PDF all read it from here."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from string import Formatter
from typing import Any

_UNSURE = "could be early damage or normal for this machine: compare with a baseline, or record again soon."
_COUNTS = {2: "two", 3: "three", 4: "four"}

SENTENCES = {
    "text": "{text}",
    # Damage, and the lines that show it
    "damage": "Impacts repeat at the {fault:words} rate: {hz:.1f} Hz, {harmonics:count} harmonics.",
    "damage.shaft": "Impacts repeat at the {fault:words} rate: {hz:.1f} Hz, {harmonics:count} harmonics with shaft "
    "sidebands.",
    "damage.cage": "Impacts repeat at the {fault:words} rate: {hz:.1f} Hz, {harmonics:count} harmonics with cage "
    "sidebands.",
    "damage.either": "Impacts repeat at {hz:.1f} Hz, which fits the {part:words} and the {rival:words} alike: the "
    "exact speed and bearing geometry would tell which.",
    "damage.bursts.strike": "Irregular impacts come in bursts, one element strike apart ({hz:.1f} Hz), as a damaged "
    "element's do.",
    "damage.bursts.cage": "Irregular impacts come in bursts, once per turn of the cage ({hz:.1f} Hz), as a damaged "
    "element's do.",
    "damage.timed": "Single impacts follow each other at the {part:words} rate ({hz:.1f} Hz).",
    "damage.velocity": "The housing shakes at the {part:words} rate ({hz:.1f} Hz, {level:.1f} mm/s), as it does once "
    "a spall has spread.",
    "lines": "{fault:words}, {hz:.1f} Hz, {harmonics:count} harmonics",
    "lines.shaft": "{fault:words}, {hz:.1f} Hz, {harmonics:count} harmonics with shaft sidebands",
    "lines.cage": "{fault:words}, {hz:.1f} Hz, {harmonics:count} harmonics with cage sidebands",
    "lines.faint": "faint: {fault:words}, {hz:.1f} Hz, {harmonics:count} harmonics",
    "lines.timed": "{fault:words}, {count} single impacts timed at {hz:.1f} Hz",
    "lines.irregular": "{count} irregular impacts",
    "lines.velocity": "{fault:words}, {hz:.1f} Hz in velocity",
    "lines.drift": "drift, rising towards 0 Hz",
    "lines.floor": "broadband noise above 1 kHz, {level:.2g} g",
    # Impacts that no part explains
    "impacts.slow": "Something else strikes at {hz:.2f} Hz ({order:.3f} times shaft speed), too slowly for this "
    "bearing's races or elements.",
    "impacts.geared": "Impacts repeat at {hz:.1f} Hz ({order:.2f} times shaft speed), in exact step with a gear's "
    "tone, as a damaged tooth's on another shaft do.",
    "impacts.locked": "Impacts come exactly {order:.0f} times per turn of the shaft, as vanes, jaws or pistons make "
    "them.",
    "impacts.misfit": "Impacts repeat at {hz:.1f} Hz ({order:.2f} times shaft speed), which fits no part of this "
    "bearing.",
    "impacts.no_bearing": "Impacts repeat at {hz:.1f} Hz ({order:.2f} times shaft speed), as a damaged bearing's do.",
    "impacts.no_speed": "Impacts repeat at {hz:.1f} Hz: give the shaft speed to find what makes them.",
    "impacts.other_speed": "Impacts repeat regularly, but a shaft shows at {rpm:.0f} rpm, not the stated "
    "{stated:.0f}: that speed would make it the {part:words}.",
    "impacts.irregular": "Frequent impacts keep to no part's rate.",
    "impacts.passing": "Impacts show, but only for a while, as from {start:.0f} to {end:.0f} s.",
    # The rest of the machine
    "knocks.gear": "A wheel on the shaft{component:named} strikes once a turn ({hz:.2f} Hz), as a damaged tooth does.",
    "knocks.looseness": "Something strikes once a turn of the shaft{component:named} ({hz:.2f} Hz): a loose fit, a "
    "rub or a flat.",
    "knocks.other_impacts": "The belt{component:named} strikes on every pass ({hz:.2f} Hz), as a crack or a joint "
    "does.",
    "pattern.unbalance": "Shaft speed ({hz:.1f} Hz) dominates the velocity, which suggests unbalance.",
    "pattern.misalignment": "The shaft's low harmonics are strong (the tallest at {hz:.1f} Hz), which suggests "
    "misalignment.",
    "pattern.looseness": "A long row of the shaft's harmonics fills the velocity spectrum, which suggests looseness.",
    "pattern.electrical": "Twice the mains frequency ({hz:.0f} Hz) is strong in the velocity, which suggests an "
    "electrical fault.",
    "dry": "Broadband noise above 1 kHz is high ({level:.2g} g) with no regular impacts, which suggests dry running.",
    # What would confirm a finding
    "check.unbalance": "see that the phase at shaft speed is steady, and shifts by a quarter turn from horizontal to "
    "vertical. A bent shaft or a resonance looks the same here.",
    "check.misalignment": "measure axially on both sides of the coupling, or check it with a laser.",
    "check.looseness": "compare the levels above and below each joint and foot, and lift the shaft against a gauge.",
    "check.electrical": "cut the power while measuring: an electrical line vanishes at once.",
    "check.gear": "look at that wheel's teeth, or at its synchronous average.",
    "check.lubrication": "add a little grease while measuring: the level should fall and stay down. Cavitation and "
    "steam sound the same.",
    "check.other_impacts": "look for a shaft, belt or neighbouring machine at that rate, and add it to the "
    "description.",
    "check.bearing": "give the bearing's designation, to name the part.",
    "check.speed": "measure the shaft's speed.",
    "check.misfit": "check the speed and the bearing's type, then the parts nearby.",
    "check.misfit.count": "check the bearing's type: with {elements} rolling elements{size:as} this would be its "
    "{part:words}.",
    "check.geometry": "the geometry is an estimate, and fits as {fitted:a}. The maker's figures would settle it.",
    "check.irregular": "look for a damaged element, dirt, cavitation or something that rattles.",
    "check.passing": "record again, and note what the machine does at that moment.",
    # The sensor
    "sensor.dead": "The signal is constant, so the channel is dead: check the sensor, its cable and its power.",
    "sensor.coarse": "The signal moves over only {steps} steps of the converter: the machine is stopped, the sensor "
    "is disconnected, or the input range is far too wide.",
    "sensor.silent": "Neither a shaft line nor a resonance shows, only electrical noise: the machine is stopped, or "
    "the sensor is dead or not on it.",
    "sensor.settling": "The signal drifts, as a sensor's does while it settles: wait half a minute after fitting it.",
    "sensor.dropouts": "The signal drops out for {share:.1%} of the time: check the cable and the connector.",
    "sensor.spikes": "The signal has {count} lone spikes, which no sensor makes: check the cable and the grounding.",
    "sensor.clipped": "{share:.0%} of the samples are clipped, which can hide impacts: record again with a wider "
    "range.",
    # Why a bearing is, or is not, called healthy
    "sound": "No impacts repeat at the rate of either race, the rolling elements or the cage.",
    "sound.no_bearing": "No impacts repeat at any rate that a bearing could have.",
    "doubt.short": "The recording is too short ({duration:.2g} s) to rule out damage: record for at least {seconds} "
    "s, or {turns} revolutions.",
    "doubt.rate": "{fs:g} Hz gives too few samples a turn at {rpm:g} rpm: check the rate and the speed.",
    "doubt.bandwidth": "A recording that reaches only {hz:,.0f} Hz can show rotor faults and late damage, but not "
    "early damage: use a sampling rate of {rate:,.0f} Hz or more.",
    "doubt.filtered": "A filter cuts the signal off at about {hz:,.0f} Hz, so it can show rotor faults and late "
    "damage, but not early damage: record again without it.",
    "doubt.band": "No fault's lines show in the chosen band, but no other band was searched.",
    "doubt.speed": "No strong impacts show: give the shaft speed to check for fainter ones.",
    "doubt.mains": "Mains buzz at {hz:.0f} Hz could hide one of the bearing's rates: record again at another speed.",
    "doubt.logger": "The logger clicks or loses samples once in each of its blocks ({hz:.1f} Hz), which could hide "
    "damage: check it, and record again.",
    "doubt.drive": "An inverter's tones beat at {hz:.1f} Hz, and could hide one of the bearing's rates: record again "
    "under another load.",
    "doubt.foreign": "Impacts from elsewhere ({hz:.2f} Hz) could hide early damage: add their source to the machine's "
    "description, or record without it.",
    "doubt.locked": "Strong impacts in step with a shaft ({hz:.1f} Hz) could hide a bearing's own: record for longer, "
    "or under another load.",
    "doubt.dry": "The broadband noise could hide early damage: record again after lubricating.",
    "doubt.faint.part": "Faint impacts at the {part:words} rate ({hz:.1f} Hz) " + _UNSURE,
    "doubt.faint.unknown": "Faint impacts at {hz:.1f} Hz " + _UNSURE,
    "doubt.faint.irregular": "Some impacts keep to no part's rate, and " + _UNSURE,
    "doubt.crowded": "The envelope is crowded with lines, as rough raceways make it. That " + _UNSURE,
    "doubt.hears": "This sensor hears the damage of{component:named}, which could hide damage of its own.",
    "doubt.new_impacts": "Faint impacts show that the healthy baseline lacked: record again soon.",
    "doubt.loud": "No fault shows, but the level is {ratio:.1f} times the baseline's: check the gain and the load.",
    "doubt.quiet": "The level is only {ratio:.0%} of the baseline's: check the sensor, and that the machine ran.",
    # The baseline and the trained methods
    "baseline.same": "The signal matches its healthy baseline (entropy distance {distance:.1f}, limit {limit:.1f}).",
    "baseline.changed": "The signal has changed from its baseline (entropy distance {distance:.1f}, limit "
    "{limit:.1f}).",
    "model.proven": "{method} says {part:words}, and it was right {percent}% of the time on bearings that it had "
    "never seen.",
    "model.recognised": "Both trained methods match it to the {part:words} damage that they learnt, though they are "
    "untested on other bearings and no fault lines confirm it.",
    "model.contests": "The bearing is damaged, but the part is in doubt: the envelope points to the {part:words}, the "
    "model to the {rival:words}.",
    "model.against_baseline": "The model points to the {part:words}, but the signal matches its healthy baseline and "
    "shows no fault lines: record again.",
    "model.resembles": "No fault lines show, but the recording resembles the damaged bearings that the model learnt: "
    "compare it with a healthy one.",
    "dissent": "The methods disagree: {opinions}.",
    # Notes
    "note.bad_samples": "{count:bad sample|s} had to be bridged, the first at {time:.3f} s.",
    "note.knocks": "{count:single knock|s} had to be set aside, the first at {time:.2f} s.",
    "note.clipped": "The signal is clipped at {count:,} samples, so its levels read low.",
    "note.bsf": "A BSF of {bsf:g} is twice what this bearing's races allow, so half of it is used.",
    "note.velocity.short": "The recording is too short to measure velocity at this speed: that needs {seconds} s.",
    "note.tachometer.unread": "The tachometer{name:named} gives too few or too irregular pulses, so it was not used.",
    "note.tachometer.contradicted": "The tachometer{name:named} shows {rpm:.0f} rpm, but the signal bears out the "
    "stated speed, so it was not used: check its pulses a turn.",
    "note.tachometer.uncounted": "At one pulse a turn the tachometer{name:named} shows {rpm:.0f} rpm, but the signal "
    "shows a slower shaft, so it was not used: give its pulses a turn.",
    "note.tachometer.mended": "The tachometer's pulses were mended: {missing} missing and {doubled} doubled.",
    "note.unsteady": "The speed is unsteady, from {low:,.0f} to {high:,.0f} rpm, so the signal was resampled to shaft "
    "angle.",
    "note.speed": "The signal shows {rpm:.0f} rpm, not the stated {stated:.0f}.",
    "note.speed.tachometer": "The tachometer shows {rpm:.0f} rpm, not the stated {stated:.0f}: if that is wrong, "
    "check its pulses a turn.",
    "doubt.other_speed": "No shaft shows at the stated speed, but one does at {rpm:.0f} rpm: check the speed.",
    "note.no_unit": "Without a unit, the machine's overall vibration and its balance are not graded: give one.",
    "note.general_limits": "No machine class is given, so the velocity is judged against general limits.",
    "note.channel": "{channel}: {text}",
    # Actions
    "action.ok": "Keep it in service, and record again at the usual interval.",
    "action.unknown": "Do not pass the machine on this recording alone.",
    "action.watch": "Check the lubrication and the mounting, and record again; inspect the bearing if this persists.",
    "action.level.watch": "Vibration is too high for long running: check balance, alignment and mounting.",
    "action.level.alarm": "Vibration is high enough to do harm: find the cause before the machine runs on.",
    "action.limit.watch": "Look for the cause of the raised level, and record again soon.",
    "action.limit.alarm": "Find the cause of the high level before the machine goes back into service.",
    "action.replace.early": "Plan to replace {component:bearing}, and record more often to follow the damage.",
    "action.replace.advanced": "Replace {component:bearing} at the first stop, and watch it until then.",
    "action.replace.severe": "Take the machine out of service and replace {component:bearing}.",
    "action.inspect.watch": "Plan to inspect {component:bearing}, and record more often until then.",
    "action.inspect.alarm": "Inspect {component:bearing} at the first stop, with a spare at hand.",
    "action.speed": "Give the shaft speed, and do not pass the machine until then.",
    "action.unit": "Give the signal's unit, which will tell how hard the rotor shakes, and do not pass it until then.",
    "action.sensor.unknown": "Check the sensor, its mounting and its cable, and record again.",
    **{
        f"action.{fault}.{status}": words.format(remedy=remedy)
        for status, words in (
            ("watch", "Plan to {remedy}, and record sooner."),
            ("alarm", "Stop it soon, then {remedy}."),
        )
        for fault, remedy in (
            ("unbalance", "clean and balance the rotor"),
            ("misalignment", "check the coupling and align the shafts"),
            ("looseness", "check the bolts, feet and bearing fits"),
            ("electrical", "have the motor's supply, windings and air gap tested"),
            ("gear", "inspect the teeth"),
            ("lubrication", "lubricate the bearing"),
            ("other_impacts", "find what strikes"),
        )
    },
}


def _named(name: str) -> str:
    return f' "{name}"' if name else ""


_FORMATS: dict[str, Callable[[Any], str]] = {
    "words": lambda term: str(term).replace("_", " "),
    "count": lambda number: _COUNTS.get(number, str(number)),
    "named": _named,
    "bearing": lambda name: f'"{name}"' if "bearing" in name.lower() else f"the bearing{_named(name)}",
    "as": lambda name: f", as a {name} has," if name else "",
    "a": lambda words: f"an {words}" if re.match(r"8|1[18]\b", words) else f"a {words}",
}


class _Wording(Formatter):
    """Adds `_FORMATS` to Python's own, and counted nouns such as `{count:knock|s}`."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if "|" in format_spec:
            noun, plural = format_spec.split("|")
            return f"One {noun}" if value == 1 else f"{value} {noun}{plural}"
        return _FORMATS[format_spec](value) if format_spec in _FORMATS else format(value, format_spec)


@dataclass(frozen=True)
class Message:
    """A sentence's name and the values that fill it. Stored results hold these, so a name is never dropped."""

    code: str
    values: dict[str, int | float | str] = field(default_factory=dict)

    def __str__(self) -> str:
        return _Wording().vformat(SENTENCES[self.code], (), self.values)


def say(code: str, **values: int | float | str) -> Message:
    """Terms and numpy's numbers become plain ones, as they are when a stored result is read again."""
    return Message(code, {name: _plain(value) for name, value in values.items()})


def _plain(value: int | float | str) -> int | float | str:
    return value if type(value) is int else str(value) if isinstance(value, str) else float(value)


def verbatim(text: str) -> Message:
    """Words that are already a sentence: a reader's warning, the engineer's own, or those of an earlier release."""
    return say("text", text=text)
