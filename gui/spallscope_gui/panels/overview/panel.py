"""The overview: which machines need someone today."""

from __future__ import annotations

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QVBoxLayout

from spallscope.findings import Status
from spallscope.project.records import Item
from spallscope_gui import theme
from spallscope_gui.adding import ADD
from spallscope_gui.panels.overview.model import CHANGE, DATE, FINDING, NAME, STATUS, OverviewModel
from spallscope_gui.panels.overview.painter import OverviewPainter, text_start
from spallscope_gui.panels.overview.rows import Key, Row
from spallscope_gui.panels.panel import Panel
from spallscope_gui.panels.tables import PADDING, TEXT, filter_field, row_table, select_rows
from spallscope_gui.state import State
from spallscope_gui.status_marks import StatusBadge
from spallscope_gui.widgets import ElidedLabel, Label, button, counted

UNFOLDED_UP_TO = 12  # rows: a plant this small starts with its points on show
WIDTHS = {NAME: 34, STATUS: 13, CHANGE: 22, DATE: 20}  # in digits; the finding has the rest


class Overview(Panel):
    opened = Signal(str)  # the tab on which to show what is selected

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.model = OverviewModel(state)
        self._chosen: list[Key] = []  # the rows that the state's selection came from
        self._mirroring = False  # while one of the table and the state is being made to match the other
        self._fresh = True
        self.table = row_table("Machines", self.model, STATUS)
        self.table.setItemDelegate(OverviewPainter(self.model, self.table))
        self.filter = filter_field(self.table)
        self.title = Label(role="title")
        self.badges = {status: StatusBadge() for status in reversed(Status)}
        self.unnamed_badge = StatusBadge()
        self.hint = ElidedLabel(role="muted")
        self.open_buttons = [
            button("Plots", lambda: self.opened.emit("Signal")),
            button("Trend", lambda: self.opened.emit("Trend")),
        ]
        self._lay_out()
        self.table.horizontalHeader().sortIndicatorChanged.connect(self._sort)
        self.filter.textChanged.connect(self._filter)
        self.table.selectionModel().selectionChanged.connect(self._user_selected)
        self.table.clicked.connect(self._user_selected)  # the row may have been lit for one of its readings alone
        self.table.doubleClicked.connect(self._open)
        for watched in (self.table, self.table.viewport()):
            watched.installEventFilter(self)
        state.selection_changed.connect(self._follow_selection)
        state.project_changed.connect(self._start_afresh)
        self.follow(state.items_changed, theme.changed)

    @property
    def listed(self) -> list[Item]:
        return [item for row in self.model.machines for item in row.items]

    def refresh(self) -> None:
        model, table = self.model, self.table
        if self._fresh and self.state.project.items:
            self._fresh = self.state.worker.is_running(ADD)
            machines = self.state.project.overview()
            is_small = sum(1 + len(each.points) for each in machines) <= UNFOLDED_UP_TO
            model.unfolded = {(each.name,) for each in machines if is_small}
        place = table.verticalScrollBar().value()
        self._mirroring = True
        model.update()
        self._mirroring = False
        self._mirror_selection()
        table.verticalScrollBar().setValue(place)
        table.viewport().update()
        self._show_summary()

    def step(self, direction: int) -> None:
        if 0 <= (place := self.table.currentIndex().row() + direction) < len(self.model.rows):
            self.table.setCurrentIndex(self.model.index(place, NAME))

    def unfold(self, row: Row, unfolded: bool) -> None:
        if row.unfolds:
            self._fresh = False
            self.model.unfolded = self.model.unfolded | {row.key} if unfolded else self.model.unfolded - {row.key}
            self.refresh()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """What makes the table a tree: the arrows, on screen and on the keyboard."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            return self._key_pressed(event.key())
        presses = QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick
        if isinstance(event, QMouseEvent) and event.type() in presses and watched is not self.table:
            index = self.table.indexAt(event.position().toPoint())
            row = self.model.rows[index.row()] if index.isValid() else None
            if row and row.unfolds and event.position().x() < text_start(row):
                self.unfold(row, row.key not in self.model.unfolded)
                return True
        return False

    def _key_pressed(self, key: int) -> bool:
        if (row := self._current()) is None:
            return False
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open()
        elif key == Qt.Key.Key_Left and row.key not in self.model.unfolded and row.depth:
            self.table.setCurrentIndex(self.model.index(self.model.places[row.key[:-1]], NAME))
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.unfold(row, key == Qt.Key.Key_Right)
        else:
            return False
        return True

    def _lay_out(self) -> None:
        header, metrics = self.table.horizontalHeader(), self.fontMetrics()
        self.table.verticalHeader().setDefaultSectionSize(metrics.height() + 15)
        header.setDefaultAlignment(TEXT)
        header.setSectionResizeMode(FINDING, QHeaderView.ResizeMode.Stretch)
        for column, digits in WIDTHS.items():
            self.table.setColumnWidth(column, metrics.horizontalAdvance("0" * digits) + PADDING)
        self.filter.setMaximumWidth(240)
        top, bottom = QHBoxLayout(), QHBoxLayout()
        top.setContentsMargins(10, 8, 8, 6)
        top.addWidget(self.title)
        top.addSpacing(6)
        for badge in (*self.badges.values(), self.unnamed_badge):
            top.addWidget(badge, alignment=Qt.AlignmentFlag.AlignVCenter)
        top.addStretch()
        top.addWidget(self.filter)
        bottom.setContentsMargins(10, 6, 8, 6)
        bottom.addWidget(self.hint, 1)
        for each in self.open_buttons:
            bottom.addWidget(each)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for line in (top, bottom):
            line.setSpacing(6)
        layout.setSpacing(0)
        layout.addLayout(top)
        layout.addWidget(self.table, 1)
        layout.addLayout(bottom)

    def _show_summary(self) -> None:
        statuses = self.model.statuses
        self.title.setText(counted(statuses.total(), "machine") if statuses else "No machines yet")
        for status, badge in self.badges.items():
            badge.say(f"{statuses[status]:,} {status.words}" if statuses[status] else "", status)
        unnamed = self.model.unnamed_status or Status.OK
        self.unnamed_badge.say(f"Unassigned: {unnamed.words}" * (unnamed.rank >= Status.WATCH.rank), unnamed)
        if not self.model.rows:
            hint = "The filter hides every machine."
        elif self.state.project.unplaced:
            hint = "To put recordings on a machine, select them and choose or describe it under Set-up."
        else:
            hint = "Double-click a machine for the plots of its worst reading, or a point for its trend."
        self.hint.setText(hint)

    def _current(self) -> Row | None:
        index = self.table.currentIndex()
        return self.model.rows[index.row()] if index.isValid() else None

    def _open(self) -> None:
        if row := self._current():
            self.opened.emit(row.tab)

    def _start_afresh(self) -> None:
        self._fresh, self._chosen, self.model.unfolded = True, [], set()
        self._mirroring = True
        self.model.clear()
        self._mirroring = False
        self.filter.clear()

    def _filter(self, text: str) -> None:
        self.model.words = text.casefold().split()
        self.refresh()
        if len(self._chosen) > 1:  # an edit must not reach rows that the filter hides
            self._user_selected()

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        self.model.sort_column, self.model.descending = column, order is Qt.SortOrder.DescendingOrder
        self.refresh()
        self.table.scrollToTop()

    def _user_selected(self) -> None:
        """A machine or a point stands for all its readings, with the one that its status rests on shown."""
        if self._mirroring:
            return
        spans = self.table.selectionModel().selection()
        rows = [row for span in spans for row in self.model.rows[span.top() : span.bottom() + 1]]  # type: ignore[attr-defined]
        self._chosen, self._mirroring = [row.key for row in rows], True
        self.state.select(rows[0].item.id if rows else None, [item.id for row in rows for item in row.items])
        self._mirroring = False
        self._enable_buttons()

    def _follow_selection(self) -> None:
        if not self._mirroring:
            self._chosen = []
            if self.isVisible():
                self._mirror_selection()
                self.table.scrollTo(self.table.currentIndex())
            else:
                self.invalidate()

    def _mirror_selection(self) -> None:
        """Rows that have been renamed or chosen elsewhere are found by the selected readings."""
        places = [place for key in self._chosen if (place := self.model.nearest(key)) is not None]
        places = places or self.model.places_of(self.state.selected)
        self._mirroring = True
        select_rows(self.table, list(dict.fromkeys(places)))
        self._mirroring = False
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        for each in self.open_buttons:
            each.setEnabled(self.state.view.item is not None)
