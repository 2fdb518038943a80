"""A bearing that is not in the catalogue, from its geometry, its orders, or its family and size."""

from __future__ import annotations

from dataclasses import astuple

from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QLineEdit, QTabWidget, QWidget

from spallscope.bearing import Bearing, Geometry, Orders
from spallscope.catalogue import remove_user_bearing, save_user_bearing, user_bearings
from spallscope.catalogue.designation import of_size
from spallscope.catalogue.designs import FAMILIES
from spallscope.catalogue.lookup import estimate
from spallscope.errors import InputError, SpallscopeError
from spallscope_gui.dialogs.dialog import Dialog
from spallscope_gui.panels.fields import Choice, Form, number_text
from spallscope_gui.widgets import InlineError, Label, button, parse_number
from spallscope_gui.wording import orders_words

Rows = tuple[tuple[str, str], ...]  # each field's name and unit
GEOMETRY = (
    ("Rolling elements", "per row"),
    ("Element diameter", "mm"),
    ("Pitch diameter", "mm"),
    ("Contact angle", "°"),
)
ORDERS = (
    ("Outer race, BPFO", "× speed"),
    ("Inner race, BPFI", "× speed"),
    ("Element spin, BSF", "× speed, not doubled"),
    ("Cage, FTF", "× speed"),
)
SIZE = (("Bore", "mm"), ("Outside diameter", "mm"))
HINTS: dict[Rows, str] = {
    GEOMETRY: "From the maker's drawing, or measured on a spare.",
    ORDERS: "With the inner ring turning, as makers list them.",
    SIZE: "For a number that is worn off.",
}


def bearing_words(bearing: Bearing) -> str:
    if not bearing.is_estimate:
        return orders_words(bearing.orders)
    counts = sorted(geometry.elements for geometry in bearing.candidates)
    elements = "rollers" if bearing.has_rollers else "balls"
    tried = f"Makers differ, so {counts[0]} to {counts[-1]} {elements} are tried. " if counts[1:] else ""
    return f"Estimated from its size. {tried}\nWith {bearing.orders.elements}: {orders_words(bearing.orders)}"


