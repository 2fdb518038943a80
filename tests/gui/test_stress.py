"""A seeded random user. SPALLSCOPE_ACTIONS, SPALLSCOPE_SEED and SPALLSCOPE_DIAGNOSES set how long and which."""

import gc
import os
import random
import tracemalloc
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QComboBox, QDialog, QMenu, QTabBar

from spallscope.condition import LABELS, Condition
from spallscope.findings import Focus
from spallscope.machine.file import write_machine
from spallscope.project.judging import analyse_task
from spallscope.project.project import Project
from spallscope_gui.adding import ADD
from spallscope_gui.dialogs.import_dialog import ImportDialog
from spallscope_gui.dialogs.overrule_dialog import OverruleDialog
from spallscope_gui.housekeeping import collect_garbage
from spallscope_gui.machine_editor.dialog import MachineDialog
from spallscope_gui.panels.registry import TABS
from spallscope_gui.workspace import Page
from tests.gui.driving import click_row, pick, settle, trigger, type_into, write_axes, write_bench, write_simulated
from tests.gui.test_channels import PUMP

ACTIONS = int(os.environ.get("SPALLSCOPE_ACTIONS", "150"))
SEED = int(os.environ.get("SPALLSCOPE_SEED", "1"))
DIAGNOSES = int(os.environ.get("SPALLSCOPE_DIAGNOSES", "12"))
KEYS = Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Left, Qt.Key.Key_Return
MODIFIERS = [Qt.KeyboardModifier.NoModifier] * 4 + [
    Qt.KeyboardModifier.ControlModifier,
    Qt.KeyboardModifier.ShiftModifier,
]


