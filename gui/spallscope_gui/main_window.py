"""The window: the overview or the recordings and their plots, with the verdict and its set-up on the right."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QPoint, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QMainWindow,
    QScrollArea,
    QSizePolicy,
    QStackedWidget,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from spallscope_gui.bars import Banner, JobBar
from spallscope_gui.channels import follow_worst_channel
from spallscope_gui.commands import Commands, reveal
from spallscope_gui.menus import Menus
from spallscope_gui.panels.details import IdentityPanel, NotesPanel
from spallscope_gui.panels.registry import CARD, LazyPanel
from spallscope_gui.panels.setup import SetupPanel
from spallscope_gui.panels.welcome import Welcome
from spallscope_gui.state import State
from spallscope_gui.widgets import ElidedLabel, Label, counted, on_card
from spallscope_gui.workspace import GAP, Page, Workspace

FIRST_SIZE = (1366, 768)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        state = self.state = State(self)
        self.commands = Commands(state, self)
        self.banner, self.file_banner = Banner(), Banner()
        self.job_bar = JobBar(state.worker)
        self.setup, self.identity, self.notes = SetupPanel(state), IdentityPanel(state), NotesPanel(state)
        self.card = LazyPanel(state, CARD)
        self._selection_count = Label(role="badge")
        self._project_name = ElidedLabel(role="muted")
        self._simulated = Label("Simulated data", "badge")
        self._file_trouble = ""
        self.workspace = Workspace(state, self._side_column())
        self.browser, self.overview, self.tabs = self.workspace.browser, self.workspace.overview, self.workspace.tabs
        self.setStatusBar(self.job_bar)
        self.menus = Menus(self, state, self.commands, self.workspace, self.job_bar)
        self.setCentralWidget(self._lay_out())
        self.setAcceptDrops(True)
        self._connect()
        self._restore_layout()
        self._show_project()
        self._show_items()
        self._show_selection()

    def panel(self, title: str) -> QWidget:
        return self.workspace.panel(title)

    def show_tab(self, title: str) -> None:
        self.workspace.show_tab(title)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            self._copy_only(event)

    def dropEvent(self, event: QDropEvent) -> None:
        self._copy_only(event)
        self.commands.adder.open_paths(
            [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        )

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.state.check_files()  # the user may be back from moving or rewriting some
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.isVisible() and self.state.project.path is None and self.state.project.items:
            self.commands.save_as()  # the user's own folder could not keep it
        self.state.settings.setValue("layout/window", self.saveGeometry())
        if self._pages.currentWidget() is self.workspace:
            self.workspace.save_layout()
        self.commands.watcher.suspend()
        self.hide()  # a job may need a moment to notice
        self.commands.session.close()
        event.accept()

    @staticmethod
    def _copy_only(event: QDropEvent) -> None:
        """Accepting a move would let the file manager delete the recording."""
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def _side_column(self) -> QWidget:
        verdict = QWidget()
        inset = QVBoxLayout(verdict)
        inset.setContentsMargins(8, 6, 8, 6)
        inset.addWidget(self.card)
        self.forms = QTabWidget()
        for title, form in (("Set-up", self.setup), ("Identity", self.identity), ("Label, notes", self.notes)):
            self.forms.addTab(form, title)
        self._selection_count.setToolTip("What you type here applies to all of them.")
        self.forms.setCornerWidget(_inset(self._selection_count))
        # The forms take the height that they need, so that no field is ever out of view, and the card has the rest.
        column = QWidget()
        side = QVBoxLayout(column)
        side.setContentsMargins(0, 0, 0, 0)
        side.setSpacing(GAP)
        side.addWidget(on_card(_scrolling(verdict)), 1)
        side.addWidget(on_card(self.forms))
        column.setMinimumWidth(300)
        return column

    def _lay_out(self) -> QWidget:
        self.welcome = Welcome(self.state, self.commands)
        self._pages = QStackedWidget()
        self._pages.addWidget(on_card(self.welcome))
        self._pages.addWidget(self.workspace)
        central = QWidget()
        layout = QVBoxLayout(central)
        layout.setContentsMargins(GAP, 2, GAP, 0)
        layout.setSpacing(GAP)
        layout.addLayout(self._top_line())
        layout.addWidget(self.banner)
        layout.addWidget(self.file_banner)
        layout.addWidget(self._pages, 1)
        return central

    def _top_line(self) -> QHBoxLayout:
        """In a narrow window the tools give way, and the word that the data are simulated stays."""
        self._project_name.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._project_name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        line = QHBoxLayout()
        line.addWidget(self.menus.tool_bar)
        line.addWidget(self._project_name, 1)
        line.addWidget(self._simulated, alignment=Qt.AlignmentFlag.AlignVCenter)
        return line

    def _connect(self) -> None:
        state, commands = self.state, self.commands
        state.said.connect(self.job_bar.say)
        state.warned.connect(self.banner.say)
        state.storage_failed.connect(lambda text: self.banner.say(text, "Save a copy…", commands.save_as))
        state.written.connect(
            lambda path: self.banner.say(f"Saved {path}", "Open it", partial(reveal, path), good=True)
        )
        state.items_changed.connect(self._show_items)
        state.items_changed.connect(self._follow_worst_channel, Qt.ConnectionType.QueuedConnection)
        state.selection_changed.connect(self._show_selection)
        for signal in (state.project_changed, commands.session.renamed):
            signal.connect(self._show_project)
        commands.adder.bare_file_added.connect(self._ask_for_setup)
        commands.watcher.changed.connect(self._show_watching)
        state.damaged.connect(self._offer_backup)
        for table in (self.browser.table, self.overview.table):
            table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            table.customContextMenuRequested.connect(self._offer_recording_menu)

    def _offer_recording_menu(self, place: QPoint) -> None:
        self.menus.context_menu.popup(self.workspace.listing.table.viewport().mapToGlobal(place))

    def _offer_backup(self, path: Path, backup: Path) -> None:
        restore = partial(self.commands.session.restore, path, backup)
        self.banner.say(f"{path.name} is damaged. Its last good copy is of {backup.stem}.", "Restore it", restore)

    def _restore_layout(self) -> None:
        saved = self.state.settings.value("layout/window")
        if not (isinstance(saved, QByteArray) and self.restoreGeometry(saved)):
            room = self.screen().availableSize()
            self.resize(*FIRST_SIZE)
            if room.width() <= FIRST_SIZE[0] + 100:
                self.setWindowState(Qt.WindowState.WindowMaximized)
        self.workspace.restore_layout()

    def _ask_for_setup(self) -> None:
        self.workspace.show_page(Page.PLOTS)
        self.forms.setCurrentIndex(0)
        self.setup.ask_for_what_is_missing()

    def _show_project(self) -> None:
        project = self.state.project
        self.banner.say()
        self.job_bar.say()
        self._file_trouble = ""
        self.file_banner.say()
        self.setWindowTitle(
            f"{project.name}{' (read-only)' if project.read_only else ''} – Spallscope"
            if project.path
            else "Spallscope"
        )
        if project.simulated:
            self._project_name.setText("Your own files will open in a project of their own.")
        elif project.path and self.commands.session.is_untitled:
            self._project_name.setText("Untitled project, saved as you work. Ctrl+S gives it a name.")
        else:
            self._project_name.setText(str(project.path or ""))

    def _show_items(self) -> None:
        items = self.state.project.items.values()
        if bool(items) != (self._pages.currentWidget() is self.workspace):
            self._pages.setCurrentIndex(1 if items else 0)
            self.workspace.listing.table.setFocus()
        simulated = sum([item.simulated for item in items])
        self._simulated.setText("Simulated data" if simulated == len(items) else "Partly simulated")
        self._simulated.setVisible(simulated > 0)
        missing = sum([item.on_disk is None for item in items])  # not those that were overwritten
        trouble = f"{counted(missing, 'recording')} cannot be found. Earlier results stay readable." if missing else ""
        if trouble != self._file_trouble:  # a banner that was dismissed stays so
            self._file_trouble = trouble
            self.file_banner.say(trouble, "Find in a folder…", self.commands.relink)

    def _follow_worst_channel(self) -> None:
        follow_worst_channel(self.state)

    def _show_selection(self) -> None:
        count = len(self.state.selected)
        self._selection_count.setText(f"All {count:,}")
        self._selection_count.setVisible(count > 1)

    def _show_watching(self) -> None:
        folder = self.commands.watcher.folder
        self.job_bar.watching.setText(f"Watching {folder.name}" if folder else "")


def _scrolling(widget: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(widget)
    return area


def _inset(widget: QWidget) -> QWidget:
    holder = QWidget()
    layout = QHBoxLayout(holder)
    layout.setContentsMargins(0, 3, 8, 4)
    layout.addWidget(widget)
    return holder
