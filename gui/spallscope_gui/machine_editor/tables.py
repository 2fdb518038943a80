"""The parts of one kind, a row of fields for each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLineEdit, QWidget

from spallscope.bearing import Bearing
from spallscope.errors import InputError
from spallscope.machine.model import Belt, Direction, Gear, Motor, MountedBearing, Sensor, Shaft, Tacho, Vanes
from spallscope.units import UNITS
from spallscope_gui.machine_editor.draft import Draft, Part
from spallscope_gui.panels.bearing_field import BearingField
from spallscope_gui.panels.fields import Choice
from spallscope_gui.widgets import Label, icon_button, restyle


class Input(Enum):
    TEXT = auto()
    TICK = auto()
    CHANNEL = auto()
    BEARING_TYPE = auto()


@dataclass(frozen=True)
class Column:
    key: str
    title: str
    width: int  # its share of the row
    offers: Input | type | Sequence[str] = Input.TEXT  # or the parts of a kind, or fixed choices
    empty: str = ""  # what leaving it empty means; a choice without this cannot be empty


_NAME, _SHAFT = Column("name", "Name", 4), Column("shaft", "On shaft", 3, Shaft)
_DRIVER, _DRIVEN = Column("shafts", "From shaft", 3, Shaft), Column("shafts 2", "To shaft", 3, Shaft)
_CHANNEL = Column("channel", "Channel", 3, Input.CHANNEL)
_UNKNOWN = "If known"
TABLES: dict[type, tuple[str, tuple[Column, ...]]] = {
    Shaft: ("Shafts", (Column("name", "The first is the one whose speed is stated or measured", 1),)),
    Gear: ("Gears", (_DRIVER, Column("teeth", "Its teeth", 2), _DRIVEN, Column("teeth 2", "Its teeth", 2), _NAME)),
    Belt: (
        "Belts",
        (
            _DRIVER,
            Column("pulleys_mm", "Pulley, mm", 2),
            _DRIVEN,
            Column("pulleys_mm 2", "Pulley, mm", 2),
            Column("length_mm", "Length, mm", 2, empty=_UNKNOWN),
        ),
    ),
    Vanes: ("Vanes or blades", (_SHAFT, Column("count", "Number", 2, empty=_UNKNOWN), _NAME)),
    Motor: (
        "Motor",
        (
            _SHAFT,
            Column("poles", "Poles", 2, empty=_UNKNOWN),
            Column("mains_hz", "Mains, Hz", 2, empty=_UNKNOWN),
            Column("inverter", "On an inverter", 2, Input.TICK),
        ),
    ),
    MountedBearing: (
        "Bearings",
        (
            Column("name", "Name", 5),
            Column("shaft", "On shaft", 2, Shaft),
            Column("type", "Type", 4, Input.BEARING_TYPE),
            Column("outer_ring_turns", "Outer ring turns", 0, Input.TICK),
        ),
    ),
    Sensor: (
        "Sensors",
        (
            _CHANNEL,
            Column("bearing", "At bearing", 6, MountedBearing, "Not placed"),
            Column("direction", "Direction", 3, list(Direction), "Unknown"),
            Column("unit", "Unit", 3, list(UNITS), "The file's"),
            Column("sensitivity_mv_per_g", "mV/g", 2, empty="If in V"),
        ),
    ),
    Tacho: (
        "Tachometer",
        (
            _CHANNEL,
            Column("pulses_per_turn", "Pulses a turn", 3, empty="None for a speed signal"),
            Column("shaft", "On shaft", 3, Shaft, "The first"),
        ),
    ),
}


class PartTable(QWidget):
    """It edits the draft in place, and is hidden while it has no row."""

    changed = Signal(object)  # the new value, which is an InputError for a bearing type that was not understood
    removed = Signal(object)

    def __init__(self, draft: Draft, kind: type, channels: Sequence[str]) -> None:
        super().__init__()
        self._draft, self._channels = draft, channels
        title, self._columns = TABLES[kind]
        self.fields: dict[tuple[Part, str], Any] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 6)
        grid.setSpacing(4)
        grid.addWidget(Label(title, "heading"), 0, 0, 1, -1)
        for place, column in enumerate(self._columns):  # every other place is free for a field's button
            grid.addWidget(Label(column.title, "muted"), 1, 2 * place)
            grid.setColumnStretch(2 * place, column.width)
        parts = draft.of(kind)
        for row, part in enumerate(parts, 2):
            for place, column in enumerate(self._columns):
                field = self._field(column, part[column.key], partial(self._set, part, column.key))
                field.setAccessibleName(f"{title} {row - 1}: {column.title}")
                self.fields[part, column.key] = field
                grid.addWidget(field, row, 2 * place)
                if isinstance(field, BearingField):
                    grid.addWidget(field.edit_button, row, 2 * place + 1)
            remove = icon_button("close", "Remove")
            remove.setEnabled(kind is not Shaft or len(parts) > 1)
            remove.clicked.connect(partial(self.removed.emit, part))
            grid.addWidget(remove, row, 2 * len(self._columns))
        if not parts:
            self.hide()

    def refresh(self) -> None:
        """Follow the names of other parts, and mark what is still wanted."""
        columns = {column.key: column for column in self._columns}
        for (part, key), field in self.fields.items():
            if key == "name":
                field.setPlaceholderText(self._draft.usual_name(part))
            if isinstance(columns[key].offers, type):
                for index, value in enumerate(field.values):
                    field.setItemText(index, self._draft.name(value) if value else columns[key].empty)
            is_unplaced = key == "bearing" and not part[key]
            restyle(field, "wanted", is_unplaced or self._draft.lacks(part, key) or isinstance(part[key], InputError))

    def _set(self, part: Part, key: str, value: Any) -> None:
        part.values[key] = value.strip() if type(value) is str else value
        self.changed.emit(value)

    def _field(self, column: Column, value: Any, changed: Callable[[Any], None]) -> QWidget:
        if column.offers is Input.TEXT:
            text = QLineEdit(value or "", placeholderText=column.empty)
            text.setMinimumWidth(50)
            text.setCursorPosition(0)
            text.textChanged.connect(changed)
            return text
        if column.offers is Input.TICK:
            tick = QCheckBox()
            tick.setChecked(bool(value))
            tick.toggled.connect(changed)
            return tick
        if column.offers is Input.BEARING_TYPE:
            bearing = BearingField()
            bearing.display(value if isinstance(value, Bearing) else None)
            bearing.picked.connect(changed)
            bearing.failed.connect(lambda problem: changed(InputError(problem)))
            return bearing
        if column.offers is Input.CHANNEL:
            channel = Choice([(name, name) for name in self._channels])
            channel.setEditable(True)
            channel.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
            channel.setEditText(value or "")
            channel.editTextChanged.connect(changed)
            return channel
        assert not isinstance(column.offers, Input)
        offered = self._draft.of(column.offers) if isinstance(column.offers, type) else column.offers
        choice = Choice([(column.empty, None)] * bool(column.empty) + [(str(each), each) for each in offered])
        choice.display(value)
        choice.activated.connect(lambda index: changed(choice.values[index]))
        return choice