class RandomUser:
    def __init__(self, qtbot, launch, folder):
        self.qtbot, self.launch, self.folder = qtbot, launch, folder
        self.rng = random.Random(SEED)
        self.window = launch(write_bench(folder, LABELS * 2))
        for number, conditions in enumerate([LABELS[:3], LABELS[:1] * 2, LABELS[1:2] * 2]):
            write_axes(folder / "axes" / f"{number}.npz", *conditions, number=number)
            write_simulated(folder / "bare" / f"{number}.npy", conditions[0], 20 + number)
        write_machine(PUMP, folder / "bare" / "pump.toml")

    def act(self):
        weights = {
            self.click: 16,
            self.use_menu: 14,
            self.switch_tab: 8,
            self.use_a_panel: 10,
            self.change_setup: 8,
            self.use_the_overview: 6,
            self.choose_in_setup: 3,
            self.describe: 2,
            self.type_identity: 5,
            self.focus: 4,
            self.overrule: 2,
            self.filter: 2,
            self.add_again: 3,
            self.add_bare_files: 3,
            self.unplug: 1,
            self.switch_theme: 0.2,
            self.restart: 0.4,
        }
        self.rng.choices(list(weights), list(weights.values()))[0]()
        self.qtbot.wait(self.rng.choice([0, 1, 1, 5, 30]))
        for dialog in self.window.findChildren(QDialog):
            dialog.reject()
        for menu in self.window.findChildren(QMenu):
            menu.close()
        collect_garbage()
        view = self.window.state.view
        assert view.item == next(iter(self.window.state.selected), None)
        assert view.recording is None or view.recording.name == view.item.path.name

    def click(self):
        if rows := self.window.workspace.listing.model.rowCount():
            click_row(self.window, self.rng.randrange(rows), self.rng.choice(MODIFIERS))

    def use_menu(self):
        words = self.rng.choice(
            [
                *("Undo", "Undo", "Redo", "Remove from project", "Diagnose all", "Cancel the running job", "Table"),
                *("Next", "Previous", "Select all", "Copy set-up", "Paste set-up", "Healthy", "Cage", "No label"),
                *("Overview", "Plots", "Place new files like these", "Forget how files are placed"),
                "Sort a batch of like units",
            ]
        )
        self.window.menus.actions[words].trigger()

    def switch_tab(self):
        self.window.show_tab(self.rng.choice(list(TABS)))

    def use_a_panel(self):
        """The tab on show, or the verdict card."""
        self.operate(self.rng.choice([self.window.tabs.currentWidget()] * 3 + [self.window.card]))

    def operate(self, panel):
        """Any of its buttons, lists, tabs or menus."""
        controls = [each for kind in (QAbstractButton, QComboBox, QTabBar) for each in panel.findChildren(kind)]
        usable = [each for each in controls if each.isVisible() and each.isEnabled()]
        control = self.rng.choice(usable) if usable else None
        if isinstance(control, QComboBox):
            if control.count():
                pick(control, control.itemText(self.rng.randrange(control.count())))
        elif isinstance(control, QTabBar):
            control.setCurrentIndex(self.rng.randrange(control.count()))
        elif menu := getattr(control, "menu", lambda: None)():
            menu.aboutToShow.emit()
            if actions := menu.actions():
                self.rng.choice(actions).trigger()
        elif control:
            control.click()

    def use_the_overview(self):
        overview = self.window.overview
        self.window.workspace.show_page(Page.OVERVIEW)
        self.click()
        overview.table.horizontalHeader().setSortIndicator(self.rng.randrange(5), self.rng.choice(list(Qt.SortOrder)))
        for key in self.rng.choices(KEYS, k=4):
            self.qtbot.keyClick(overview.table, key)
        if not overview.filter.text():
            overview.refresh()
            assert sorted(item.id for item in overview.listed) == sorted(self.window.state.project.items)

    def choose_in_setup(self):
        self.window.forms.setCurrentIndex(0)
        self.operate(self.rng.choice([self.window.setup, self.window.setup, self.window.browser]))

    def describe(self):
        if self.window.state.selected:
            trigger(self.window, "Describe the machine")
            self.fill_in(self.window.findChildren(MachineDialog)[-1])

    def fill_in(self, dialog):
        self.qtbot.wait(self.rng.choice([0, 30]))  # for its channels, or not
        for _ in range(6):
            self.operate(dialog.form)
        dialog.neighbours_box.setChecked(self.rng.random() < 0.5)
        dialog.form.name.setText(self.rng.choice(["Pump", "Pump", "<b>axle & 7", ""]))
        dialog.accept()

    def change_setup(self):
        form = self.window.setup.form
        self.window.forms.setCurrentIndex(0)
        field, texts = self.rng.choice(
            [
                (form.speed, ["1770", "1770", "600", "", "4p60", "fast", "1e12", "1e-9"]),
                (form.rate, ["12000", "12000", "48k", "", "3", "1e15"]),
                (form.bearing.name, ["6205", "6205", "6203", "6309", "", "none such"]),
            ]
        )
        if field.isEnabled():
            type_into(field, self.rng.choice(texts), enter=self.rng.random() < 0.8)

    def type_identity(self):
        self.window.forms.setCurrentIndex(1)
        field = self.window.identity.fields[self.rng.choice(["machine", "point", "serial"])]
        if field.isEnabled():
            type_into(field, self.rng.choice(["<b>axle & 7", "=1+1", "轴箱 3", ""]), enter=self.rng.random() < 0.8)

    def focus(self):
        low_hz, start_s = self.rng.uniform(0, 7000), self.rng.uniform(0, 2.2)
        band_hz, span_s = (low_hz, low_hz + self.rng.uniform(1, 3000)), (start_s, start_s + self.rng.uniform(0, 2))
        self.window.state.set_focus(Focus(self.rng.choice([band_hz, None]), self.rng.choice([span_s, None])))
        if self.rng.random() < 0.3:
            self.window.state.keep_focus()

    def overrule(self):
        if self.window.state.selected:
            trigger(self.window, "Confirm or overrule")
            dialog = self.window.findChildren(OverruleDialog)[-1]
            dialog.verdict.display(self.rng.choice(list(Condition)))
            pick(dialog.grade, self.rng.choice(["As Spallscope grades it", "Early", "Severe"]))
            dialog.action.setText(self.rng.choice(["", "<i>Wait"]))
            dialog.note.setPlainText("Seen")
            dialog.accept()

    def filter(self):
        self.window.workspace.listing.filter.setText(self.rng.choice(["", "", "", "race", "nothing like it"]))

    def add_again(self):
        self.window.commands.adder.open_paths([self.folder / "sheet.csv"])

    def add_bare_files(self):
        """With several channels, with no rate, or a machine file: and it answers what they ask."""
        names = self.rng.sample(["axes", "axes/0.npz", "bare", "bare/1.npy", "bare/pump.toml"], self.rng.randint(1, 2))
        self.window.commands.adder.open_paths([self.folder / name for name in names])
        self.qtbot.waitUntil(lambda: not self.window.state.worker.is_running(ADD), timeout=60_000)
        for dialog in filter(QDialog.isVisible, self.window.findChildren(MachineDialog)):
            self.fill_in(dialog)
        for dialog in filter(QDialog.isVisible, self.window.findChildren(ImportDialog)):
            for _ in range(3):
                self.operate(dialog.form.parentWidget())
            dialog.accept()

    def unplug(self):
        unplugged = self.folder.with_name("unplugged")
        with_folder, without = (self.folder, unplugged) if self.folder.exists() else (unplugged, self.folder)
        try:
            with_folder.rename(without)
        except PermissionError:  # Windows, while a file in it is being read
            return

    def switch_theme(self):
        trigger(self.window, self.rng.choice(["System theme", "Light theme", "Dark theme"]))

    def restart(self):
        """Close in the middle of whatever is running: all that was shown must be in the file."""
        self.window.close()
        project = self.window.state.project
        if project.items:
            with Project(project.path) as saved:
                assert (saved.items, saved.points, saved.model) == (project.items, project.points, project.model)
                assert (saved.machines, saved.rules) == (project.machines, project.rules)
        self.window = self.launch(*([] if project.items else [self.folder / "sheet.csv"]))


@pytest.mark.slow
def test_a_random_user_meets_no_crash_stale_result_or_lost_edit(qtbot, launch, choose, tmp_path):
    user = RandomUser(qtbot, launch, tmp_path / "bench")
    for _ in range(ACTIONS):
        user.act()
    while not user.folder.exists():
        user.unplug()
    user.restart()
    state = user.window.state
    state.diagnose_all()
    settle(qtbot, state)
    for task in map(state.project.task, state.project.items.values()):
        fresh = analyse_task(replace(task, item=replace(task.item, result=None))).observation.result
        assert (task.stale, task.item.diagnosis, task.item.result.error) == (None, fresh.diagnosis, fresh.error)


def test_memory_stays_level_over_many_diagnoses(qtbot, launch, tmp_path):
    window = launch(write_bench(tmp_path / "bench", LABELS[:4]))
    recording_bytes = window.state.view.recording.samples.nbytes

    def held_after(diagnoses):
        for turn in range(diagnoses):
            window.state.select(turn % 4 + 1)
            settle(qtbot, window.state)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        before = held_after(8)
        assert held_after(DIAGNOSES) - before < 5 * recording_bytes
    finally:
        tracemalloc.stop()
