"""A bearing that is not in the catalogue, from its geometry or its orders."""

from __future__ import annotations

from dataclasses import astuple

from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QLineEdit, QTabWidget, QWidget

from spallscope.bearing import Bearing, Geometry, Orders
from spallscope.catalogue import remove_user_bearing, save_user_bearing, user_bearings
from spallscope.errors import InputError, SpallscopeError
from spallscope_gui.dialogs.dialog import Dialog
from spallscope_gui.panels.fields import Form, number_text
from spallscope_gui.widgets import Label, button, parse_number
from spallscope_gui.wording import orders_words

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


class BearingDialog(Dialog):
    """Once accepted, `bearing` holds what was given."""

    def __init__(self, bearing: Bearing | None, parent: QWidget) -> None:
        super().__init__(parent, "Bearing", "Use this bearing")
        self.bearing = self._original = bearing
        self.tabs = QTabWidget()
        self.geometry_fields = self._add_page("Geometry", GEOMETRY, bearing.geometry if bearing else None)
        self.order_fields = self._add_page("Orders", ORDERS, bearing.orders if bearing else None)
        self.geometry_fields[-1].setPlaceholderText("0 for a radial bearing")
        self.tabs.setCurrentIndex(1 if bearing and not bearing.geometry else 0)
        self._preview = Label(role="muted")
        self.name = QLineEdit(bearing.name if bearing else "", placeholderText="Optional")
        self.keep = QCheckBox("Keep it in my catalogue")
        self.name.textEdited.connect(lambda text: self.keep.setChecked(bool(text.strip())))
        form = Form()
        form.add("Name", self.name, self.keep)
        self.body.addWidget(self.tabs)
        self.body.addWidget(self._preview)
        self.body.addLayout(form)
        if self._is_users_own():
            self.buttons.addButton(button("Remove from catalogue", self._forget), QDialogButtonBox.ButtonRole.ResetRole)
        for field in (*self.geometry_fields, *self.order_fields):
            field.textChanged.connect(self._show_orders)
        self.tabs.currentChanged.connect(self._show_orders)
        self._show_orders()
        (self.order_fields if self.tabs.currentIndex() else self.geometry_fields)[0].setFocus()

    def accept(self) -> None:
        try:
            self.bearing = self._typed()
            if self.keep.isChecked():
                save_user_bearing(self.bearing)
        except SpallscopeError as error:
            self.error.say(error)
        else:
            super().accept()

    def _add_page(
        self, title: str, rows: tuple[tuple[str, str], ...], known: Geometry | Orders | None
    ) -> list[QLineEdit]:
        page = QWidget()
        form = Form(page)
        form.setContentsMargins(0, 10, 0, 0)
        fields = [QLineEdit(number_text(value)) for value in (astuple(known) if known else [None] * len(rows))]
        for (name, unit), field in zip(rows, fields, strict=True):
            label = Label(unit, "muted")
            label.setMinimumWidth(max(self.fontMetrics().horizontalAdvance(each) for _, each in rows))
            form.add(name, field, label)
        self.tabs.addTab(page, title)
        return fields

    def _typed(self) -> Bearing:
        by_orders = self.tabs.currentIndex() == 1
        rows, fields = (ORDERS, self.order_fields) if by_orders else (GEOMETRY, self.geometry_fields)
        values = []
        for (name, unit), field in zip(rows, fields, strict=True):
            value = parse_number(field.text().replace(",", "."), f'"{name}"')  # none of them reaches a thousand
            if value is None and unit != "°":
                raise InputError(f'Fill in "{name}".')
            values.append(value or 0.0)
        name = self.name.text().strip()
        if by_orders:
            bearing = Bearing(Orders(*values), name)
        elif values[0].is_integer():
            bearing = Bearing.from_geometry(Geometry(int(values[0]), *values[1:]), name)
        else:
            raise InputError("The number of rolling elements must be a whole number.")
        original = self._original
        if original and name == original.name and not self.keep.isChecked():
            same = orders_words(original.orders) == orders_words(bearing.orders)
            # Other numbers under the old name would misname the bearing in the report.
            return original if same else Bearing(bearing.orders, "", bearing.geometry)
        return bearing

    def _show_orders(self) -> None:
        self.error.say()
        try:
            self._preview.setText(orders_words(self._typed().orders))
        except InputError:
            self._preview.setText("With the inner ring turning, as makers list them.")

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
