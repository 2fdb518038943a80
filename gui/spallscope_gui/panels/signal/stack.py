"""The Signal tab's three rows of plots, and the cursors and markers that tie them together."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from spallscope.analysis.known_lines import PART_LABELS, Family, Group
from spallscope.findings import Domain, Evidence
from spallscope_gui import theme
from spallscope_gui.panels.signal.bars import HINT, WATERFALL_HINT, CursorBar, Dropdown, toggle
from spallscope_gui.panels.signal.data import Shown
from spallscope_gui.panels.signal.lines_menu import LinesMenu, family_words
from spallscope_gui.plots.average import AveragePlot
from spallscope_gui.plots.cepstrum import CepstrumPlot
from spallscope_gui.plots.fault_lines import band_marks, found_families, spectrum_marks
from spallscope_gui.plots.maps import KurtogramPlot, SpectrogramPlot
from spallscope_gui.plots.numbers import hertz
from spallscope_gui.plots.plot import Plot, tool_button
from spallscope_gui.plots.spectrum import Cursor, SpectrumPlot
from spallscope_gui.plots.waterfall import WaterfallPlot
from spallscope_gui.plots.waveform import WaveformPlot
from spallscope_gui.widgets import dot

if TYPE_CHECKING:
    from spallscope_gui.state import State

_PERIODIC = (Group.SHAFTS, Group.BELTS, Group.BEARING)  # whose periods are offered on the waveform


class Row(QStackedWidget):
    """Plots that take turns in one place. Each one's title gives way to the names of all, as tabs."""

    def __init__(self, parent: QWidget, *plots: Plot) -> None:
        super().__init__(parent)
        self._own_tabs = []
        for plot in plots:
            plot.title.hide()
            for index, other in enumerate(plots):
                name = other.title.text()
                tab = toggle(name, f"Show the {name.lower()}", partial(self.show_plot, index))
                tab.setAutoExclusive(True)
                tab.setChecked(other is plot)
                plot.header.insertWidget(index, tab)
                self._own_tabs += [tab] if other is plot else []
            self.addWidget(plot)

    def show_plot(self, index: int) -> None:
        for tab in self._own_tabs:
            tab.setChecked(True)
        self.setCurrentIndex(index)


