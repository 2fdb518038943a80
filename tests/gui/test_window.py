import os
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QColor, QDropEvent
from PySide6.QtWidgets import QMessageBox
from scipy.io import wavfile

from spallscope.bearing import Bearing, Geometry
from spallscope.condition import LABELS, Condition
from spallscope.findings import Status
from spallscope.project.project import Project
from spallscope.simulate import simulate, specimen
from spallscope_gui import crash, theme
from spallscope_gui.app import main
from spallscope_gui.dialogs.import_dialog import ImportDialog
from spallscope_gui.dialogs.manual import READING_ORDER, Manual, manual_pages
from tests.gui.driving import click_row, listed, settle, trigger, type_into, write_axes, write_bench, write_simulated

MIX = (Condition.HEALTHY, Condition.OUTER_RACE, Condition.HEALTHY, Condition.INNER_RACE)


@pytest.fixture
def window(launch, tmp_path):
    return launch(write_bench(tmp_path / "bench", MIX))


@pytest.mark.slow
def test_from_the_simulated_plant_to_a_verdict_on_ones_own_file_in_five_actions(qtbot, launch, choose, tmp_path):
    window = launch()
    state, form = window.state, window.setup.form
    demo = state.project
    assert demo.simulated
    assert {item.verdict for item in demo.items.values()} >= set(LABELS)
    assert state.view.envelope is not None
    demo_size = len(demo.items)

    rig = replace(specimen(Condition.INNER_RACE, 0), bearing=Bearing.from_geometry(Geometry(8, 17.46, 72.5)))  # a 6309
    np.save(tmp_path / "own.npy", simulate(rig).samples)
    choose(tmp_path / "own.npy")  # one action opens the dialog, and one picks the file
    trigger(window, "Add files")
    settle(qtbot, state)
    assert window.focusWidget() is form.rate
    for text in ("12000", "1770", "6309"):  # the cursor moves on to each field that is wanted
        qtbot.keyClicks(window.focusWidget(), text)
        qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Return)
    settle(qtbot, state)
    assert state.view.diagnosis.verdict is Condition.INNER_RACE
    assert window.panel("Signal").isVisible()
    assert (state.project.simulated, listed(window), state.project.model) == (False, ["own.npy"], None)
    with Project(demo.path) as reopened:
        assert len(reopened.items) == demo_size


def test_untitled_work_and_the_layout_are_there_at_the_next_launch(qtbot, launch, window):
    click_row(window, 1)
    window.forms.setCurrentIndex(1)
    type_into(window.identity.fields["machine"], "Half typed", enter=False)
    trigger(window, "Dark theme")
    shown = window.state.view.item.id
    window.close()
    theme.apply(theme.Mode.LIGHT)
    again = launch()
    assert (again.state.view.item.id, again.state.view.item.identity.machine) == (shown, "Half typed")
    assert theme.current() is theme.DARK


def test_naming_a_project_keeps_its_undo_and_leaves_no_untitled_copy(qtbot, window, choose, tmp_path):
    trigger(window, "Remove from project")
    choose(tmp_path / "Depot v1.2")
    trigger(window, "Save project")
    trigger(window, "Undo")
    session = window.commands.session
    assert (session.recent, session.untitled_projects) == ([tmp_path / "Depot v1.2.spallscope"], [])
    trigger(window, "New project")
    window.close()
    assert session.untitled_projects == []
    with Project(tmp_path / "Depot v1.2.spallscope") as project:
        assert len(project.items) == len(MIX)


def test_a_dropped_file_shows_every_channel_and_is_never_moved(qtbot, window, tmp_path):
    channels = [simulate(specimen(each, 1), duration_s=2.0).samples for each in MIX[:2]]
    wavfile.write(tmp_path / "both.wav", 12_000, np.column_stack(channels).astype(np.float32))
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(tmp_path / "both.wav")])
    actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    event = QDropEvent(QPointF(), actions, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier)
    window.dropEvent(event)
    settle(qtbot, window.state)
    assert event.dropAction() is Qt.DropAction.CopyAction
    form = window.setup.form
    assert form.rate.placeholderText() == "12000, from the file"
    type_into(form.speed, "1770")
    type_into(form.bearing.name, "6205")
    settle(qtbot, window.state)
    assert [item.verdict for item in window.state.selected] == [Condition.OUTER_RACE, Condition.HEALTHY]  # worst shown


