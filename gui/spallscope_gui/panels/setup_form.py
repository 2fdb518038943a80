"""The set-up of one recording or many. A grey value comes from the file; what is typed takes its place."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from spallscope.errors import InputError, SpallscopeError
from spallscope.machine.model import Machine, MachineClass
from spallscope.machine.nameplate import nameplate_rpm, read_nameplate
from spallscope.recording import Channel, Recording, Setup
from spallscope.units import UNITS, Quantity, require_positive, rpm_from_wheel, size_in_si
from spallscope_gui.panels.bearing_field import BearingField
from spallscope_gui.panels.fields import MIXED, Choice, Field, Form, common, number_text, show_row
from spallscope_gui.panels.setup_rows import NameplateRow, TachometerRow, is_described, parse_pulses, rated_rpm
from spallscope_gui.state import user_settings
from spallscope_gui.widgets import InlineError, Label, parse_number, restyle

MACHINE_CLASSES = {
    None: "General velocity limits",
    MachineClass.MEDIUM_RIGID: "15–300 kW, rigid",
    MachineClass.MEDIUM_FLEXIBLE: "15–300 kW, flexible",
    MachineClass.LARGE_RIGID: "Over 300 kW, rigid",
    MachineClass.LARGE_FLEXIBLE: "Over 300 kW, flexible",
    MachineClass.UNRATED: "No velocity limits (axle box)",
}
RPM, HZ, KMH = "rpm", "Hz", "km/h"
WHEEL_SETTING = "wheel_diameter_mm"
GROUPED = re.compile(r"([1-9]\d?)[.,](\d{3})")  # thousands in one country, and decimals in the next

_SHORT_ORIGINS = {"the set-up": "the machine", "the clock column": "its clock"}  # the form's own field is empty


class SetupForm(QWidget):
    edited = Signal(object)  # a dict of the Setup fields that the user changed

    def __init__(self) -> None:
        super().__init__()
        self._setups: Sequence[Setup] = ()
        self._recording: Recording | None = None
        self._from_the_file: dict[str, Any] = {}
        self.rate, self.speed, self.wheel, self.sensitivity = Field(), Field(), Field(), Field()
        self.wheel.display(str(user_settings().value(WHEEL_SETTING) or ""))
        self.speed_unit = Choice([(unit, unit) for unit in (RPM, HZ, KMH)])
        self.speed_unit.setAccessibleName("Unit of speed")
        self.bearing = BearingField()
        self.ring = Choice([("Inner ring", False), ("Outer ring", True)])
        self.unit = Choice([("Not given", None), *((unit, unit) for unit in UNITS)])
        self.machine_class = Choice()
        self.error = InlineError()

        form = self.grid = Form(self)
        form.add_wide(self.error)
        form.add("Rate", self.rate, self._unit_label("Hz"), tip="Samples a second. 25.6k means 25,600.")
        form.add("Speed", self.speed, self.speed_unit, tip="Of the ring that turns, within 10%. Or: 4 poles 50 Hz.")
        self._wheel_row = form.add("Wheel Ø", self.wheel, self._unit_label("mm"), tip="The wheel's rolling diameter.")
        self.nameplate = NameplateRow(form)
        self.tachometer = TachometerRow(form)
        self._bearing_rows = form.add("Bearing", self.bearing, self.bearing.edit_button)
        turning = [Label("Turning", "muted"), self.ring]
        self._bearing_rows += turning
        for choice in (self.unit, self.ring):
            choice.setMinimumWidth(50)
            choice.setPlaceholderText("Several")  # side by side, they have no room for more
        self.ring.setAccessibleName("Turning")
        self.ring.setToolTip("Which ring turns. In an axle box it is the inner one.")
        form.add("Unit", self.unit, *turning, tip="Of the samples. Levels in g and mm/s need it.", shares=(1, 0, 1))
        self._sensitivity_row = form.add(
            "Sensor", self.sensitivity, self._unit_label("mV/g"), tip="Its sensitivity, which turns volts into g."
        )
        form.add("Class", self.machine_class, tip="The ISO 20816-3 group and mounting, which set the velocity limits.")
        self.typed_fields = [self.rate, self.wheel, self.speed, self.tachometer.pulses]
        self.typed_fields += [self.bearing.name, self.sensitivity]

        self.rate.committed.connect(lambda text: self._emit("fs_hz", lambda: _rate_hz(text)))
        self.speed.committed.connect(self._speed_typed)
        self.wheel.committed.connect(self._wheel_typed)
        self.sensitivity.committed.connect(
            lambda text: self._emit("sensitivity_mv_per_g", lambda: parse_number(text, "sensitivity"))
        )
        for field, after in ((self.rate, self.rate), (self.speed, self.speed), (self.wheel, self.speed)):
            field.entered.connect(partial(self.focus_what_is_wanted, after))
        self.speed_unit.chosen.connect(self._speed_unit_chosen)
        self.bearing.picked.connect(lambda bearing: self._emit("bearing", lambda: bearing))
        self.tachometer.pulses.committed.connect(lambda text: self._emit("tacho_pulses", lambda: parse_pulses(text)))
        self.nameplate.changed.connect(self._nameplate_chosen)
        self.bearing.failed.connect(self.error.say)
        for name, choice in (
            ("outer_ring_turns", self.ring),
            ("unit", self.unit),
            ("tacho", self.tachometer.channel),
            ("machine_class", self.machine_class),
        ):
            choice.chosen.connect(lambda _, name=name, choice=choice: self._emit(name, lambda: choice.value))
        self.tachometer.channel.chosen.connect(self.tachometer.ask_for_pulses)
        self._speed_is_new = False
        self._speed_in_doubt = False  # typed in km/h, and waiting for the wheel's diameter
        self.show_setups([])

    def show_setups(
        self,
        setups: Sequence[Setup],
        recording: Recording | None = None,
        *,
        rate_missing: bool = False,
        unit_missing: bool = False,
        file_rpm: float | None = None,
        tachometers: Sequence[Channel] = (),
    ) -> None:
        """`recording` supplies what the file itself says. Fields that a verdict needs and lacks are marked."""
        self._setups, self._recording = setups, recording
        self._from_the_file = {"rate_missing": rate_missing, "unit_missing": unit_missing}
        self._from_the_file |= {"file_rpm": file_rpm, "tachometers": tachometers}
        machine, tacho = self._shared("machine"), self._shared("tacho")
        described = machine if is_described(machine) else Machine()
        fs_hz, rpm, unit, sensitivity = map(self._shared, ("fs_hz", "rpm", "unit", "sensitivity_mv_per_g"))
        examined = recording is not None or rate_missing
        own_rate = recording and not fs_hz and self._from_file("fs_hz", number_text(recording.fs_hz))
        self.rate.display(_text(fs_hz), own_rate or ("Not in the file: type it" if rate_missing else "From the file"))
        own_rpm = None if rpm else file_rpm or (recording.rpm if recording else None)
        if not self._speed_in_doubt:
            hint = "Not in the file: type it" if examined else "From the file"
            if not rpm and (tacho or described.tacho):
                hint = "From the tachometer"
            elif own_rpm:
                origin = "file" if file_rpm or not described.rpm else "machine"
                hint = f"{self._speed_text(own_rpm) or f'{own_rpm:g} rpm'}, from the {origin}"
            elif rpm and rpm is not MIXED:  # shows while km/h still lacks its wheel
                hint = f"Now {rpm:g} rpm"
            self.speed.display(rpm if rpm is MIXED else self._speed_text(rpm), hint)
        self.bearing.display(self._shared("bearing"))
        self.ring.display(bool(setups and self._shared("outer_ring_turns")))
        own_unit = recording.unit if recording and not unit else None
        no_unit = "Not given" if examined else "From the file"
        if own_unit:  # beside "Turning" there is no room for more
            no_unit = self._from_file("unit", own_unit) if described.bearings else f"{own_unit} (file's)"
        self.unit.offer(
            [(no_unit, None)] + [(each, each) for each in dict.fromkeys([*UNITS, unit]) if isinstance(each, str)]
        )
        self.unit.display(unit)
        self.sensitivity.display(_text(sensitivity), "Turns volts into g")
        self.tachometer.display(() if described.tacho else tachometers, tacho, self._shared("tacho_pulses"))
        restyle(self.tachometer.pulses, "wanted", not (rpm or file_rpm or self._shared("tacho_pulses")))
        self._show_class(described)
        speed_wanted = examined and not (rpm or own_rpm or tacho or described.tacho)
        self.nameplate.display(machine, wanted=speed_wanted)

        units = {setup.unit or own_unit for setup in setups} if unit is MIXED else [unit or own_unit]
        in_volts = any(size_in_si(each, Quantity.VOLTAGE) is not None for each in units)
        show_row(self._sensitivity_row, in_volts or sensitivity is not None)
        show_row(self._wheel_row, self.speed_unit.value == KMH)
        show_row(self._bearing_rows, not described.bearings)  # which outrank the one given here
        restyle(self.unit, "wanted", not recording.unit if recording else unit_missing and not unit)
        restyle(self.tachometer.channel, "wanted", speed_wanted)
        restyle(self.rate, "wanted", rate_missing and not fs_hz)
        restyle(self.speed, "wanted", speed_wanted)
        restyle(self.bearing, "wanted", examined and not described.bearings and self._shared("bearing") is None)

    def focus_what_is_wanted(self, after: QWidget | None = None) -> None:
        """Put the cursor in the next field that the verdict lacks."""
        fields: list[QWidget] = [self.rate, self.speed, self.bearing]
        rest = fields[fields.index(after) + 1 :] if after else fields
        wanted = self.wheel if self._speed_in_doubt else next((each for each in rest if each.property("wanted")), None)
        if wanted and (self._speed_in_doubt or self.error.isHidden()):
            wanted.setFocus()

    def finish_typing(self) -> None:
        """Commit what is half typed, before the form moves on to other recordings."""
        for field in self.typed_fields:
            field.commit()
        self._speed_is_new = self._speed_in_doubt = False
        self.error.say()

    def _shared(self, name: str) -> Any:
        return common(getattr(setup, name) for setup in self._setups)

    def _show_class(self, described: Machine) -> None:
        classes = MACHINE_CLASSES.copy()
        if described.machine_class:
            classes[None] = f"{classes[described.machine_class]} (as described)"
        self.machine_class.offer([(words, each) for each, words in classes.items()])
        self.machine_class.display(self._shared("machine_class"))

    def _from_file(self, name: str, text: str) -> str:
        assert self._recording is not None
        origin = self._recording.origins.get(name, "the file").rpartition(" in ")[2]  # no room for a variable's name
        return f"{text}, from {_SHORT_ORIGINS.get(origin, origin)}"

    def _unit_label(self, unit: str) -> Label:
        label = Label(unit, "muted")
        label.setIndent(6)
        for widget in (label, self.speed_unit, self.bearing.edit_button):
            widget.setFixedWidth(self.fontMetrics().horizontalAdvance("Other…") + 20)
        return label

    def _rpm_per_unit(self) -> float | None:
        if self.speed_unit.value != KMH:
            return 60.0 if self.speed_unit.value == HZ else 1.0
        diameter_mm = parse_number(self.wheel.text(), "wheel diameter")
        return None if diameter_mm is None else rpm_from_wheel(1, diameter_mm)

    def _speed_text(self, rpm: float | None) -> str:
        try:
            scale = self._rpm_per_unit()
        except InputError:
            return ""
        return f"{rpm / scale:.6g}" if rpm and scale else ""

    def _typed_rpm(self) -> float | None:
        text = self.speed.text().strip()
        if nameplate := read_nameplate(text):
            return nameplate_rpm(*nameplate)
        if self.speed_unit.value == RPM and (doubt := GROUPED.fullmatch(text)):
            raise InputError(
                f'"{text}" can be read two ways: type the speed as {doubt[1]}{doubt[2]} or {doubt[1]}.{doubt[2]}0.'
            )
        speed = parse_number(text.replace(",", "."), "speed")
        require_positive(speed, "speed")
        self._speed_in_doubt = speed is not None
        scale = self._rpm_per_unit()
        if speed is not None and scale is None:
            raise InputError("Give the wheel's diameter, to turn km/h into rpm.")
        self._speed_in_doubt = False
        return speed * scale if speed and scale else None

    def _wheel_typed(self, text: str) -> None:
        self.wheel.display(text)
        user_settings().setValue(WHEEL_SETTING, text)
        if self.speed.text():
            self._emit("rpm", self._typed_rpm)
        else:
            self._show_again()

    def _nameplate_chosen(self, machine: Machine | None) -> None:
        """The speed follows the nameplate, unless it was typed."""
        follows = self._shared("rpm") in (None, rated_rpm(self._shared("machine")))
        self._change({"machine": machine} | ({"rpm": rated_rpm(machine)} if follows else {}))

    def _speed_typed(self, text: str) -> None:
        self._speed_is_new = bool(text)
        self._emit("rpm", self._typed_rpm)

    def _speed_unit_chosen(self) -> None:
        """A number that has just been typed takes the new unit. An older speed is only shown in it."""
        self.speed.commit()
        show_row(self._wheel_row, self.speed_unit.value == KMH)
        if self._speed_is_new:
            self._emit("rpm", self._typed_rpm)
        else:
            self._show_again()

    def _show_again(self) -> None:
        self.show_setups(self._setups, self._recording, **self._from_the_file)

    def _emit(self, name: str, read: Callable[[], Any]) -> None:
        try:
            changes = {name: read()}
            replace(Setup(), **changes)  # refuses what no set-up may hold
        except SpallscopeError as error:
            self.error.say(error)
        else:
            self._change(changes)

    def _change(self, changes: dict[str, Any]) -> None:
        self.error.say()
        self._setups = [replace(setup, **changes) for setup in self._setups]
        self.edited.emit(changes)


def _rate_hz(text: str) -> float | None:
    digits = text.casefold().removesuffix("hz").strip()
    if thousands := GROUPED.fullmatch(digits):  # nobody samples a bearing at 25.600 Hz
        return float("".join(thousands.groups()))
    in_khz = digits.endswith("k") and digits != "k"
    rate = parse_number(digits[:-1].replace(",", ".") if in_khz else digits, "sampling rate")
    return rate * 1000 if rate and in_khz else rate


def _text(value: Any) -> Any:
    return value if value is MIXED else number_text(value)