class PlotStack(QSplitter):
    stretch_toggled = Signal()

    def __init__(self, state: State, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Vertical, parent, childrenCollapsible=False)
        self._state = state
        self._shown: Shown | None = None
        self._period: str | float | None = None  # a family's name, or a frequency
        self._opened: set[str] | None = None  # the families whose harmonics show; None follows the findings
        self.waveform, self.average = WaveformPlot(state), AveragePlot(state)
        self.spectrum = SpectrumPlot(state, "Spectrum")
        self.spectrogram, self.kurtogram = SpectrogramPlot(state), KurtogramPlot(state)
        self.cepstrum, self.waterfall = CepstrumPlot(state), WaterfallPlot(state)
        self.envelope = SpectrumPlot(state, "Envelope spectrum")
        middle: list[Plot] = [self.spectrum, self.spectrogram, self.kurtogram, self.cepstrum, self.waterfall]
        self.plots: list[Plot] = [self.waveform, self.average, *middle, self.envelope]
        self.top, self.middle = Row(self, self.waveform, self.average), Row(self, *middle)
        self.show_middle = self.middle.show_plot
        self._rows: tuple[QWidget, ...] = (self.top, self.middle, self.envelope)
        self._alone: QWidget | None = None  # the row that the user has enlarged
        for row, share in zip(self._rows, (26, 34, 40), strict=True):
            self.addWidget(row)
            self.setStretchFactor(self.count() - 1, share)
        self.setSizes([260, 340, 400])
        self.middle.currentChanged.connect(self._show_rows)
        self._add_tools()
        self.cursor_bar = CursorBar()
        self._wire_cursor()

    def _add_tools(self) -> None:
        tip = "Diagnose a stretch of time only. Shift-drag on the waveform does the same."
        self.stretch = toggle("Select stretch", tip, self.stretch_toggled.emit)
        self.periods = Dropdown("Periods", "Mark a period. Click an impact to count from it, Shift-click to measure.")
        self.periods.chosen.connect(self.mark_period)
        self.waveform.period_measured.connect(self.mark_period)
        self.waveform.tools.addWidget(self.stretch)
        self.waveform.tools.addWidget(self.periods)
        self.lines = LinesMenu()
        self.lines.family_toggled.connect(self._toggle_family)
        self.lines.groups_changed.connect(self._mark)
        self.fault_buttons = {
            part: toggle(label, "", partial(self._toggle_family, part.words)) for part, label in PART_LABELS.items()
        }
        for each in self.fault_buttons.values():
            each.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            each.setIconSize(each.iconSize() * 0.75)
            self.envelope.tools.addWidget(each)
        self.envelope.tools.setSpacing(1)
        for plot in self.plots:
            if plot is self.waterfall:
                continue
            enlarge = tool_button("Enlarge this plot, or show all again", partial(self._enlarge, plot), icon="enlarge")
            plot.header.insertWidget(plot.header.count() - 1, enlarge)

    def _enlarge(self, plot: Plot) -> None:
        self._alone = None if self._alone else self._row_of(plot)
        self._show_rows()

    def _row_of(self, plot: Plot) -> QWidget:
        return next(row for row in self._rows if row is plot or row.isAncestorOf(plot))

    def _show_rows(self) -> None:
        """A waterfall needs the height of the whole tab."""
        alone = self.middle if self.middle.currentWidget() is self.waterfall else self._alone
        for row in self._rows:
            row.setVisible(alone in (None, row))

    def reveal(self, plot: Plot) -> None:
        if self._alone is not self._row_of(plot):
            self._alone = None
        if plot is self.spectrum or self.middle.currentWidget() is self.waterfall:
            self.show_middle(0)
        self._show_rows()

    def start_afresh(self) -> None:
        """For another recording. A waterfall keeps its zoom, as a click on it opens one."""
        self._shown = self._opened = self._period = self.waveform.anchor_s = None
        self._pin(self.envelope, None)
        for plot in self.plots:
            if plot.zoomed and plot is not self.waterfall:
                plot.reset_zoom()

    def mark(self, shown: Shown) -> None:
        """Put the known lines and the findings on whatever the plots now show."""
        self._shown = shown
        self._mark()

    def open_evidence(self, evidence: Evidence) -> None:
        """Mark this alone, if it has lines."""
        alike = [family for family in self._families.values() if family.fault is evidence.fault]
        if alike and evidence.lines:
            self._opened = {min(alike, key=lambda family: abs(family.frequency_hz - evidence.frequency_hz)).name}
        self._mark()

    @property
    def _families(self) -> dict[str, Family]:
        return {family.name: family for family in self._shown.families} if self._shown else {}

    @property
    def opened(self) -> set[str]:
        if self._opened is None and self._shown:
            return found_families(self._shown.families, self._shown.diagnosis)
        return self._opened or set()

    def _toggle_family(self, name: str) -> None:
        self._opened = self.opened ^ {name}
        self._mark()

    def _mark(self) -> None:
        if self._shown is None:
            return
        families, opened, colours = self._families, self.opened, theme.current()
        for part, each in self.fault_buttons.items():
            family = families.get(part.words)
            each.setVisible(family is not None and self.envelope.spectrum is not None)
            each.setChecked(part.words in opened)
            each.setIcon(dot(colours.colour(part)))
            each.setToolTip(f"Mark the harmonics of the {part.words}, {hertz(family.frequency_hz if family else 0)}")
        self.lines.display(self._shown.families, opened)
        self._mark_spectrum(self.envelope, Domain.ENVELOPE, self._shown)
        self._mark_spectrum(self.spectrum, Domain.VELOCITY, self._shown)
        periodic = (each for each in families.values() if each.group in _PERIODIC or each.evidence)
        self.periods.offer([("None", None), *((family_words(family), family.name) for family in periodic)])
        self.mark_period(self._period, reveal=False)
        self._show_cursor()

    def _mark_spectrum(self, plot: SpectrumPlot, domain: Domain, shown: Shown) -> None:
        if plot.spectrum is None:
            return
        is_plain, opened, colours = plot is self.spectrum, self.opened, theme.current()
        families = () if is_plain and shown.signals.smeared else shown.families
        drawn = [family for family in families if family.group not in self.lines.hidden or family.name in opened]
        marks = spectrum_marks(drawn, shown.diagnosis, domain, opened, colours, lambda hz: plot.peak_at(hz).amplitude)
        plot.mark(marks + (band_marks(shown.diagnosis, colours) if is_plain else []), families)

    def _frequency_of(self, period: str | float | None) -> float | None:
        if not isinstance(period, str):
            return period
        return family.frequency_hz if (family := self._families.get(period)) else None

    def mark_period(self, period: str | float | None, *, reveal: bool = True) -> None:
        self._period, colours, family = period, theme.current(), self._families.get(str(period))
        colour = colours.colour(family.fault) if family and family.fault else colours.accent
        self.waveform.mark_periods(self._frequency_of(period), colour, reveal=reveal)

    def _wire_cursor(self) -> None:
        for plot in (self.spectrum, self.envelope):
            plot.cursor_moved.connect(partial(self._pin, plot))
        bar = self.cursor_bar
        bar.harmonics_toggled.connect(lambda: self._adjust(harmonics=bar.harmonics.isChecked()))
        bar.sidebands_toggled.connect(self._toggle_sidebands)
        bar.period_asked.connect(self._mark_cursor_period)
        bar.speed_asked.connect(self._take_as_speed)
        bar.cleared.connect(partial(self._pin, self.envelope, None))

    @property
    def _holder(self) -> SpectrumPlot:
        return self.spectrum if self.spectrum.pinned else self.envelope

    def _pin(self, holder: SpectrumPlot, cursor: Cursor | None) -> None:
        for plot in (self.spectrum, self.envelope):
            plot.pin(cursor if plot is holder else None)
        self._show_cursor()

    def _show_cursor(self) -> None:
        holder = self._holder
        stacked = self.middle.currentWidget() is self.waterfall
        cursor = holder.pinned if holder.spectrum and not stacked else None
        hint = WATERFALL_HINT if stacked else HINT
        peak = holder.peak_at(cursor.frequency_hz) if cursor else None
        self.cursor_bar.display(cursor, (holder.owner(peak) or holder.words(peak)) if peak else hint)

    def _adjust(self, **changes: object) -> None:
        if cursor := self._holder.pinned:
            self._pin(self._holder, replace(cursor, **changes))  # type: ignore[arg-type]

    def _toggle_sidebands(self) -> None:
        """At the rate that modulates the peak's family, such as the cage's for an element, or else the shaft's."""
        if cursor := self._holder.pinned:
            spacing_hz = self._holder.shaft_hz or cursor.frequency_hz / 10
            for family in reversed(self._families.values()):
                ratio = cursor.frequency_hz / family.frequency_hz
                if family.sidebands_hz and round(ratio) <= 4 and abs(ratio - round(ratio)) < family.tolerance * ratio:
                    spacing_hz = family.sidebands_hz[0]
            self._adjust(sideband_hz=None if cursor.sideband_hz else spacing_hz)

    def _mark_cursor_period(self) -> None:
        if cursor := self._holder.pinned:
            self.mark_period(cursor.frequency_hz)

    def _take_as_speed(self) -> None:
        cursor, item = self._holder.pinned, self._state.view.item
        if cursor and item:
            rpm = float(f"{60 * cursor.frequency_hz:.5g}")
            if self._state.edit_setup([item], rpm=rpm):
                self._state.say(f"The shaft speed is now {rpm:g} rpm. Undo takes it back.")