def test_a_folder_of_bare_files_is_asked_about_once(qtbot, launch, tmp_path):
    for number, condition in enumerate(MIX):
        write_simulated(tmp_path / "day" / condition / f"{number}.npy", condition, number)
    window = launch(tmp_path / "day")
    dialog = window.findChild(ImportDialog)
    for field, text in ((dialog.form.rate, "12000"), (dialog.form.speed, "1770"), (dialog.form.bearing.name, "6205")):
        type_into(field, text)
    dialog.accept()
    settle(qtbot, window.state)
    assert sorted(item.verdict for item in window.state.project.items.values()) == sorted(MIX)


def test_the_browser_sorts_worst_first_and_an_edit_never_reaches_hidden_rows(qtbot, window):
    assert sorted(listed(window)[:2]) == ["1.npy", "3.npy"]
    trigger(window, "Table")
    window.browser.table.horizontalHeader().setSortIndicator(0, Qt.SortOrder.DescendingOrder)
    assert listed(window) == ["3.npy", "2.npy", "1.npy", "0.npy"]
    trigger(window, "Select all")
    window.browser.filter.setText("RACE")
    assert listed(window) == ["3.npy", "1.npy"]
    trigger(window, "Cage")
    assert [item.label for item in window.state.project.items.values()] == ["healthy", "cage", "healthy", "cage"]


def test_missing_recordings_are_announced_and_found_again(qtbot, window, choose, tmp_path):
    (tmp_path / "bench").rename(tmp_path / "archive")
    trigger(window, "Diagnose all")
    settle(qtbot, window.state)
    assert "4 recordings cannot be found" in window.file_banner.label.text()
    assert [item.verdict for item in window.state.project.items.values()] == list(MIX)
    choose(tmp_path / "archive")
    window.file_banner.remedy_button.click()
    settle(qtbot, window.state)
    assert window.file_banner.isHidden()
    assert window.state.view.recording is not None


def test_a_second_window_says_why_it_cannot_save_and_offers_a_copy(qtbot, launch, window, choose, tmp_path):
    second = launch()
    trigger(second, "Remove from project")
    assert "another window" in second.banner.label.text()
    assert len(second.state.project.items) == len(MIX)
    choose(tmp_path / "copy.spallscope")
    second.banner.remedy_button.click()
    trigger(second, "Remove from project")
    assert (len(second.state.project.items), len(window.state.project.items)) == (3, 4)
    assert window.state.project.path.exists()


def test_a_watched_folder_brings_each_new_recording_with_its_neighbours_set_up(
    qtbot, window, choose, tmp_path, monkeypatch
):
    monkeypatch.setattr("spallscope.project.watching.QUIET_S", 0.1)
    choose(tmp_path / "bench")
    trigger(window, "Watch folder")
    write_simulated(tmp_path / "bench" / "new.npy", Condition.OUTER_RACE, 7)
    qtbot.waitUntil(
        lambda: window.state.view.item.path.name == "new.npy" and not window.state.view.busy, timeout=20_000
    )
    assert window.state.view.diagnosis.verdict is Condition.OUTER_RACE
    assert len(window.state.project.items) == len(MIX) + 1


def test_an_export_never_overwrites_a_recording(qtbot, launch, choose, tmp_path, monkeypatch):
    recording = tmp_path / "signal.csv"
    np.savetxt(recording, np.arange(500.0) % 7)
    before, refusals = recording.read_bytes(), []
    monkeypatch.setattr(QMessageBox, "exec", lambda box: refusals.append(box.text()))
    window = launch(recording)
    choose(recording, tmp_path / "results")
    trigger(window, "Export results")
    settle(qtbot, window.state)
    assert (recording.read_bytes(), len(refusals)) == (before, 1)
    assert "sampling rate" in (tmp_path / "results.csv").read_text(encoding="utf-8-sig")


