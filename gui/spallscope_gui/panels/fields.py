"""Form fields that show one value for many recordings, and report only what the user really changed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, repeat
from typing import Any

from PySide6.QtCore import QEvent, QStringListModel, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QCompleter,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QListView,
    QPlainTextEdit,
    QWidget,
)

from spallscope_gui.widgets import Label

MIXED: Any = object()
MIXED_WORDS = "Several values"


def common(values: Iterable[Any]) -> Any:
    """The value that all share, else MIXED; None if there are none."""
    values = iter(values)
    first = next(values, None)
    return first if all(value is first or value == first for value in values) else MIXED


def number_text(value: float | None) -> str:
    return "" if value is None else f"{value:.7g}"


def show_row(row: Iterable[QWidget], shown: bool) -> None:
    for widget in row:
        widget.setVisible(shown)


def match_anywhere(completer: QCompleter) -> None:
    """Have it list whatever contains the typed text."""
    completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
    completer.setFilterMode(Qt.MatchFlag.MatchContains)
    completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
    matches = QListView()
    matches.setProperty("role", "popup")
    completer.setPopup(matches)


class Field(QLineEdit):
    """Commits on Enter and on leaving it. Escape takes the typing back."""

    committed = Signal(str)
    entered = Signal()  # after the commit that Enter makes

    def __init__(self) -> None:
        super().__init__()
        self._shown = ""
        self.setMinimumWidth(50)
        self.editingFinished.connect(self.commit)

    def display(self, text: Any, hint: str = "") -> None:
        """Typing that is under way is left alone."""
        self._shown = "" if text is MIXED else text or ""
        self.setPlaceholderText(MIXED_WORDS if text is MIXED else hint)
        if not self.isModified() and self.text() != self._shown:
            self.setText(self._shown)
            self.setCursorPosition(0)

    def commit(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.committed.emit(self.text().strip())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.isModified():
            self.setText(self._shown)
        else:
            super().keyPressEvent(event)
            if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                self.entered.emit()

    def event(self, event: QEvent) -> bool:
        """Escape belongs to the field only while there is typing to take back, and so does Undo."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            escapes = event.key() == Qt.Key.Key_Escape
            if escapes or any(map(event.matches, (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo))):
                event.setAccepted(self.isModified())
                return True
        return super().event(event)


class NameField(Field):
    """Offers the names that are already in use, so that a slip of the hand does not split a trend in two."""

    def __init__(self, names: Callable[[], Iterable[str]]) -> None:
        super().__init__()
        self._names = names
        self._offers = QStringListModel(self)
        completer = QCompleter(self._offers, self)
        match_anywhere(completer)
        self.setCompleter(completer)
        completer.activated.connect(self.committed)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() is not Qt.FocusReason.PopupFocusReason:
            self._offers.setStringList(sorted(set(self._names()) - {""}))
        super().focusInEvent(event)


class Choice(QComboBox):
    """A list of Python values. The mouse wheel scrolls the form, never the value."""

    chosen = Signal(object)

    def __init__(self, options: Sequence[tuple[str, Any]] = ()) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(4)
        self.setMaxVisibleItems(20)
        self.setPlaceholderText(MIXED_WORDS)
        self.values: list[Any] = []
        self.offer(options)
        self.activated.connect(self._choose)

    def offer(self, options: Sequence[tuple[str, Any]]) -> None:
        self.values = [value for _, value in options]
        self.clear()
        self.addItems([words for words, _ in options])
        self.setCurrentIndex(0)

    @property
    def value(self) -> Any:
        return self.values[self.currentIndex()] if self.currentIndex() >= 0 else MIXED

    def display(self, value: Any) -> None:
        self.setCurrentIndex(self.values.index(value) if value in self.values else -1)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _choose(self, index: int) -> None:
        self.chosen.emit(self.values[index])


class Form(QGridLayout):
    """Rows of a name and its fields."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setContentsMargins(0, 0, 0, 0)
        self.setHorizontalSpacing(8)
        self.setVerticalSpacing(4)
        self.setColumnStretch(1, 1)

    def add(
        self, name: str, field: QWidget, *beside: QWidget, tip: str = "", shares: Sequence[int] = (1,)
    ) -> list[QWidget]:
        """Returns the row's widgets, for hiding them together. Spare width goes to the fields by `shares`."""
        label = Label(name, "muted")
        label.setBuddy(field)
        field.setAccessibleName(name)
        for widget in (label, field):
            widget.setToolTip(tip)
        line = QHBoxLayout()
        line.setSpacing(5)
        for widget, share in zip((field, *beside), chain(shares, repeat(0)), strict=False):
            line.addWidget(widget, share)
        row = self.rowCount()
        if isinstance(field, QPlainTextEdit):  # beside its first line
            label.setAlignment(Qt.AlignmentFlag.AlignTop)
            label.setContentsMargins(0, 7, 0, 0)
        self.addWidget(label, row, 0)
        self.addLayout(line, row, 1)
        return [label, field, *beside]

    def add_wide(self, widget: QWidget) -> None:
        self.addWidget(widget, self.rowCount(), 0, 1, 2)
