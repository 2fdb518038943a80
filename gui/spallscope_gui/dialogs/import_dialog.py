"""Asks what files on their way in do not say. An answer reaches all similar files."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QHBoxLayout,
    QHeaderView,
    QLayout,
    QSizePolicy,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from spallscope.condition import BearingLabel
from spallscope.errors import InputError, ReadError, SpallscopeError
from spallscope.progress import Progress
from spallscope.read_as import ReadAs
from spallscope.readers.answers import Answers
from spallscope.readers.loading import recording_from
from spallscope.readers.outline import FileOutline, outline_as
from spallscope.readers.presets import Preset
from spallscope.recording import Entry, Recording, Setup
from spallscope_gui import theme
from spallscope_gui.dialogs.dialog import Dialog
from spallscope_gui.dialogs.import_labels import LabelOffers
from spallscope_gui.dialogs.import_presets import PresetBar
from spallscope_gui.dialogs.import_preview import Preview, PreviewPane, read_preview
from spallscope_gui.dialogs.import_reading import ReadingPanel
from spallscope_gui.dialogs.import_speeds import speeds_in_names
from spallscope_gui.panels.fields import Choice
from spallscope_gui.panels.setup_form import SetupForm
from spallscope_gui.widgets import Card, ElidedLabel, InlineError, Label, button, counted, plain_tooltip
from spallscope_gui.worker import Worker

OUTLINE_JOB, PREVIEW_JOB = "import outlines", "import preview"
SIDE_WIDTH_CHARS = 56
MOST_SPEEDS = 5
Outlines = dict[Path, tuple[ReadAs | None, FileOutline]]


class Reach(Enum):
    SIMILAR = auto()
    ONE = auto()
    ALL = auto()


class ImportDialog(Dialog):
    """Takes an entry for each channel. Once it is accepted, read `entries()`, `left_out()` and `added()`."""

    def __init__(
        self,
        entries: Sequence[Entry],
        worker: Worker,
        parent: QWidget | None = None,
        suggested_labels: Mapping[Path, BearingLabel] | None = None,
        outlines: Mapping[Path, FileOutline] | None = None,
    ) -> None:
        """Files without an outline are read in the background, to find which are alike."""
        super().__init__(parent, "Import recordings", "Import")
        self._worker = worker
        self._answers = Answers(entries, suggested_labels or {})
        self._answers.outlines.update(outlines or {})
        self._given = len(entries)
        self._path = self._answers.paths[0]
        self._similar = [self._path]
        self._groups: dict[QTreeWidgetItem, list[Path]] = {}

        self.files = QTreeWidget()
        self.labels = LabelOffers(self._answers.label_offers) if self._answers.label_offers else None
        self.title = ElidedLabel("", "heading")
        self.pane = PreviewPane()
        self.reading = ReadingPanel()
        self.notice = InlineError("notice")
        self.reach = Choice()
        self.form = SetupForm()
        self.machine = Choice([("None", "")])
        self._usual: Mapping[str, Setup] = {}
        self.same_as_link = button("", lambda: self._preset_chosen(self._earlier), "link")
        self.same_as_link.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.same_as_link.hide()
        self._earlier = Preset("", Setup())
        self.speeds_box = QCheckBox("Take the speeds from the names")
        self.speeds_box.hide()
        self.speeds_hint = Label("", "muted", wrap=True)
        self._speeds: dict[Path, float] = {}
        self.presets = PresetBar(self._as_preset)
        self.status = ElidedLabel("", "muted")
        self._lay_out()

        self.files.currentItemChanged.connect(self._item_chosen)
        self.pane.ticked.connect(self._channel_ticked)
        self.pane.channel_shown.connect(self._show_setup)
        self.reading.changed.connect(self._reading_changed)
        self.reading.opened.connect(self.pane.make_room)
        self.reach.chosen.connect(lambda _: self._show_setup())
        self.form.edited.connect(self._setup_edited)
        self.speeds_box.clicked.connect(self._take_speeds)
        self.presets.chosen.connect(self._preset_chosen)

        answers = self._answers
        if unread := {path: answers.read_as(path) for path in answers.paths if path not in answers.outlines}:
            self.pane.say(f"Reading {counted(len(unread), 'file')}…")
            self._read(unread, self._list_files)
        else:
            self._list_files({})

    def offer_machines(self, usual: Mapping[str, Setup]) -> None:
        """With each one's description and rate. Choosing one puts all the files on it."""
        self._usual = usual
        self.machine.offer([("None", ""), *((name, name) for name in usual)])
        self.form.grid.add("Machine", self.machine, tip="Optional. The one that all these files were recorded on.")
        self.machine.chosen.connect(self._machine_chosen)

    def offer_setup(self, name: str, setup: Setup) -> None:
        """That of a recording which was set up earlier, to be taken in one click."""
        self._earlier = Preset(name, replace(setup, machine=None, read_as=None))
        self.same_as_link.setText(f"Same as {name}".replace("&", "&&"))
        self.same_as_link.show()

    def entries(self) -> list[Entry]:
        """The entries that were given, in their order, with the user's answers and confirmed labels."""
        return self._answers.entries()[: self._given]

    def left_out(self) -> set[int]:
        """The indices of the entries whose channel the user does not want."""
        return {index for index in self._answers.left_out if index < self._given}

    def added(self) -> list[Entry]:
        """One for each column that the user has made a signal."""
        entries = enumerate(self._answers.entries())
        return [entry for index, entry in entries if index >= self._given and index not in self._answers.left_out]

    def accept(self) -> None:
        for field in self.form.typed_fields:
            field.commit()
            if self.form.error.text():  # what was typed would be lost
                return
        super().accept()

    def done(self, result: int) -> None:
        super().done(result)
        for key in (OUTLINE_JOB, PREVIEW_JOB):
            self._worker.cancel(key)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """In the form, Enter only commits a field: there may be more to type."""
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not (is_enter and self.form.isAncestorOf(self.focusWidget())):
            super().keyPressEvent(event)

    def _lay_out(self) -> None:
        self.files.setAccessibleName("Files")
        self.files.setColumnCount(2)
        self.files.setHeaderHidden(True)
        self.files.setUniformRowHeights(True)
        self.files.setIndentation(14)
        self.files.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.files.header().setStretchLastSection(False)
        self.files.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.files.setColumnWidth(1, self.fontMetrics().horizontalAdvance("Needs rate") + 16)
        self.reach.setAccessibleName("Files that these answers apply to")
        files_card, preview_card, self._setup_card = Card(), Card(), Card()
        files_card.body.addWidget(Label("Files", "heading"))
        files_card.body.addWidget(self.files, 1)
        if self.labels:
            files_card.body.addWidget(self.labels)
        preview_card.body.addWidget(self.title)
        preview_card.body.addWidget(self.pane, 1)
        preview_card.body.addWidget(self.reading)
        preview_card.body.addWidget(self.notice)
        heading = Label("Set-up", "heading")
        for widget in (heading, self.reach, self.same_as_link, self.form, self.speeds_box, self.speeds_hint):
            self._setup_card.body.addWidget(widget)
        self._setup_card.body.addStretch(1)
        self._setup_card.body.addWidget(self.presets)
        side_width = SIDE_WIDTH_CHARS * self.fontMetrics().averageCharWidth()
        files_card.setFixedWidth(side_width)
        self._setup_card.setFixedWidth(side_width)
        preview_card.setMinimumWidth(round(1.1 * side_width))
        is_single = len(self._answers.paths) == 1
        columns = QHBoxLayout()
        for card in (files_card, preview_card, self._setup_card):
            columns.addWidget(card)
        self.body.addLayout(columns, 1)
        files_card.setVisible(not is_single or self.labels is not None)
        self.reach.setVisible(not is_single)
        outer = self.layout()
        assert isinstance(outer, QVBoxLayout)
        outer.setSizeConstraint(QLayout.SizeConstraint.SetDefaultConstraint)
        outer.removeWidget(self.buttons)
        footer = QHBoxLayout()
        footer.addWidget(self.status, 1)
        footer.addWidget(self.buttons)
        outer.addLayout(footer)
        width = round(side_width * (2.75 if files_card.isHidden() else 3.75))
        self.resize(QSize(width, 40 * self.fontMetrics().height()).boundedTo(self.screen().availableSize() * 0.92))

    def _set_ready(self, ready: bool) -> None:
        self._setup_card.setEnabled(ready)
        self.accept_button.setEnabled(ready)

    def _read(self, files: Mapping[Path, ReadAs | None], then: Callable[[Outlines], None]) -> None:
        self._set_ready(False)
        work = partial(_read_outlines, files)
        self._worker.submit(OUTLINE_JOB, work, then, cancelled=self.reject, activity="Reading files", owner=self)

    def _list_files(self, outlines: Outlines) -> None:
        self._answers.outlines.update({path: outline for path, (_, outline) in outlines.items() if outline.channels})
        for paths in self._answers.groups():
            group = QTreeWidgetItem(self.files, [self._group_words(paths)])
            self._groups[group] = paths
            group.setToolTip(0, plain_tooltip(str(paths[0])))
            for path in paths if len(paths) > 1 else ():
                QTreeWidgetItem(group, [path.name]).setToolTip(0, plain_tooltip(str(path)))
        self._set_ready(True)
        wanting = [group for group, paths in self._groups.items() if any(map(self._answers.lacks_rate, paths))]
        first = (wanting or list(self._groups))[0]
        first.setExpanded(len(self._groups) == 1)
        self.files.setCurrentItem(first)
        if len(wanting) == len(self._groups) > 1 and self._from_one_bench():
            self.reach.display(Reach.ALL)
        self._offer_speeds()
        self._answered()
        (self.form.rate if wanting else self.accept_button).setFocus()

    def _from_one_bench(self) -> bool:
        """Whether the files differ in no more than what their channels are called."""
        return len({(path.suffix, len(self._answers.channels(path))) for path in self._answers.paths}) == 1

    def _offer_speeds(self) -> None:
        answers = self._answers
        silent = [
            path
            for path in answers.paths
            if path in answers.outlines and not (answers.outlines[path].rpm or answers.entries_of([path])[0].setup.rpm)
        ]
        self._speeds = speeds_in_names(silent)
        if self._speeds:
            values = [f"{rpm:g}" for rpm in sorted(set(self._speeds.values()))]
            listed = ", ".join(values if len(values) <= MOST_SPEEDS else [*values[:2], "…", values[-1]])
            self.speeds_hint.setText(f"They seem to say {listed} rpm.")
            self.speeds_box.show()

    def _take_speeds(self, taken: bool) -> None:
        for path, rpm in self._speeds.items():
            self._answers.change([path], {"rpm": rpm if taken else None}, override=True)
        self._answered()

    def _group_words(self, paths: Sequence[Path]) -> str:
        kind = self._answers.kind(paths[0])
        if not kind:
            return counted(len(paths), "unreadable file")
        return paths[0].name if len(paths) == 1 else f"{len(paths):,} like {paths[0].name}"

    def _item_chosen(self, item: QTreeWidgetItem | None, previous: QTreeWidgetItem | None) -> None:
        if item is None:
            return
        self.form.finish_typing()
        group = item.parent() or item
        paths = self._groups[group]
        self._path = paths[max(0, group.indexOfChild(item))]
        self._similar = paths
        reach = self.reach.value
        options = [(f"For all {len(paths):,} similar files", Reach.SIMILAR)] * (len(paths) > 1)
        options.append(("For this file only", Reach.ONE if len(paths) > 1 else Reach.SIMILAR))
        options += [(f"For all {len(self._answers.paths):,} files", Reach.ALL)] * (len(self._groups) > 1)
        self.reach.offer(options)
        self.reach.display(reach if reach in self.reach.values else Reach.SIMILAR)
        self.title.setText(self._path.name)
        self.pane.say("Reading…")
        self.reading.setEnabled(False)
        self._show_setup()
        self._read_preview()

    def _read_preview(self) -> None:
        work = partial(read_preview, self._path, self._answers.read_as(self._path))
        self._worker.submit(PREVIEW_JOB, work, self._show_preview, failed=self._show_failure, owner=self)

    def _show_failure(self, error: SpallscopeError) -> None:
        self.pane.say(str(error))
        self.reading.show_reading(self._answers.read_as(self._path), {}, is_text=True)
        self.reading.setEnabled(True)

    def _reading_changed(self, read_as: ReadAs) -> None:
        self._read_again([path for path in self._reached() if path in self._similar], read_as)

    def _read_again(self, paths: Sequence[Path], read_as: ReadAs, preset: Preset | None = None) -> None:
        def done(outlines: Outlines) -> None:
            for path, (used, outline) in outlines.items():
                self._answers.read_again(path, used, outline)
            if preset:
                self._answers.apply_preset(paths, preset)
            self.pane.say("Reading…")
            self._set_ready(True)
            self._answered()
            self._read_preview()

        self._read(dict.fromkeys(paths, read_as), done)

    def _reached(self) -> list[Path]:
        return {Reach.ONE: [self._path], Reach.ALL: self._answers.paths}.get(self.reach.value, self._similar)

    def _show_preview(self, preview: Preview) -> None:
        rpm, recorded_at = preview.outline.rpm, preview.outline.recorded_at
        facts = [self._path.name, rpm and f"{rpm:g} rpm", recorded_at and f"{recorded_at:%Y-%m-%d %H:%M}"]
        self.title.setText("  ·  ".join(map(str, filter(None, facts))))
        if preview.outline.channels:
            self.pane.show_file(preview, self._answers.channels(self._path))
        else:
            self.pane.say(f"Cannot read {self._path.name}: {preview.reading.why_no_signal}.")
        reading = preview.reading
        self.reading.show_reading(self._answers.read_as(self._path), reading.roles, is_text=reading.is_text)
        self.reading.setEnabled(True)
        self._show_setup()

    def _show_setup(self) -> None:
        paths = self._reached()
        recording, warnings = self._as_it_would_load()
        setups = [entry.setup for entry in self._answers.entries_of(paths)]
        outline, lacking = self._answers.outlines.get(self._path), any(map(self._answers.lacks_rate, paths))
        file_rpm = outline.rpm if outline else None
        tachometers = self.pane.preview.head.tachometers if self.pane.preview else ()
        no_unit = outline is not None and not any(each.unit for each in outline.channels)
        self.form.show_setups(
            setups, recording, rate_missing=lacking, unit_missing=no_unit, file_rpm=file_rpm, tachometers=tachometers
        )
        self.notice.say(" ".join(warnings[:3]))

    def _as_it_would_load(self) -> tuple[Recording | None, tuple[str, ...]]:
        """The shown channel under the answers so far, and its warnings. Draws it too."""
        if self.pane.preview is None:
            return None, ()
        head = self.pane.preview.head
        channel = head.channels[self.pane.position]
        entry = replace(self._answers.entries_of([self._path])[0], channel=None)
        self.pane.draw(entry.setup.fs_hz or channel.fs_hz, entry.setup.unit or channel.unit)
        # Without the sensitivity, the form sees the file's own unit rather than the g that it is turned into.
        entry = replace(entry, setup=replace(entry.setup, sensitivity_mv_per_g=None, tacho=None, machine=None))
        with suppress(InputError):
            recording = recording_from(replace(head, channels=(replace(channel, samples=np.zeros(1)),)), entry)
            return recording, recording.warnings
        return None, head.warnings + channel.warnings

    def _show_status(self) -> None:
        lacking = 0
        colour = QColor(theme.current().warning)
        for group, paths in self._groups.items():
            wants = [self._answers.lacks_rate(path) for path in paths]
            lacking += sum(wants)
            for item, wanted in zip([group, *map(group.child, range(len(paths)))], [any(wants), *wants], strict=True):
                if item is not None:
                    item.setText(1, "Needs rate" if wanted else "")
                    item.setForeground(1, colour)
        kept = len(self._answers.entries_of(self._answers.paths)) - len(self._answers.left_out)
        self.accept_button.setText(f"Import {counted(kept, 'recording')}")
        self.accept_button.setEnabled(kept > 0)
        if not kept:
            self.status.setText("Tick at least one channel.")
        elif lacking:
            self.status.setText(f"No sampling rate yet for {counted(lacking, 'file')}. You can also give it later.")
        else:
            self.status.setText("Ready. Speed and bearing can also be given later.")

    def _channel_ticked(self, position: int, keep: bool) -> None:
        self._answers.keep_channel(self._reached(), self._path, position, keep)
        self._answered()

    def _setup_edited(self, changes: Mapping[str, Any]) -> None:
        if "rpm" in changes:
            self.speeds_box.setChecked(False)
        # Similar files agree in what they say, so only there can the user mean to contradict them all.
        self._answers.change(self._reached(), changes, override=self.reach.value is not Reach.ALL)
        self._answered()

    def _machine_chosen(self, name: str) -> None:
        answers, usual = self._answers, self._usual.get(name, Setup())
        answers.change(answers.paths, {"machine": usual.machine}, override=True)
        answers.change(list(filter(answers.lacks_rate, answers.paths)), {"fs_hz": usual.fs_hz}, override=False)
        self._answered()

    def _preset_chosen(self, preset: Preset) -> None:
        self.form.finish_typing()
        if preset.setup.read_as:
            self._read_again(self._reached(), preset.setup.read_as, preset)
            return
        self._answers.apply_preset(self._reached(), preset)
        self.pane.show_ticks(self._answers.channels(self._path))
        self._answered()

    def _as_preset(self, name: str) -> Preset:
        self.form.finish_typing()
        return self._answers.as_preset(name, self._path)

    def _answered(self) -> None:
        self._show_setup()
        self._show_status()


def _read_outlines(files: Mapping[Path, ReadAs | None], progress: Progress) -> Outlines:
    outlines = {}
    for path in progress.each(list(files)):
        with suppress(ReadError):  # its preview says why
            outlines[path] = outline_as(path, files[path], progress.muted())
    return outlines
