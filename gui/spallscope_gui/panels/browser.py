"""The dataset browser: every recording with its status, worst first."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QHeaderView, QMenu, QVBoxLayout

from spallscope.findings import Status
from spallscope.project.records import Item
from spallscope_gui import theme
from spallscope_gui.panels.browser_model import COLUMNS, NAME, STATUS, BrowserModel
from spallscope_gui.panels.browser_rows import RowPainter
from spallscope_gui.panels.fields import Choice
from spallscope_gui.panels.panel import Panel
from spallscope_gui.panels.tables import MARK_ROOM, PADDING, filter_field, row_table, select_rows
from spallscope_gui.state import State
from spallscope_gui.widgets import Label, counted, icon_button

ROWS_MEASURED = 100
SORT_ARROW = 10


class Browser(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.model = BrowserModel(state)
        self._mirroring = False  # while the table is being made to match the state
        self._narrowing = False
        table = self.table = row_table("Recordings", self.model, STATUS)
        self._rows = RowPainter(self.model, table)
        table.setItemDelegate(self._rows)
        self.filter = filter_field(table)
        self.machine = Choice()
        self.machine.setAccessibleName("Machine to list")
        self.summary = Label(role="footer", wrap=True)
        self.sort_button = icon_button("sort", "Sort")
        self.sort_button.clicked.connect(self._offer_sorting)

        search = QHBoxLayout()
        search.addWidget(self.filter)
        search.addWidget(self.sort_button)
        top = self._top = QVBoxLayout()
        top.setContentsMargins(7, 7, 4, 5)
        top.setSpacing(4)
        top.addWidget(self.machine, 1)
        top.addLayout(search, 2)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(top, 0)
        layout.addWidget(table, 1)
        layout.addWidget(self.summary)

        self.machine.chosen.connect(self._choose_machine)
        table.horizontalHeader().sortIndicatorChanged.connect(self._sort)
        self.filter.textChanged.connect(self._filter)
        table.selectionModel().selectionChanged.connect(self._user_selected)
        state.selection_changed.connect(self._follow_selection)
        state.project_changed.connect(self._start_afresh)
        self.follow(state.items_changed, theme.changed)
        self.show_all_columns(False)

    @property
    def listed(self) -> list[Item]:
        return self.model.items

    def keep_to(self, machine: str | None) -> None:
        """List one machine's recordings; with None, all."""
        if machine != self.model.machine:
            self.model.machine = machine
            self._empty()
        self.invalidate()

    def show_all_columns(self, full: bool) -> None:
        table, line = self.table, self.fontMetrics().height()
        header = table.horizontalHeader()
        self._rows.two_lines = not full
        self._top.setDirection(QBoxLayout.Direction.LeftToRight if full else QBoxLayout.Direction.TopToBottom)
        table.verticalHeader().setDefaultSectionSize(line + 11 if full else 2 * line + 12)
        header.setVisible(full)
        header.setSectionResizeMode(
            NAME, QHeaderView.ResizeMode.Interactive if full else QHeaderView.ResizeMode.Stretch
        )
        for number in range(1, len(COLUMNS)):
            table.hideColumn(number)
        if full:
            self.invalidate()
        table.scrollTo(table.currentIndex())

    def refresh(self) -> None:
        table = self.table
        self._mirroring = True
        place = table.verticalScrollBar().value()
        in_sight = table.viewport().rect().intersects(table.visualRect(table.currentIndex()))
        self._offer_machines()
        moved = self.model.update()
        self._mirroring = False
        if self.model.behind:
            self.invalidate()
            return
        if moved:
            self._mirror_selection()
            table.verticalScrollBar().setValue(place)
            # During a batch the list stays put, so that the worst gather at its top.
            if in_sight and not self.state.is_diagnosing_many_files:
                table.scrollTo(table.currentIndex())
        QTimer.singleShot(1, self, self._show_filled_columns)  # a turn of its own, for very long lists
        table.viewport().update()
        self.summary.setText(self._summary())
        if self._narrowing:
            self._narrowing = False
            self._deselect_hidden()

    def neighbour(self, step: int = 1) -> int | None:
        """The id of the nearest row that is not selected, in that direction."""
        selected = {item.id for item in self.state.selected}
        items = self.model.items[::step]
        shown = self.state.view.item
        start = next((row for row, item in enumerate(items) if shown and item.id == shown.id), 0)
        return next((item.id for item in items[start:] if item.id not in selected), None)

    def step(self, direction: int) -> None:
        if neighbour := self.neighbour(direction):
            self.state.select(neighbour)

    def remove_selected(self) -> None:
        items = self.state.selected
        following = self.neighbour(1) or self.neighbour(-1)
        if self.state.remove(items):
            self.state.select(following)
            self.state.say(
                f"Removed {counted(len(items), 'recording')} from the project, not from the disk. Ctrl+Z undoes it."
            )

    def _start_afresh(self) -> None:
        self._empty()
        self.filter.clear()

    def _empty(self) -> None:
        self._mirroring = True
        self.model.clear()
        self._mirroring = False

    def _show_filled_columns(self) -> None:
        if self._rows.two_lines:
            return
        if self.table.isColumnHidden(STATUS):  # the table has only just been asked for
            self._fit_column(NAME)
        for number, column in enumerate(COLUMNS):
            if self.table.isColumnHidden(number) and any(map(column.value, self.model.items, self.model.standings)):
                self.table.showColumn(number)
                self._fit_column(number)

    def _fit_column(self, number: int) -> None:
        column, width_of = COLUMNS[number], self.fontMetrics().horizontalAdvance
        sample = self.model.items[:: len(self.model.items) // ROWS_MEASURED + 1]
        widest = max((width_of(column.text(item, self.model.standing(item))) for item in sample), default=0)
        if number == STATUS:
            cautions = (width_of(f"  {caution}") for caution in map(self.model.caution, sample) if caution)
            widest = MARK_ROOM + width_of("No verdict") + max(cautions, default=0)
        elif number < len(COLUMNS) - 1:
            widest = min(widest, 36 * width_of("n"))
        self.table.setColumnWidth(number, max(widest, width_of(column.title) + SORT_ARROW) + 2 * PADDING)

    def _summary(self) -> str:
        total, items, statuses = len(self.state.project.items), self.model.items, self.model.statuses
        shown = counted(total, "recording") if len(items) == total else f"{len(items):,} of {total:,} shown"
        words = {each: each.words if each is Status.OK else each.value for each in reversed(Status)}
        counts = [(statuses[each], text) for each, text in (*words.items(), (None, "without a verdict"))]
        parts = ", ".join(f"{count:,}\N{NO-BREAK SPACE}{text}" for count, text in counts if count)
        return f"{shown}: {parts}" if parts else shown

    def _offer_machines(self) -> None:
        names = self.state.project.machine_names
        if self.model.machine not in names or len(names) < 2:
            self.model.machine = None
        if self.machine.values[1:] != list(names):
            self.machine.offer([("All machines", None), *((name, name) for name in names)])
        self.machine.display(self.model.machine)
        self.machine.setVisible(len(names) > 1)

    def _filter(self, text: str) -> None:
        self.model.words = text.casefold().split()
        self._narrow()

    def _choose_machine(self, machine: str | None) -> None:
        self.keep_to(machine)
        self._narrow()
        shown = self.state.view.item
        if machine and not (shown and shown.identity.machine == machine) and self.model.items:
            self.state.select(self.model.items[0].id)

    def _narrow(self) -> None:
        self._narrowing = True
        self.refresh()

    def _deselect_hidden(self) -> None:
        """An edit must not reach rows that are hidden."""
        selected = [item.id for item in self.state.selected]
        visible = [item_id for item_id in selected if item_id in self.model.rows]
        if len(selected) > 1:
            self.state.select((visible or selected)[0], visible)

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        self.model.sort_by(column, descending=order is Qt.SortOrder.DescendingOrder)
        self.refresh()
        self.table.scrollToTop()

    def _offer_sorting(self) -> None:
        """Choosing the same order again reverses it."""
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for number, column in enumerate(COLUMNS[:-1]):
            active = number == self.model.sort_column
            order = (
                Qt.SortOrder.DescendingOrder if active and not self.model.descending else Qt.SortOrder.AscendingOrder
            )
            action = menu.addAction(
                column.title, partial(self.table.horizontalHeader().setSortIndicator, number, order)
            )
            action.setCheckable(True)
            action.setChecked(active)
        menu.popup(self.sort_button.mapToGlobal(self.sort_button.rect().bottomLeft()))

    def _user_selected(self) -> None:
        if self._mirroring:
            return
        spans = self.table.selectionModel().selection()
        ids = [item.id for span in spans for item in self.model.items[span.top() : span.bottom() + 1]]  # type: ignore[attr-defined]
        shown = self.state.view.item
        self._mirroring = True
        self.state.select(shown.id if shown and shown.id in ids else next(iter(ids), None), ids)
        self._mirroring = False

    def _follow_selection(self) -> None:
        self.table.viewport().update()
        if self._mirroring:
            return
        if (shown := self.state.view.item) and self.model.machine not in (None, shown.identity.machine):
            self.keep_to(shown.identity.machine or None)
        self.refresh_if_outdated()
        self._mirror_selection()
        self.table.scrollTo(self.table.currentIndex())

    def _mirror_selection(self) -> None:
        rows = self.model.rows
        self._mirroring = True
        select_rows(self.table, [rows[item.id] for item in self.state.selected if item.id in rows])
        self._mirroring = False