class BearingDialog(Dialog):
    """Once accepted, `bearing` holds what was given."""

    def __init__(self, bearing: Bearing | None, parent: QWidget) -> None:
        super().__init__(parent, "Bearing", "Use this bearing", width_chars=64)
        self.bearing = self._original = bearing
        self.tabs = QTabWidget()
        geometry = next(iter(bearing.candidates), bearing.geometry) if bearing else None
        self.geometry_fields = self._add_page("Geometry", GEOMETRY, geometry)
        self.order_fields = self._add_page("Orders", ORDERS, bearing.orders if bearing else None)
        self.family = Choice([(family.capitalize(), family) for family in FAMILIES])
        self.size_fields = self._add_page("Family and size", SIZE, None, self.family)
        self._pages = ((GEOMETRY, self.geometry_fields), (ORDERS, self.order_fields), (SIZE, self.size_fields))
        self.geometry_fields[-1].setPlaceholderText("0 for a radial bearing")
        self.tabs.setCurrentIndex(1 if bearing and not geometry else 0)
        self._preview = Label(role="muted", wrap=True)
        self.name = QLineEdit(bearing.name if bearing else "", placeholderText="Optional")
        self.keep = QCheckBox("Keep it in my catalogue")
        self.name.textEdited.connect(lambda text: self.keep.setChecked(bool(text.strip())))
        form = Form()
        form.add("Name", self.name, self.keep)
        self.notice = InlineError("notice")
        self.body.addWidget(self.tabs)
        self.body.addWidget(self._preview)
        self.body.addWidget(self.notice)
        self.body.addLayout(form)
        self.import_button = button("Import a catalogue…", self._import)
        self.buttons.addButton(self.import_button, QDialogButtonBox.ButtonRole.ResetRole)
        if self._is_users_own():
            self.buttons.addButton(button("Remove from catalogue", self._forget), QDialogButtonBox.ButtonRole.ResetRole)
        for field in (*self.geometry_fields, *self.order_fields, *self.size_fields):
            field.textChanged.connect(self._show_orders)
        self.family.chosen.connect(self._show_orders)
        self.tabs.currentChanged.connect(self._show_orders)
        self._show_orders()
        self._pages[self.tabs.currentIndex()][1][0].setFocus()

    def accept(self) -> None:
        try:
            self.bearing = self._typed()
            if self.keep.isChecked() and not self.bearing.is_estimate:
                save_user_bearing(self.bearing)
        except SpallscopeError as error:
            self.error.say(error)
        else:
            super().accept()

    def _add_page(
        self,
        title: str,
        rows: Rows,
        known: Geometry | Orders | None,
        family: Choice | None = None,
    ) -> list[QLineEdit]:
        page = QWidget()
        form = Form(page)
        form.setContentsMargins(0, 10, 0, 0)
        if family:
            form.add("Family", family)
        fields = [QLineEdit(number_text(value)) for value in (astuple(known) if known else [None] * len(rows))]
        for (name, unit), field in zip(rows, fields, strict=True):
            label = Label(unit, "muted")
            label.setMinimumWidth(max(self.fontMetrics().horizontalAdvance(each) for _, each in rows))
            form.add(name, field, label)
        form.setRowStretch(form.rowCount(), 1)
        self.tabs.addTab(page, title)
        return fields

    def _typed(self) -> Bearing:
        rows, fields = self._pages[self.tabs.currentIndex()]
        values = []
        for (name, unit), field in zip(rows, fields, strict=True):
            value = parse_number(field.text().replace(",", "."), f'"{name}"')  # none of them reaches a thousand
            if value is None and unit != "°":
                raise InputError(f'Fill in "{name}".')
            values.append(value or 0.0)
        name = self.name.text().strip()
        if rows is SIZE:
            return estimate(of_size(self.family.value, values[0], values[1]))
        if rows is ORDERS:
            bearing = Bearing(Orders(*values), name)
        elif values[0].is_integer():
            bearing = Bearing.from_geometry(Geometry(int(values[0]), *values[1:]), name)
        else:
            raise InputError("The number of rolling elements must be a whole number.")
        original = self._original
        if original is None:
            return bearing
        same = orders_words(original.orders) == orders_words(bearing.orders)
        if original.is_estimate:
            if same and name != original.name:
                raise InputError("These figures are an estimate: give the real ones to keep it under your own name.")
            first, typed = original.candidates[0], bearing.geometry
            if not same and typed and astuple(typed)[1:] == astuple(first)[1:]:
                return original.fitted(typed.elements)  # the sizes are an estimate still
            return original if same else bearing
        if name == original.name and not self.keep.isChecked():
            # Other numbers under the old name would misname the bearing in the report.
            return original if same else Bearing(bearing.orders, "", bearing.geometry)
        return bearing

    def _show_orders(self) -> None:
        self.error.say()
        try:
            bearing = self._typed()
        except InputError:
            bearing = None
        rows = self._pages[self.tabs.currentIndex()][0]
        self._preview.setText(bearing_words(bearing) if bearing else HINTS[rows])
        doubled = bearing and bearing.orders.bsf_is_doubled
        self.notice.say(doubled and "This BSF is twice the spin rate, as some makers print it, and is taken as such.")
        for widget in (self.name, self.keep):
            widget.setEnabled(rows is not SIZE)

    def _import(self) -> None:
        from spallscope_gui.dialogs.bearing_import import import_bearings_dialog  # the readers are slow to load

        if dialog := import_bearings_dialog(self):
            dialog.accepted.connect(self.reject)

    def _is_users_own(self) -> bool:
        try:
            return self._original in user_bearings()
        except SpallscopeError as error:
            self.error.say(error)
            return False

    def _forget(self) -> None:
        assert self._original is not None
        try:
            remove_user_bearing(self._original.name)
        except SpallscopeError as error:
            self.error.say(error)
        else:
            self.reject()
