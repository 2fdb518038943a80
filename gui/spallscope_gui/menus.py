"""The menus, the tool bar and their shortcuts."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QToolBar, QToolButton

from spallscope.condition import LABELS
from spallscope_gui import crash, theme
from spallscope_gui.bars import JobBar
from spallscope_gui.commands import Commands, reveal
from spallscope_gui.dialogs import manual
from spallscope_gui.panels.registry import TABS
from spallscope_gui.state import State
from spallscope_gui.widgets import icon_button, plain_tooltip
from spallscope_gui.workspace import Page, Workspace

if TYPE_CHECKING:
    from spallscope_gui.panels.methods.tabs import ClusteringTab


class Menus(QObject):
    def __init__(
        self, window: QMainWindow, state: State, commands: Commands, workspace: Workspace, job_bar: JobBar
    ) -> None:
        super().__init__(window)
        self._window, self._state, self._commands = window, state, commands
        self._workspace, self._job_bar = workspace, job_bar
        self._conditions: list[tuple[QAction, Callable[[], object]]] = []
        self.actions: dict[str, QAction] = {}  # by their words
        bar = window.menuBar()
        self._fill_file(bar.addMenu("&File"))
        self._fill_edit(bar.addMenu("&Edit"))
        self.context_menu = bar.addMenu("&Recording")
        self._fill_recording(self.context_menu)
        self._fill_machine(bar.addMenu("&Machine"))
        self._fill_view(bar.addMenu("&View"))
        self._fill_help(bar.addMenu("&Help"))
        self.tool_bar = self._tool_bar()
        for signal in (state.items_changed, state.selection_changed, state.said, self._commands.watcher.changed):
            signal.connect(self._update)
        workspace.page_changed.connect(self._update)
        self._update()

    def _add(
        self,
        menu: QMenu,
        text: str,
        run: Callable[[], object],
        keys: str = "",
        when: Callable[[], object] | None = None,
    ) -> QAction:
        action = menu.addAction(text)
        action.setShortcuts(QKeySequence.listFromString(keys))
        action.triggered.connect(lambda: run())
        self.actions[text.replace("&", "").removesuffix("…")] = action
        if when:
            self._conditions.append((action, when))
        return action

    def _any(self) -> bool:
        return bool(self._state.project.items)

    def _selection(self) -> bool:
        return self._state.view.item is not None

    def _fill_file(self, menu: QMenu) -> None:
        commands = self._commands
        self._add(menu, "&Add files…", commands.add_files, "Ctrl+O")
        self._add(menu, "Add &folder…", commands.add_folder, "Ctrl+Shift+O")
        self._add(menu, "&Watch folder…", commands.toggle_watching).setCheckable(True)
        menu.addSeparator()
        self._add(menu, "&New project", commands.session.start_new, "Ctrl+N")
        self._add(menu, "&Open project…", commands.open_project, "Ctrl+Alt+O")
        self.recent_menu = menu.addMenu("&Recent projects")
        self.recent_menu.setToolTipsVisible(True)
        self.recent_menu.aboutToShow.connect(self._list_recent)
        self._add(menu, "&Save project", commands.save, "Ctrl+S")
        self._add(menu, "Sa&ve project as…", commands.save_as, "Ctrl+Shift+S")
        self._add(menu, "Find &missing recordings…", commands.relink, when=self._any)
        menu.addSeparator()
        self._add(menu, "Re&port on all listed…", lambda: self._with_listed(commands.report), "Ctrl+Shift+P", self._any)
        self._add(menu, "&Export results…", lambda: self._with_listed(commands.export_csv), "Ctrl+E", self._any)
        menu.addSeparator()
        self._add(menu, "&Quit", self._window.close, "Ctrl+Q")

    def _fill_edit(self, menu: QMenu) -> None:
        state, workspace = self._state, self._workspace
        self._add(menu, "&Undo", state.undo, "Ctrl+Z", lambda: state.project.undo_text)
        self._add(menu, "&Redo", state.redo, "Ctrl+Y; Ctrl+Shift+Z", lambda: state.project.redo_text)
        menu.addSeparator()
        self._add(menu, "Select &all", lambda: workspace.listing.table.selectAll(), "Ctrl+A", self._any)
        self._add(menu, "&Filter", lambda: workspace.listing.filter.setFocus(), "Ctrl+F", self._any)
        menu.addSeparator()
        self._add(menu, "&Diagnose all", state.diagnose_all, "F5", self._any)
        cancel = self._add(menu, "&Cancel the running job", self._job_bar.cancel, "Esc")
        cancel.setEnabled(False)  # so that Escape is free for others while nothing runs
        self._job_bar.cancellable.connect(cancel.setEnabled)

    def _fill_recording(self, menu: QMenu) -> None:
        state, commands, some = self._state, self._commands, self._selection
        self._add(menu, "Confirm or &overrule…", lambda: commands.overrule(state.selected), "Ctrl+R", some)
        labels = menu.addMenu("&Label")
        self._conditions.append((labels.menuAction(), some))
        for label in (*LABELS, None):
            words = label.words.capitalize() if label else "No label"
            self._add(labels, words, partial(self._set_label, label), when=some)
        self._add(menu, "Re&port on selected…", lambda: commands.report(state.selected), "Ctrl+P", some)
        menu.addSeparator()
        self._add(menu, "&Copy set-up", commands.copy_setup, "Ctrl+Shift+C", some)
        self._add(menu, "Paste &set-up", commands.paste_setup, "Ctrl+Shift+V", lambda: some() and commands.copied_setup)
        self._add(menu, "Preview the &file…", lambda: commands.adder.preview(state.selected), when=some)
        self._add(menu, "Show its fol&der", commands.show_folder, when=some)
        menu.addSeparator()
        self._add(menu, "&Next", lambda: self._workspace.listing.step(1), "Alt+Down", self._any)
        self._add(menu, "Pre&vious", lambda: self._workspace.listing.step(-1), "Alt+Up", self._any)
        menu.addSeparator()
        self._add(menu, "&Remove from project", self._workspace.browser.remove_selected, "Del", some)

    def _fill_machine(self, menu: QMenu) -> None:
        state, commands, some = self._state, self._commands, self._selection
        describe = self._add(menu, "&Describe the machine…", commands.describe_machine, "Ctrl+M", some)
        self.context_menu.insertAction(self.actions["Copy set-up"], describe)
        self._add(menu, "&Place new files like these", lambda: state.learn_rules(state.selected), when=some)
        self._add(menu, "&Forget how files are placed", lambda: state.set_rules([]), when=lambda: state.project.rules)
        menu.addSeparator()
        self._add(menu, "&Sort a batch of like units", self._sort_batch, when=self._any)
        self._add(menu, "&Import bearings…", commands.import_bearings)

    def _fill_view(self, menu: QMenu) -> None:
        workspace, pages = self._workspace, QActionGroup(self)
        for page, keys in zip(Page, ("Ctrl+0", "Ctrl+L", "Ctrl+T"), strict=True):
            action = self._add(menu, f"&{page}", partial(self._turn_to, page), keys, self._any)
            action.setCheckable(True)
            pages.addAction(action)
        menu.addSeparator()
        for number, title in enumerate(TABS, 1):
            self._add(menu, title, partial(workspace.show_tab, title), f"Ctrl+{number}")
        menu.addSeparator()
        themes = QActionGroup(self)
        for mode, text in zip(theme.Mode, ("&System theme", "&Light theme", "&Dark theme"), strict=True):
            action = self._add(menu, text, partial(self._set_theme, mode))
            action.setCheckable(True)
            action.setChecked(mode == self._state.settings.value("theme", theme.Mode.SYSTEM.value))
            themes.addAction(action)
        menu.addSeparator()
        self._add(menu, "&Reset layout", workspace.reset_layout)

    def _fill_help(self, menu: QMenu) -> None:
        self._add(menu, "&Manual", partial(manual.show_manual, self._window), "F1")
        self._add(menu, "&Simulated plant", self._commands.session.open_demo)
        self._add(menu, "Open &log", lambda: reveal(crash.log_path()))
        menu.addSeparator()
        self._add(menu, "&About Spallscope", partial(manual.show_about, self._window))

    def _tool_bar(self) -> QToolBar:
        bar = QToolBar("Tools", movable=False, iconSize=QSize(16, 16))
        bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        bar.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        for name, icon, words, tip in (
            ("Overview", "plant", "Overview", "Every machine's latest status, worst first"),
            ("Plots", "plots", "Plots", "The list of recordings, and the plots of one"),
            ("Table", "table", "Table", "All results side by side"),
            ("Add files", "add", "Add files", "Add recordings or a run sheet"),
            ("Add folder", "folder", "Add folder", "Add every recording in a folder"),
            ("Watch folder", "watch", "Watch folder", "Diagnose each new recording in a folder as it is written"),
            ("Diagnose all", "run", "Diagnose all", "Diagnose whatever has no up-to-date verdict"),
        ):
            action = self.actions[name]
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setIcon(theme.icon(icon))
            action.setIconVisibleInMenu(False)
            action.setIconText(f" {words}")
            action.setToolTip(f"{tip} ({keys})" if keys else tip)
            if name in ("Add files", "Diagnose all"):
                bar.addSeparator()
            bar.addAction(action)
        report = icon_button("report", "Write a PDF, or export the results")
        report.setText(" Report")
        report.setToolButtonStyle(bar.toolButtonStyle())
        report.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        report.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        kinds = QMenu(report)
        kinds.addActions(
            [self.actions[name] for name in ("Report on selected", "Report on all listed", "Export results")]
        )
        report.setMenu(kinds)
        # The menu takes the pointer, and the file dialog after it, so the button never hears the pointer leave.
        kinds.aboutToHide.connect(lambda: report.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False))
        self._conditions.append((bar.addWidget(report), self._any))
        return bar

    def _with_listed(self, run: Callable[..., object]) -> None:
        if items := self._workspace.listing.listed:
            run(items)
        else:
            self._state.say("The filter hides every recording.")

    def _turn_to(self, page: Page) -> None:
        """Asking for the page that is on show leads back to the plots."""
        self._workspace.show_page(Page.PLOTS if self._workspace.page is page else page)

    def _sort_batch(self) -> None:
        cast("ClusteringTab", self._workspace.panel("Clustering")).show_sorting()
        self._workspace.show_tab("Clustering")

    def _set_theme(self, mode: theme.Mode) -> None:
        self._state.settings.setValue("theme", mode.value)
        theme.apply(mode)

    def _set_label(self, label: object) -> None:
        self._state.edit(self._state.selected, "Set label", label=label)

    def _list_recent(self) -> None:
        session = self._commands.session
        self.recent_menu.clear()
        # Untitled projects stay listed however old they are: there is no other way to find them.
        for path in dict.fromkeys([*session.recent, *session.untitled_projects]):
            action = self.recent_menu.addAction(path.stem.replace("&", "&&"), partial(session.open, path))
            action.setToolTip(plain_tooltip(str(path)))
        if self.recent_menu.isEmpty():
            self.recent_menu.addAction("None yet").setEnabled(False)

    def _update(self) -> None:
        for action, when in self._conditions:
            action.setEnabled(bool(when()))
        project = self._state.project
        for name, step in (("Undo", project.undo_text), ("Redo", project.redo_text)):
            self.actions[name].setText(f"&{name} {(step or '').lower()}".strip())
        self.actions[self._workspace.page].setChecked(True)
        self.actions["Watch folder"].setChecked(self._commands.watcher.folder is not None)
