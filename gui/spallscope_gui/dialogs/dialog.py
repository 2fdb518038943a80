"""What the window's small dialogs share."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QLayout,
    QLineEdit,
    QListWidget,
    QVBoxLayout,
    QWidget,
)

from spallscope_gui.widgets import InlineError

_FIELDS = QLineEdit | QComboBox | QListWidget


class Dialog(QDialog):
    """Add to `body`. It deletes itself once closed."""

    def __init__(self, parent: QWidget | None, title: str, accept_text: str, width_chars: int = 56) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.body = QVBoxLayout()
        self.body.addStrut(width_chars * self.fontMetrics().averageCharWidth())
        self.error = InlineError()
        self.buttons = QDialogButtonBox()
        self.accept_button = self.buttons.addButton(accept_text, QDialogButtonBox.ButtonRole.AcceptRole)
        self.accept_button.setProperty("role", "primary")
        self.cancel_button = self.buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(16, 16, 16, 14)
        layout.setSpacing(10)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        layout.addLayout(self.body)
        layout.addWidget(self.error)
        layout.addWidget(self.buttons)
        self.accept_button.setDefault(True)  # only once it is in the dialog does Enter come back to it

    def open(self) -> None:
        """With the cursor in the first field, unless it has been put elsewhere: Qt would start on a button."""
        fields = (each for each in self.findChildren(QWidget) if isinstance(each, _FIELDS) and each.isVisibleTo(self))
        if self.focusWidget() is None and (first := next(fields, None)):
            first.setFocus()
        super().open()
