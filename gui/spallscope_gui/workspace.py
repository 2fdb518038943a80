"""The room beside the verdict. It holds the list and the plots, the list as a full table, or the overview."""

from __future__ import annotations

from enum import StrEnum

from PySide6.QtCore import QByteArray, Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabWidget, QWidget

from spallscope_gui.adding import ADD
from spallscope_gui.panels.browser import Browser
from spallscope_gui.panels.overview.panel import Overview
from spallscope_gui.panels.registry import TAB_TIPS, TABS, LazyPanel
from spallscope_gui.state import State
from spallscope_gui.widgets import on_card

GAP = 6
LIST_WIDTH, SIDE_WIDTH = 270, 336


class Page(StrEnum):
    OVERVIEW = "Overview"
    PLOTS = "Plots"
    TABLE = "Table"


class Workspace(QSplitter):
    page_changed = Signal()

    def __init__(self, state: State, side: QWidget) -> None:
        super().__init__(handleWidth=GAP, childrenCollapsible=False)
        self._state = state
        self.page = Page.PLOTS
        self._first_fill = True
        self.browser, self.overview, self.tabs = Browser(state), Overview(state), QTabWidget()
        self._lazy = {title: LazyPanel(state, home) for title, home in TABS.items()}
        for title, panel in self._lazy.items():
            self.tabs.setTabToolTip(self.tabs.addTab(panel, title), TAB_TIPS[title])
        self._plots = on_card(self.tabs)
        self._recordings = QSplitter(handleWidth=GAP, childrenCollapsible=False)
        self._recordings.addWidget(on_card(self.browser))
        self._recordings.addWidget(self._plots)
        self._recordings.setStretchFactor(1, 1)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._recordings)
        self._pages.addWidget(on_card(self.overview))
        self.addWidget(self._pages)
        self.addWidget(side)
        self.setStretchFactor(0, 1)
        state.tab_requested.connect(self.show_tab)
        state.project_changed.connect(self._start_afresh)
        state.items_changed.connect(self._choose_first_page)
        self.overview.opened.connect(self._open)
        self.browser.table.doubleClicked.connect(lambda: self.show_page(Page.PLOTS))

    @property
    def listing(self) -> Browser | Overview:
        """Whichever of the two lists the recordings now."""
        return self.overview if self.page is Page.OVERVIEW else self.browser

    def panel(self, title: str) -> QWidget:
        """A tab's panel, which is built now if it has not been shown yet."""
        return self._lazy[title].panel()

    def show_tab(self, title: str) -> None:
        self.panel(title)
        self.tabs.setCurrentWidget(self._lazy[title])
        self.show_page(Page.PLOTS)

    def show_page(self, page: Page) -> None:
        before, self.page = self.page, page
        if page is not before:
            if before is Page.OVERVIEW:
                item = self._state.view.item
                self.browser.keep_to(item.identity.machine or None if item and page is Page.PLOTS else None)
            self._plots.setHidden(page is Page.TABLE)
            if Page.TABLE in (before, page):
                self.browser.show_all_columns(page is Page.TABLE)
            self._pages.setCurrentIndex(page is Page.OVERVIEW)
            self.listing.table.setFocus()
        self.page_changed.emit()

    def reset_layout(self) -> None:
        width = self.window().width() - SIDE_WIDTH - 3 * GAP
        self.setSizes([width, SIDE_WIDTH])
        self._recordings.setSizes([LIST_WIDTH, width - LIST_WIDTH - GAP])

    def save_layout(self) -> None:
        for name, splitter in self._splitters().items():
            self._state.settings.setValue(name, splitter.saveState())

    def restore_layout(self) -> None:
        self.reset_layout()
        for name, splitter in self._splitters().items():
            if isinstance(saved := self._state.settings.value(name), QByteArray):
                splitter.restoreState(saved)

    def _start_afresh(self) -> None:
        self._first_fill = True
        if not self._state.project.items:  # a first recording should be met by its plots
            self.tabs.setCurrentIndex(0)
        self.show_page(Page.PLOTS)

    def _choose_first_page(self) -> None:
        """A project opens on the overview if it is a plant, or follows several points of a machine over time."""
        project = self._state.project
        if self._first_fill and project.items:
            names = project.machine_names
            points = [len(each.readings) for row in project.overview() if row.name for each in row.points]
            is_plant = len(names) > 1 or sum(readings > 1 for readings in points) > 1
            self._first_fill = not is_plant and self._state.worker.is_running(ADD)
            if is_plant:
                self.show_page(Page.OVERVIEW)

    def _splitters(self) -> dict[str, QSplitter]:
        return {"layout/workspace": self, "layout/recordings": self._recordings}

    def _open(self, tab: str) -> None:
        """What was selected in the overview was a whole machine or point, and the plots are of one reading."""
        if item := self._state.view.item:
            self._state.select(item.id)
            self.tabs.setCurrentWidget(self._lazy[tab])  # it builds itself without a stall
            self.show_page(Page.PLOTS)
