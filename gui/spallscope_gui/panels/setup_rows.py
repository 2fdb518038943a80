"""The set-up's rows that have two parts: the tachometer with its pulses, and the motor's nameplate."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QObject, Signal

from spallscope.errors import InputError
from spallscope.machine.model import Machine, Motor
from spallscope.machine.nameplate import nameplate_rpm
from spallscope.project.machines import is_nameplate
from spallscope.recording import Channel
from spallscope_gui.panels.fields import MIXED, Choice, Field, Form, show_row
from spallscope_gui.widgets import Label, parse_number

POLES = (2, 4, 6, 8, 10, 12)
MAINS_HZ = (50.0, 60.0)


def is_described(machine: Any) -> bool:
    """A bare nameplate is kept as a machine too, but it describes none."""
    return isinstance(machine, Machine) and not is_nameplate(machine)


def rated_rpm(machine: Any) -> float | None:
    motor = machine.motor if isinstance(machine, Machine) else None
    return nameplate_rpm(motor.poles, motor.mains_hz) if motor and motor.poles and motor.mains_hz else None


def parse_pulses(text: str) -> int | None:
    pulses = parse_number(text, "tachometer's pulses a turn")
    if pulses is not None and not pulses.is_integer():
        raise InputError(f'The tachometer gives a whole number of pulses a turn, not "{text}".')
    return None if pulses is None else int(pulses)


class TachometerRow:
    """It shows only where a file has a tachometer, or one has been chosen."""

    def __init__(self, form: Form) -> None:
        self.channel, self.pulses = Choice(), Field()
        self.pulses.setAccessibleName("Pulses a turn")
        self.pulses.setFixedWidth(50)
        self.pulses.setToolTip("Left empty, it is worked out from the speed, or else taken as 1.")
        self._speed_signals: list[str] = []
        self._counting = [self.pulses, Label("a turn", "muted")]
        tip = "It gives the speed, through run-ups too. Until it is chosen, it is used only if it agrees with Speed."
        self._row = form.add("Tacho", self.channel, *self._counting, tip=tip)

    def display(self, found: Sequence[Channel], chosen: Any, pulses: Any) -> None:
        names = [each for each in dict.fromkeys([*(each.name for each in found), chosen]) if isinstance(each, str)]
        self.channel.offer([("In the file: choose it", None), *((name, name) for name in names)])
        self.channel.display(chosen)
        self.pulses.display("" if pulses in (None, MIXED) else str(pulses), "pulses")
        show_row(self._row, bool(names) or chosen is MIXED)
        self._speed_signals = [each.name for each in found if each.unit == "rpm"]
        show_row(self._counting, chosen is not None and chosen not in self._speed_signals)

    def ask_for_pulses(self, name: str | None) -> None:
        if name and name not in self._speed_signals:
            show_row(self._counting, True)
            self.pulses.setFocus()


class NameplateRow(QObject):
    """The poles and the mains frequency, offered while the speed of an undescribed machine is unknown."""

    changed = Signal(object)  # a Machine with nothing but that motor, or None

    def __init__(self, form: Form) -> None:
        super().__init__(form)
        self.poles = Choice([("Poles?", None), *((f"{count} poles", count) for count in POLES)])
        self.mains = Choice([("Mains?", None), *((f"{hz:g} Hz mains", hz) for hz in MAINS_HZ)])
        self.mains.setAccessibleName("Mains frequency")
        tip = "From its nameplate. It helps to find an unknown speed, and to tell electrical hum from a fault."
        self._row = form.add("Motor", self.poles, self.mains, tip=tip, shares=(1, 1))
        for choice in (self.poles, self.mains):
            choice.chosen.connect(self._choose)

    def display(self, machine: Any, *, wanted: bool) -> None:
        motor = machine.motor if isinstance(machine, Machine) else None
        self.poles.display(motor and motor.poles)
        self.mains.display(motor and motor.mains_hz)
        show_row(self._row, bool(wanted or motor) and machine is not MIXED and not is_described(machine))

    def _choose(self) -> None:
        poles, mains_hz = (None if each.value is MIXED else each.value for each in (self.poles, self.mains))
        motor = Motor(Machine().shafts[0].name, poles, mains_hz)
        self.changed.emit(Machine(motor=motor) if poles or mains_hz else None)