def test_bad_paths_get_a_sentence(launch, tmp_path):
    (tmp_path / "bad.spallscope").write_text("no project")
    assert "not a Spallscope project" in launch(tmp_path / "bad.spallscope").banner.label.text()
    assert "Cannot find" in launch(tmp_path / "absent.wav").banner.label.text()


def test_an_unexpected_error_is_logged_and_shown_once(qtbot, window, caplog):
    reporter = crash.ErrorReporter(window)
    for _ in range(3):
        reporter.report(ValueError, ValueError("<b>odd"), None)
    qtbot.wait(10)
    (box,) = window.findChildren(QMessageBox)
    assert "ValueError: <b>odd" in box.text()
    assert "ValueError: <b>odd" in caplog.text
    box.close()


def test_the_manual_opens_offline_and_can_be_searched(window):
    trigger(window, "Manual")
    manual = window.findChild(Manual)
    assert "first diagnosis" in manual.text.toPlainText().partition("\n")[0]
    manual.search.setText("content hash")
    assert manual.text.textCursor().selectedText() == "content hash"
    manual.close()


@pytest.mark.parametrize("look", [theme.LIGHT, theme.DARK])
def test_every_colour_of_text_can_be_read(look):
    def luminance(colour):
        linear = [
            ((part + 0.055) / 1.055) ** 2.4 if part > 0.04045 else part / 12.92 for part in QColor(colour).getRgbF()
        ]
        return 0.05 + np.dot(linear[:3], [0.2126, 0.7152, 0.0722])

    inks = (look.text, look.muted, look.accent, *map(look.status_colour, Status), *look.conditions)
    for colour, ground in (*((ink, look.surface) for ink in inks), *map(look.status_badge, Status)):
        ratio = luminance(colour) / luminance(ground)
        assert max(ratio, 1 / ratio) >= 4.5, colour  # WCAG AA


def test_the_window_appears_without_the_engines_heavy_imports():
    script = "import sys, spallscope_gui.main_window; print({'numba', 'scipy', 'h5py'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_a_report_needs_no_display_and_leaves_the_open_project_alone(window, tmp_path):
    environment = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "QT_QPA_PLATFORM")}
    command = "import sys; from spallscope_gui.app import main; sys.exit(main())"
    project = window.state.project.path
    before = project.read_bytes()
    subprocess.run(
        [sys.executable, "-c", command, "--report", tmp_path / "out.pdf", project], env=environment, check=True
    )
    assert (tmp_path / "out.pdf").read_bytes().startswith(b"%PDF")
    assert project.read_bytes() == before


def test_a_wrong_call_for_a_report_is_explained(tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["--report", str(tmp_path / "day.spallscope"), "out.pdf"])
    assert main(["--report", str(tmp_path / "out.pdf"), str(tmp_path / "absent.spallscope")]) == 1
    assert "There is no project" in capsys.readouterr().err


def test_every_page_of_the_manual_has_its_place_and_every_link_and_picture_its_file():
    pages = manual_pages()
    assert {page.stem for page in pages} <= set(READING_ORDER)
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text("utf-8"))]
    assert links and not [(page.name, link) for page, link in links if not (page.parent / link).exists()]


def test_a_new_projects_first_file_opens_on_its_plots_and_says_briefly_what_it_gave(qtbot, window, tmp_path):
    window.show_tab("Trend")
    trigger(window, "New project")
    write_axes(tmp_path / "own.npz", Condition.HEALTHY)
    window.commands.adder.open_paths([tmp_path / "own.npz"])
    settle(qtbot, window.state)
    assert window.panel("Signal").isVisible()
    rate = window.setup.form.rate
    assert rate.fontMetrics().horizontalAdvance(rate.placeholderText()) < rate.width() - 16
