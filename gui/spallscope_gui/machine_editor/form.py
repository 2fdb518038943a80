"""A machine's description: its parts on tabs, beside their drawing."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QApplication,
    QHBoxLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from spallscope.bearing import Bearing
from spallscope.errors import InputError
from spallscope.machine.model import (
    Belt,
    Gear,
    Machine,
    MachineClass,
    Motor,
    MountedBearing,
    Sensor,
    Shaft,
    Tacho,
    Vanes,
)
from spallscope.recording import Setup
from spallscope_gui.machine_editor.channels import Channels
from spallscope_gui.machine_editor.draft import Draft, Mistake, Part
from spallscope_gui.machine_editor.drawing import DriveTrain
from spallscope_gui.machine_editor.tables import PartTable
from spallscope_gui.machine_editor.templates import TEMPLATES, WHEELSET, one_shaft
from spallscope_gui.panels.fields import Choice, number_text
from spallscope_gui.panels.setup_form import MACHINE_CLASSES
from spallscope_gui.widgets import Card, Label, button, parse_number

# Each tab's hint, and the kinds of part on it.
_TABS: dict[str, tuple[str, tuple[type, ...]]] = {
    "Drive train": ("Pick a template, or add stages. Coupled shafts count as one.", (Shaft, Gear, Belt, Vanes, Motor)),
    "Bearings": ("Type each one's number. Without it, damage is found but not named.", (MountedBearing,)),
    "Sensors": ("Say at which bearing each channel was recorded.", (Sensor, Tacho)),
}
_SAME_TYPE = "Same type for the rest"
_ONE_BEARING, _BEARING_EACH = "All at one bearing", "Each at its own"


class MachineForm(QWidget):
    changed = Signal(object)  # a problem with what was just typed, or None

    def __init__(self) -> None:
        super().__init__()
        self.draft = Draft()
        self.is_edited = False
        self.tables: dict[type, PartTable] = {}
        self._channels: list[str] = []
        self._unseen_sensors: list[Part] = []
        self.name = QLineEdit(placeholderText="Such as Pump 3")
        self.speed = QLineEdit(placeholderText="If the files give none")
        self.machine_class = Choice([(words, each) for each, words in MACHINE_CLASSES.items()])
        self.templates = QMenu(self)
        for title in TEMPLATES:
            self.templates.addAction(title, partial(self._start_from, title))
        template = QPushButton("Template", autoDefault=False)
        template.setMenu(self.templates)
        facts = QHBoxLayout()
        for words, field in (("Name", self.name), ("Speed, rpm", self.speed), ("Class", self.machine_class)):
            field.setAccessibleName(words)
            facts.addWidget(Label(words, "muted"))
            facts.addWidget(field, 1)
            facts.addSpacing(8)
        facts.insertWidget(3, template)
        facts.insertSpacing(4, 8)

        self.tabs = QTabWidget()
        self.buttons: dict[str, QPushButton] = {}
        self._areas = {
            title: self._add_tab(title, actions) for title, actions in zip(_TABS, self._actions(), strict=True)
        }
        self.drawing = DriveTrain()
        picture = Card(2)
        picture.body.addWidget(_scrolled(self.drawing))
        halves = QHBoxLayout()
        halves.setSpacing(12)
        halves.addWidget(self.tabs, 4)
        halves.addWidget(picture, 3)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(facts)
        layout.addLayout(halves, 1)

        for field in (self.name, self.speed):
            field.textChanged.connect(self._refresh)
        self.drawing.clicked.connect(self.go_to)
        self.tabs.currentChanged.connect(self._tab_shown)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._mark_focused)

    def show_machine(self, machine: Machine) -> None:
        pulse_channels, self.draft = self.draft.pulse_channels, Draft(machine)
        self.draft.pulse_channels = pulse_channels
        self._rebuild()
        self.speed.setText(number_text(machine.rpm))
        self.machine_class.display(machine.machine_class)

    def start_simply(self, setup: Setup) -> None:
        """One shaft, with the set-up's bearing as the first of its two."""
        one_shaft(self.draft)
        self.draft.of(MountedBearing)[0].values.update(type=setup.bearing, outer_ring_turns=setup.outer_ring_turns)
        self._rebuild()

    def offer_channels(self, found: Channels) -> None:
        """A machine with no sensors yet gets one for each of a file's channels, and its tachometer."""
        self._channels = list(dict.fromkeys([*found.vibration, *found.tachometers, *found.others]))
        self.draft.pulse_channels = found.uncounted
        if not self.draft.of(Sensor, Tacho):
            self._unseen_sensors = [self.draft.add(Sensor, channel=channel) for channel in found.vibration]
            for channel in found.tachometers[:1]:
                self.draft.add(Tacho, channel=channel, pulses_per_turn=number_text(found.pulses_per_turn))
        self._rebuild("Sensors")
        self._tab_shown(self.tabs.currentIndex())

    def show_sensors(self) -> None:
        self.tabs.setCurrentIndex(list(_TABS).index("Sensors"))

    def ask_where_the_sensors_are(self) -> None:
        """Once, and only if their tab has not been seen: without a place, no finding can name its bearing."""
        unplaced = [each for each in self.draft.of(Sensor) if each in self._unseen_sensors and not each["bearing"]]
        if unplaced and self.draft.of(MountedBearing)[1:]:
            self.go_to(unplaced[0])
            self._unseen_sensors = []
            raise InputError("Say at which bearing each sensor is, so that a finding can name it, or save again.")

    def machine(self) -> Machine:
        """On a mistake, the cursor goes to its field."""
        for bearing in self.draft.of(MountedBearing):
            self.tables[MountedBearing].fields[bearing, "type"].name.commit()
        try:
            rpm = parse_number(self.speed.text(), "speed")
            return self.draft.machine(name=self.name.text().strip(), rpm=rpm, machine_class=self.machine_class.value)
        except Mistake as mistake:
            self.go_to(mistake.part, mistake.key)
            raise

    def go_to(self, part: Part, key: str | None = None) -> None:
        """To that field, or else to the one that the part most needs."""
        title = next(title for title, (_, kinds) in _TABS.items() if part.kind in kinds)
        fields = {name: field for (owner, name), field in self.tables[part.kind].fields.items() if owner is part}
        wanted = (name for name, field in fields.items() if field.property("wanted") or name in ("type", "bearing"))
        field = fields[key or next(wanted, next(iter(fields)))]
        self.tabs.setCurrentIndex(list(_TABS).index(title))
        field.setFocus()
        self._areas[title].ensureWidgetVisible(field)

    def _tab_shown(self, index: int) -> None:
        if self.tabs.tabText(index) == "Sensors":
            self._unseen_sensors = []

    def _actions(self) -> list[dict[str, Callable[[], Part | None]]]:
        def on_shaft(kind: type, place: int) -> Part:
            return self.draft.add(kind, shaft=self.draft.of(Shaft)[place])

        def free_channel(kind: type) -> Part:
            used = [part["channel"] for part in self.draft.of(Sensor, Tacho)]
            return self.draft.add(kind, channel=next((each for each in self._channels if each not in used), ""))

        return [
            {
                "Add gear stage": lambda: self.draft.add_stage(Gear),
                "Add belt stage": lambda: self.draft.add_stage(Belt),
                "Add vanes": lambda: on_shaft(Vanes, -1),
                "Add motor": lambda: on_shaft(Motor, 0),
            },
            {"Add bearing": lambda: on_shaft(MountedBearing, -1), _SAME_TYPE: self._repeat_types},
            {
                "Add sensor": lambda: free_channel(Sensor),
                "Add tachometer": lambda: free_channel(Tacho),
                _ONE_BEARING: lambda: self.draft.place_sensors_together(),
                _BEARING_EACH: lambda: self.draft.place_sensors_apart(),
            },
        ]

    def _add_tab(self, title: str, actions: dict[str, Callable[[], Part | None]]) -> QScrollArea:
        page, area, row = QWidget(), _scrolled(QWidget()), QHBoxLayout()
        for words, action in actions.items():
            self.buttons[words] = button(words, partial(self._do, action))
            row.addWidget(self.buttons[words])
        row.addStretch()
        layout = QVBoxLayout(page)
        layout.setContentsMargins(0, 8, 0, 0)
        layout.addWidget(Label(_TABS[title][0], "muted", wrap=True))
        layout.addWidget(area, 1)
        layout.addLayout(row)
        self.tabs.addTab(page, title)
        return area

    def _do(self, action: Callable[[], Part | None]) -> None:
        added, self.is_edited = action(), True
        self._rebuild()
        if added:
            self.go_to(added)

    def _repeat_types(self) -> None:
        """Each bearing without a type takes that of the one above."""
        latest = None
        for bearing in self.draft.of(MountedBearing):
            latest = bearing.values["type"] = bearing["type"] or latest

    def _start_from(self, title: str) -> None:
        """The channels stay, as they are the files' and not the template's."""
        for shaft in self.draft.of(Shaft):
            self.draft.remove(shaft)
        TEMPLATES[title](self.draft)
        if title == WHEELSET:
            self.machine_class.display(MachineClass.UNRATED)
        self._rebuild()
        self.go_to(next(iter(self.draft.of(Gear, Belt) or self.draft.of(MountedBearing))))

    def _rebuild(self, *titles: str) -> None:
        for title in titles or _TABS:
            page = QWidget()
            layout = QVBoxLayout(page)
            layout.setContentsMargins(0, 0, 4, 0)
            for kind in _TABS[title][1]:
                table = self.tables[kind] = PartTable(self.draft, kind, self._channels)
                table.changed.connect(self._edited)
                table.removed.connect(lambda part: self._do(partial(self.draft.remove, part)))
                layout.addWidget(table)
            layout.addStretch()
            self._areas[title].takeWidget().deleteLater()  # not at once: one of its buttons may be the caller
            self._areas[title].setWidget(page)
        self._refresh()

    def _edited(self, value: object) -> None:
        self.is_edited = True
        self._refresh()
        if isinstance(value, InputError):
            self.changed.emit(value)

    def _refresh(self) -> None:
        for table in self.tables.values():
            table.refresh()
        try:
            rpm = parse_number(self.speed.text(), "speed")
        except InputError:
            rpm = None
        self.drawing.show_draft(self.draft, rpm)
        types = [isinstance(bearing["type"], Bearing) for bearing in self.draft.of(MountedBearing)]
        self.buttons[_SAME_TYPE].setEnabled(any(types) and not all(types[types.index(True) :]))
        sensors, bearings = self.draft.of(Sensor), self.draft.of(MountedBearing)
        is_open = bool(bearings and sensors[1:]) and not all(each["bearing"] for each in sensors)
        self.buttons[_ONE_BEARING].setEnabled(is_open)
        self.buttons[_BEARING_EACH].setEnabled(is_open and not self.draft.of(Shaft)[1:])
        self.buttons["Add motor"].setEnabled(not self.draft.of(Motor))
        self.buttons["Add tachometer"].setEnabled(not self.draft.of(Tacho))
        self.changed.emit(None)

    def _mark_focused(self, _: QWidget | None, now: QWidget | None) -> None:
        fields = (each for table in self.tables.values() for each in table.fields.items())
        self.drawing.mark(next((part for (part, _), field in fields if field is now), None))


def _scrolled(widget: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setWidget(widget)
    return area
