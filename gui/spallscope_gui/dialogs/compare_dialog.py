"""Choosing any recording of the project to overlay."""

from __future__ import annotations

from collections.abc import Iterable

from PySide6.QtCore import QSortFilterProxyModel, QStringListModel, Qt
from PySide6.QtWidgets import QLineEdit, QListView, QWidget

from spallscope.project.records import Item
from spallscope_gui.dialogs.dialog import Dialog


class CompareDialog(Dialog):
    def __init__(self, items: Iterable[Item], parent: QWidget) -> None:
        super().__init__(parent, "Compare", "Overlay it", width_chars=96)
        self._items = list(items)
        self._matches = QSortFilterProxyModel(self)
        self._matches.setFilterCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self._matches.setSourceModel(QStringListModel(list(map(_words, self._items)), self))
        self.filter = QLineEdit(placeholderText="Filter by name, point or verdict", clearButtonEnabled=True)
        self.list = QListView(uniformItemSizes=True, spacing=2)
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setModel(self._matches)
        self.body.addWidget(self.filter)
        self.body.addWidget(self.list)
        self.filter.textChanged.connect(self._narrow)
        self.list.doubleClicked.connect(self.accept)
        self._narrow("")

    @property
    def chosen(self) -> Item:
        return self._items[self._matches.mapToSource(self.list.currentIndex()).row()]

    def _narrow(self, text: str) -> None:
        self._matches.setFilterFixedString(text)
        self.list.setCurrentIndex(self._matches.index(0, 0))
        self.accept_button.setEnabled(self._matches.rowCount() > 0)


def _words(item: Item) -> str:
    where = ", ".join(filter(None, item.identity.point_key or [item.path.parent.name]))
    return f"{item.name}  –  {where}  –  {item.verdict.words if item.verdict else 'no verdict'}"
